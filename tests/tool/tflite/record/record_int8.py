"""Writes ../fixtures/int8: each model, and the outputs of TensorFlow Lite's reference kernels.

    pip install tensorflow-cpu==2.19.0 safetensors && python record_int8.py [NAME...]

The version matters: later ones round in other ways.
"""

import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

import flatbuffers
import int8_assembled  # noqa: F401
import int8_converted  # noqa: F401
import numpy as np
import tensorflow as tf
from case import CASES, values
from safetensors.numpy import save_file
from tensorflow.lite.python import schema_py_generated as schema

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "int8"


def with_first_versions(data: bytes) -> bytes:
    """The list of reference kernels leaves out versions of TILE and REVERSE_V2 that the same kernels do run."""
    model = schema.ModelT.InitFromPackedBuf(data, 0)
    for code in model.operatorCodes:
        if code.builtinCode in (schema.BuiltinOperator.TILE, schema.BuiltinOperator.REVERSE_V2):
            code.version = 1
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def write_record(path: Path) -> None:
    """Saves input0... and output0... beside the model. An input of 256 elements has each of them."""
    kernels = tf.lite.experimental.OpResolverType
    # ELU has one kernel, which is not listed among the reference ones.
    reference = kernels.BUILTIN_WITHOUT_DEFAULT_DELEGATES if path.stem == "smooth" else kernels.BUILTIN_REF
    interpreter = tf.lite.Interpreter(
        model_content=with_first_versions(path.read_bytes()), experimental_op_resolver_type=reference
    )
    interpreter.allocate_tensors()
    record = {}
    for i, port in enumerate(interpreter.get_input_details()):
        seed, shape = f"{path.stem}{i}", port["shape"]
        elements = np.random.default_rng(zlib.crc32(seed.encode())).permutation(max(shape.prod(), 256))
        drawn = elements[: shape.prod()].reshape(shape).astype(np.int8)
        record[f"input{i}"] = drawn if port["dtype"] == np.int8 else values(seed, shape)
        interpreter.set_tensor(port["index"], record[f"input{i}"])
    interpreter.invoke()
    for i, port in enumerate(interpreter.get_output_details()):
        record[f"output{i}"] = np.array(interpreter.get_tensor(port["index"]))
    save_file(record, path.with_suffix(".safetensors"))


def main(names: Sequence[str]) -> None:
    if not tf.__version__.startswith("2.19."):
        sys.exit(f"This needs TensorFlow 2.19, not {tf.__version__}.")
    for case in CASES:
        if names and case.name not in names:
            continue
        path = FIXTURES / f"{case.name}.tflite"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(case.make())
        if path.parent == FIXTURES:
            write_record(path)


if __name__ == "__main__":
    main(sys.argv[1:])
