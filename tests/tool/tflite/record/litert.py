"""Runs a model on LiteRT's reference kernels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from assembler import packed
from case import Shape, values
from safetensors.numpy import save_file


def with_float_kernels(data: bytes) -> bytes:
    """Given int8 kernels, LiteRT rounds the activations to int8 too. Given them expanded, it does not."""
    model = schema.ModelT.InitFromPackedBuf(data, 0)
    graph = model.subgraphs[0]
    kernels = {graph.tensors[op.inputs[1]] for op in graph.operators if len(op.inputs) > 1}
    quantised = [tensor for tensor in kernels if tensor.type == schema.TensorType.INT8]
    for tensor in quantised:
        buffer = model.buffers[tensor.buffer]
        along = [-1 if axis == tensor.quantization.quantizedDimension else 1 for axis in range(len(tensor.shape))]
        kernel = buffer.data.view(np.int8).reshape(tensor.shape) * tensor.quantization.scale.reshape(along)
        buffer.data, tensor.type, tensor.quantization = kernel.ravel().view(np.uint8), schema.TensorType.FLOAT32, None
    return packed(model) if quantised else data


def kernels_for(data: bytes) -> OpResolverType:
    """LRN's reference kernel leaves out the last channel of its window. The usual one and TensorFlow do not."""
    codes = [code.builtinCode for code in schema.ModelT.InitFromPackedBuf(data, 0).operatorCodes]
    has_lrn = schema.BuiltinOperator.LOCAL_RESPONSE_NORMALIZATION in codes
    return OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES if has_lrn else OpResolverType.BUILTIN_REF


def write_record(path: Path, shapes: Sequence[Shape] = (), scale: float = 1.0) -> None:
    """Saves input0... and output0... beside the model."""
    data = with_float_kernels(path.read_bytes())
    interpreter = Interpreter(model_content=data, experimental_op_resolver_type=kernels_for(data))
    for port, shape in zip(interpreter.get_input_details(), shapes, strict=False):
        interpreter.resize_tensor_input(port["index"], shape)
    interpreter.allocate_tensors()
    record = {}
    for i, port in enumerate(interpreter.get_input_details()):
        drawn = values(f"{path.stem}{i}", port["shape"], scale)
        record[f"input{i}"] = drawn if port["dtype"] == np.float32 else (drawn * 127 + 128).astype(port["dtype"])
        interpreter.set_tensor(port["index"], record[f"input{i}"])
    interpreter.invoke()
    for i, port in enumerate(interpreter.get_output_details()):
        record[f"output{i}"] = np.array(interpreter.get_tensor(port["index"]))
    save_file(record, path.with_suffix(".safetensors"))
