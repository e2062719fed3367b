"""Converts the nhwc.tflite in each folder to the forms that ONNX Runtime may prefer: from_tflite.py FOLDER..."""

import sys
from pathlib import Path

import numpy as np
import onnx
import tf2onnx
from onnx import TensorProto, numpy_helper


def make_unsigned(model: onnx.ModelProto, weights_too: bool) -> None:
    """Adds 128 to the elements and zero points of int8 tensors, which leaves what they stand for as it is."""
    graph = model.graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for index, node in enumerate(graph.node):
        if node.op_type in ("QuantizeLinear", "DequantizeLinear") and (weights_too or node.input[0] not in constants):
            for place, name in enumerate(node.input):
                if name in constants and constants[name].dtype == np.int8:
                    node.input[place] = f"unsigned_{index}_{place}_{name}"
                    unsigned = np.asarray(constants[name].view(np.uint8) ^ 128)
                    graph.initializer.append(numpy_helper.from_array(unsigned, node.input[place]))
    for port in [*graph.input, *graph.output]:
        port.type.tensor_type.elem_type = TensorProto.UINT8


def to_onnx(folder: Path, channels_first: list[str] | None = None) -> onnx.ModelProto:
    model, _ = tf2onnx.convert.from_tflite(str(folder / "nhwc.tflite"), opset=17, inputs_as_nchw=channels_first)
    for port in [*model.graph.input, *model.graph.output]:
        port.type.tensor_type.shape.dim[0].dim_value = 1  # ONNX Runtime optimises more when it knows the batch.
    del model.graph.value_info[:]
    return model


def convert(folder: Path) -> None:
    samples = np.load(folder / "input.npy")
    model = to_onnx(folder)
    onnx.save(model, folder / "nhwc.onnx")
    if samples.dtype == np.int8:  # ONNX Runtime's int8 kernels are channels-last, and its float ones are not.
        make_unsigned(model, weights_too=False)
        onnx.save(model, folder / "nhwc_u8s8.onnx")
        make_unsigned(model, weights_too=True)
        onnx.save(model, folder / "nhwc_u8u8.onnx")
    elif samples.ndim == 4:
        onnx.save(to_onnx(folder, [model.graph.input[0].name]), folder / "nchw.onnx")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        convert(Path(argument))
