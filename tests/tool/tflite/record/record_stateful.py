"""Writes ../fixtures/stateful: each model of stateful.py, and its outputs over consecutive steps.

    pip install tflite-micro ai-edge-litert safetensors && python record_stateful.py [REAL_MODELS]

With a folder of real models it also writes the digests of theirs. Integers are TensorFlow Lite Micro's, and floats
those of LiteRT's reference kernels. It prints how the two differ on integers.
"""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from assembler import packed, schema
from case import values
from safetensors.numpy import save_file
from stateful import MODELS, Model
from tflite_micro import runtime

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS))
import real_streams  # noqa: E402

FIXTURES = TESTS / "fixtures" / "stateful"
STEPS = 20
Steps = list[list[np.ndarray]]  # For each step, a tensor for each port.


def litert(data: bytes) -> Interpreter:
    interpreter = Interpreter(model_content=data, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    return interpreter


def on_litert(data: bytes, steps: Steps) -> Steps:
    interpreter, results = litert(data), []
    for inputs in steps:
        for port, x in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(port["index"], x)
        interpreter.invoke()
        results.append([interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()])
    return results


def on_micro(data: bytes, steps: Steps) -> Steps:
    interpreter, results = runtime.Interpreter.from_bytes(data), []
    outputs = range(len(litert(data).get_output_details()))
    for inputs in steps:
        for i, x in enumerate(inputs):
            interpreter.set_input(x, i)
        interpreter.invoke()
        results.append([np.array(interpreter.get_output(i)) for i in outputs])
    return results


def stacked(steps: Steps) -> list[np.ndarray]:
    return [np.concatenate(port) for port in zip(*steps, strict=True)]


def on_both(name: str, data: bytes, steps: Steps) -> list[np.ndarray]:
    outputs = stacked(on_micro(data, steps))
    for i, (ours, other) in enumerate(zip(outputs, stacked(on_litert(data, steps)), strict=True)):
        gaps = np.abs(ours.astype(int) - other)
        print(f"{name}, output {i}: LiteRT differs in {np.count_nonzero(gaps)} of {gaps.size}, by up to {gaps.max()}")
    return outputs


def drawn(seed: str, port: dict) -> np.ndarray:
    if port["dtype"] == np.float32:
        return values(seed, port["shape"])
    return np.argsort(values(seed, [256]))[: port["shape"].prod()].reshape(port["shape"]).astype(port["dtype"])


def write_record(path: Path) -> None:
    data = path.read_bytes()
    ports = litert(data).get_input_details()
    edges = path.stem == "uint8_edges"  # It has no state, and Micro does not convert uint8 to uint8.
    steps = [
        [drawn(f"{path.stem}{step}/{i}", port) for i, port in enumerate(ports)] for step in range(1 if edges else STEPS)
    ]
    is_int8 = ports[0]["dtype"] == np.int8
    outputs = on_both(path.stem, data, steps) if is_int8 else stacked(on_litert(data, steps))
    record = {f"input{i}": x for i, x in enumerate(stacked(steps))} | {f"output{i}": y for i, y in enumerate(outputs)}
    save_file(record, path.with_suffix(".safetensors"), {"steps": str(len(steps))})


def digests(folder: Path, name: str) -> list[str]:
    model = schema.ModelT.InitFromPackedBuf((folder / f"{name}.tflite").read_bytes(), 0)
    graph, stream = model.subgraphs[0], real_streams.STREAMS[name]
    if stream.outputs:
        names = [tensor.name.decode() for tensor in graph.tensors]
        graph.outputs = [names.index(output) for output in stream.outputs]
    inputs = np.frombuffer(real_streams.inputs(name), np.int8).reshape(-1, *graph.tensors[graph.inputs[0]].shape)
    outputs = on_both(name, packed(model), [[x] for x in inputs])
    print(f"{name}: its outputs take {[len(np.unique(y)) for y in outputs]} values")
    return [hashlib.sha256(y.tobytes()).hexdigest() for y in outputs]


def main() -> None:
    for name, body in MODELS.items():
        model, path = Model(), FIXTURES / f"{name}.tflite"
        model.graph.outputs = body(model)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(model.finish())
        if path.parent == FIXTURES:
            write_record(path)
    for folder in map(Path, sys.argv[1:]):
        recorded = {name: digests(folder, name) for name in real_streams.STREAMS}
        real_streams.DIGESTS.write_text(json.dumps(recorded, indent=2) + "\n")


if __name__ == "__main__":
    main()
