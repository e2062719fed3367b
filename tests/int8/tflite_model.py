"""Builds a small int8 TFLite model, and keeps its weights under the names and in the order that constshape uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from tensorflow.lite.python import interpreter as lite
from tensorflow.lite.python import schema_py_generated as schema

Quantization = tuple[np.float32, int]
TYPES = {"float32": schema.TensorType.FLOAT32, "int32": schema.TensorType.INT32, "int8": schema.TensorType.INT8}


@dataclass
class Tensor:
    index: int
    shape: tuple[int, ...]
    scale: np.float32
    zero_point: int

    @property
    def quantization(self) -> Quantization:
        return self.scale, self.zero_point


class Model:
    def __init__(self) -> None:
        self.saved: dict[str, np.ndarray] = {}
        self._graph = schema.SubGraphT()
        self._graph.tensors, self._graph.operators, self._graph.inputs = [], [], []
        self._model = schema.ModelT()
        self._model.version, self._model.subgraphs = 3, [self._graph]
        self._model.operatorCodes, self._model.buffers = [], [schema.BufferT()]

    def tensor(self, shape: Sequence[int], dtype: str, scale: Any = 0, zero_point: int = 0, axis: int = 0) -> Tensor:
        """`scale` is a number, or one for each position along `axis`."""
        scales = np.atleast_1d(np.float32(scale))
        tensor = schema.TensorT()
        tensor.shape, tensor.type = list(shape), TYPES[dtype]
        if scales.all():
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = scales.tolist(), [zero_point] * len(scales)
            tensor.quantization.quantizedDimension = axis
        self._graph.tensors.append(tensor)
        return Tensor(len(self._graph.tensors) - 1, tuple(shape), scales[0], zero_point)

    def constant(self, values: np.ndarray, scale: Any = 0, zero_point: int = 0, axis: int = 0) -> Tensor:
        tensor = self.tensor(values.shape, values.dtype.name, scale, zero_point, axis)
        self._graph.tensors[-1].buffer = len(self._model.buffers)
        self._model.buffers.append(schema.BufferT())
        self._model.buffers[-1].data = np.frombuffer(values.tobytes(), np.uint8)
        return tensor

    def ints(self, values: Any) -> Tensor:
        return self.constant(np.array(values, np.int32))

    def input(self, values: np.ndarray, quantization: Quantization | None = None) -> Tensor:
        name = f"input{len(self._graph.inputs)}"
        self.saved[name] = values
        if quantization:
            self.save_quantization(f"{name}_", quantization)
        tensor = self.tensor(values.shape, values.dtype.name, *(quantization or ()))
        self._graph.inputs.append(tensor.index)
        return tensor

    def save_quantization(self, prefix: str, quantization: Quantization) -> None:
        self.saved[f"{prefix}scale"] = np.array(quantization[0], np.float32)
        self.saved[f"{prefix}zero_point"] = np.array(quantization[1], np.int32)

    def named(self, name: str, shape: Sequence[int], quantization: Quantization) -> Tensor:
        """The output of a layer that has a scale of its own."""
        self.save_quantization(f"{name}.", quantization)
        tensor = self.tensor(shape, "int8", *quantization)
        self._graph.tensors[-1].name = name
        return tensor

    def like(self, x: Tensor, shape: Sequence[int]) -> Tensor:
        return self.tensor(shape, "int8", *x.quantization)

    def apply(self, name: str, inputs: Sequence[Tensor], output: Tensor, options: str = "", **fields: Any) -> Tensor:
        code = schema.OperatorCodeT()
        code.builtinCode = getattr(schema.BuiltinOperator, name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        operator = schema.OperatorT()
        operator.opcodeIndex = len(self._model.operatorCodes)
        operator.inputs, operator.outputs = [tensor.index for tensor in inputs], [output.index]
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{options}Options")
            operator.builtinOptions = getattr(schema, f"{options}OptionsT")()
            for field, value in fields.items():
                assert hasattr(operator.builtinOptions, field), field
                setattr(operator.builtinOptions, field, value)
        self._model.operatorCodes.append(code)
        self._graph.operators.append(operator)
        return output

    def packed(self, outputs: Sequence[Tensor]) -> bytes:
        self._graph.outputs = [tensor.index for tensor in outputs]
        builder = flatbuffers.Builder(0)
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def run(self, outputs: Sequence[Tensor]) -> None:
        """Saves what the reference kernels give."""
        interpreter = lite.Interpreter(
            model_content=self.packed(outputs), experimental_op_resolver_type=lite.OpResolverType.BUILTIN_REF
        )
        interpreter.allocate_tensors()
        for i, index in enumerate(self._graph.inputs):
            interpreter.set_tensor(index, self.saved[f"input{i}"])
        interpreter.invoke()
        for i, tensor in enumerate(outputs):
            self.saved[f"output{i}"] = interpreter.get_tensor(tensor.index)
