"""Writes a model operator by operator, with LiteRT's own schema."""

from collections.abc import Callable
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from case import CASES, Case

TYPES = {"float32": 0, "float16": 1, "int32": 2, "uint8": 3, "int64": 4, "int8": 9}
SAME, VALID = 0, 1


def filled(table: str, **fields: Any) -> Any:
    made = getattr(schema, table + "T")()
    for field, value in fields.items():
        assert hasattr(made, field), field
        setattr(made, field, value)
    return made


def packed(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


class Assembler:
    def __init__(self) -> None:
        self.graph = filled("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        self.model = filled("Model", version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[filled("Buffer")])
        self.weights_outside = False

    def tensor(self, shape: Any, name: str = "", **fields: Any) -> int:
        self.graph.tensors.append(filled("Tensor", shape=list(shape), name=name, **fields))
        return len(self.graph.tensors) - 1

    def input(self, *shape: int, **fields: Any) -> int:
        self.graph.inputs.append(self.tensor(shape, "x", **fields))
        return int(self.graph.inputs[-1])

    def constant(self, data: Any, **fields: Any) -> int:
        """A list stands for int32 values."""
        array = data if isinstance(data, np.ndarray) else np.array(data, np.int32)
        self.model.buffers.append(filled("Buffer", data=np.frombuffer(array.tobytes(), np.uint8)))
        given = {"shape": array.shape, "type": TYPES[array.dtype.name], "buffer": len(self.model.buffers) - 1}
        return self.tensor(**(given | fields))

    def op(self, code: str, *inputs: Any, name: str = "", options: str = "", kind: int = 0, **fields: Any) -> int:
        """An input that is not the index of a tensor is a constant. The output's shape is left to the reader."""
        number = getattr(schema.BuiltinOperator, code, schema.BuiltinOperator.CUSTOM)
        custom = None if hasattr(schema.BuiltinOperator, code) else code
        self.model.operatorCodes.append(
            filled("OperatorCode", builtinCode=number, deprecatedBuiltinCode=min(number, 127), customCode=custom)
        )
        op = filled("Operator", opcodeIndex=len(self.model.operatorCodes) - 1)
        op.inputs = [x if isinstance(x, int) else self.constant(x) for x in inputs]
        op.outputs = [self.tensor((), name, type=kind)]
        if options:
            op.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            op.builtinOptions = filled(options + "Options", **fields)
        self.graph.operators.append(op)
        return int(op.outputs[0])

    def conv(self, x: int, kernel: Any, bias: Any, padding: int = VALID, **fields: Any) -> int:
        given = {"strideH": 1, "strideW": 1} | fields
        return self.op("CONV_2D", x, kernel, bias, options="Conv2D", padding=padding, **given)

    def pool(self, code: str, x: int, padding: int, size: int, stride: int, **fields: Any) -> int:
        window = {"filterHeight": size, "filterWidth": size, "strideH": stride, "strideW": stride}
        return self.op(code, x, options="Pool2D", padding=padding, **window, **fields)

    def finish(self) -> bytes:
        if not self.weights_outside:
            return packed(self.model)
        buffers = self.model.buffers[1:]
        blocks = [buffer.data.tobytes() for buffer in buffers]
        for buffer, block in zip(buffers, blocks, strict=True):
            buffer.data, buffer.offset, buffer.size = None, 1, len(block)
        tail = b""
        start = len(packed(self.model)) // 16 * 16 + 16
        for buffer, block in zip(buffers, blocks, strict=True):
            buffer.offset = start + len(tail)
            tail += block + bytes(-len(block) % 16)
        return packed(self.model).ljust(start, b"\0") + tail


def assembled(folder: str = "") -> Callable[[Callable[[Assembler], list[int]]], None]:
    """Makes a case of a function that gives the model's outputs."""

    def add(body: Callable[[Assembler], list[int]]) -> None:
        def make() -> bytes:
            assembler = Assembler()
            assembler.graph.outputs = body(assembler)
            return assembler.finish()

        CASES.append(Case(folder + body.__name__, make))

    return add
