"""Models with state or with uint8 edges, written operator by operator."""

from collections.abc import Callable
from typing import Any

import numpy as np
from assembler import Assembler, filled, schema
from case import values

Scale = tuple[float, int] | None
Body = Callable[["Model"], list[int]]

T = schema.TensorType
RELU, RELU6, TANH = 1, 3, 4
MODELS: dict[str, Body] = {}


def scheme(scale: Scale) -> Any:
    return scale and filled("QuantizationParameters", scale=[np.float32(scale[0])], zeroPoint=[scale[1]])


class Model(Assembler):
    """TensorFlow Lite Micro works out no shape, so each tensor here has its own."""

    def shape(self, x: int) -> list[int]:
        return list(self.graph.tensors[x].shape)

    def result(self, shape: Any, name: str = "", scale: Scale = None, kind: int = T.INT8, **fields: Any) -> int:
        return self.tensor(shape, name, type=kind if scale else T.FLOAT32, quantization=scheme(scale), **fields)

    def port(self, shape: Any, scale: Scale = None, kind: int = T.INT8) -> int:
        self.graph.inputs.append(self.result(shape, f"x{len(self.graph.inputs)}", scale, kind))
        return int(self.graph.inputs[-1])

    def like(self, x: int, shape: Any = None) -> int:
        model = self.graph.tensors[x]
        return self.tensor(shape or model.shape, type=model.type, quantization=model.quantization)

    def apply(self, code: str, inputs: list[Any], outputs: list[int], **fields: Any) -> int:
        self.op(code, *inputs, **fields)
        self.graph.tensors.pop()
        self.graph.operators[-1].outputs = outputs
        return outputs[0] if outputs else -1

    def drawn(self, shape: Any, size: float, step: float | None = None, kind: Any = np.int8) -> int:
        """Random values of up to this size, in steps of `step` if they are quantised."""
        reals = values(f"constant{len(self.graph.tensors)}", shape, size)
        return (
            self.constant(np.round(reals / step).astype(kind), quantization=scheme((step, 0)))
            if step
            else (self.constant(reals))
        )

    def gates(self, x: int, units: int, size: float) -> list[int]:
        """The 17 tensors of weights of one direction of an LSTM."""
        scale = self.graph.tensors[x].quantization
        steps = [size * (1 + i / 7) / 127 if scale else None for i in range(8)]
        matrices = [self.drawn((units, self.shape(x)[2] if i < 4 else units), size, steps[i]) for i in range(8)]
        biases = [self.drawn([units], 1, scale and step * scale.scale[0], np.int32) for step in steps[:4]]
        return [*matrices, -1, -1, -1, *biases, -1, -1]

    def lstm(
        self, x: int, name: str, units: int, hidden: Scale = None, cell: float = 2**-11, size: float = 1, **options: Any
    ) -> int:
        first, second, _ = self.shape(x)
        state = (second if options.get("timeMajor") else first, units)
        h = self.result(state, f"{name}_h", hidden, isVariable=True)
        c = self.result(state, f"{name}_c", hidden and (cell, 0), T.INT16, isVariable=True)
        y = self.apply(
            "UNIDIRECTIONAL_SEQUENCE_LSTM",
            [x, *self.gates(x, units, size), h, c, -1, -1, -1, -1],
            [self.result((first, second, units), name, hidden)],
            options="UnidirectionalSequenceLSTM",
            **({"fusedActivationFunction": TANH} | options),
        )
        if hidden:  # LiteRT takes the last of these for the hidden state's scale.
            self.graph.operators[-1].intermediates = [self.result([0], scale=s) for s in (*[None] * 4, hidden)]
        return y

    def two_way_lstm(self, x: int, name: str, units: int, **options: Any) -> list[int]:
        first, second, _ = self.shape(x)
        batch = second if options["timeMajor"] else first
        weights = [*self.gates(x, units, 1), *self.gates(x, units, 1)]
        states = [self.result((batch, units), isVariable=True) for _ in range(4)]
        widths = [2 * units] if options.get("mergeOutputs") else [units, units]
        outputs = [self.result((first, second, width), f"{name}{i or ''}") for i, width in enumerate(widths)]
        self.apply(
            "BIDIRECTIONAL_SEQUENCE_LSTM",
            [x, *weights, *states, *[-1] * 9],
            outputs,
            options="BidirectionalSequenceLSTM",
            fusedActivationFunction=TANH,
            **options,
        )
        return outputs

    def rnn(self, x: int, name: str, units: int, activation: int, time_major: bool = False) -> int:
        first, second, features = self.shape(x)
        weights = [self.drawn(shape, 0.5) for shape in ((units, features), (units, units), [units])]
        h = self.result((second if time_major else first, units), isVariable=True)
        return self.apply(
            "UNIDIRECTIONAL_SEQUENCE_RNN",
            [x, *weights, h],
            [self.result((first, second, units), name)],
            options="SequenceRNN",
            fusedActivationFunction=activation,
            timeMajor=time_major,
        )

    def handle(self, name: str) -> int:
        handle = self.tensor((), type=T.RESOURCE)
        return self.apply("VAR_HANDLE", [], [handle], options="VarHandle", container="", sharedName=name)

    def read(self, name: str, like: int, shape: Any = None) -> int:
        return self.apply("READ_VARIABLE", [self.handle(name)], [self.like(like, shape)])

    def assign(self, name: str, value: int) -> None:
        self.apply("ASSIGN_VARIABLE", [self.handle(name), value], [])

    def start_with(self, scale: Scale = None, **variables: np.ndarray) -> None:
        self.apply("CALL_ONCE", [], [], options="CallOnce", initSubgraphIndex=len(self.model.subgraphs))
        main, self.graph = self.graph, filled("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        self.model.subgraphs.append(self.graph)
        for name, first in variables.items():
            self.assign(name, self.constant(first, quantization=scheme(scale)))
        self.graph = main

    def add(self, a: int, b: int) -> int:
        return self.apply("ADD", [a, b], [self.like(a)], options="Add")

    def delayed(self, name: str, x: int, frames: int) -> int:
        """The last frames, and then those of `x`."""
        _, hop, channels = self.shape(x)
        past = self.read(name, x, (1, frames, channels))
        window = self.apply(
            "CONCATENATION", [past, x], [self.like(x, (1, frames + hop, channels))], options="Concatenation", axis=1
        )
        self.assign(name, self.apply("SLICE", [window, [0, hop, 0], self.shape(past)], [self.like(past)]))
        return window


def model(folder: str = "") -> Callable[[Body], None]:
    return lambda body: MODELS.update({folder + body.__name__: body})


@model()
def uint8_edges(m: Model) -> list[int]:
    x, real = m.port((1, 256), (0.02, 131), T.UINT8), m.port((1, 64))

    def quantized(source: int, name: str, scale: Scale, kind: int = T.INT8) -> int:
        return m.apply("QUANTIZE", [source], [m.result(m.shape(source), name, scale, kind)])

    same = quantized(x, "same", (0.02, 3))
    return [
        quantized(same, "back", (0.02, 131), T.UINT8),
        quantized(same, "finer", (0.013, 255), T.UINT8),
        quantized(x, "coarser", (0.031, -100)),
        quantized(x, "both", (0.017, 0), T.UINT8),
        quantized(real, "rounded", (0.006, 77), T.UINT8),
        m.apply("DEQUANTIZE", [x], [m.result((1, 256))]),
    ]


@model()
def lstm_int8(m: Model) -> list[int]:
    """Cells with each kind of shift, gates that saturate, and a clip that bites."""
    x = m.port((2, 3, 8), (0.02, -7))
    first = m.lstm(x, "first", 12, (0.0071, 5), cellClip=10.0)
    return [
        m.lstm(first, "second", 5, (0.004, -20), 2**-15),
        m.lstm(x, "loud", 4, (1 / 128, 0), 2**-12, 6),
        m.lstm(x, "clipped", 3, (0.003, 127), 2**-13, cellClip=0.7),
        m.lstm(x, "coarse", 3, (0.008, -1), 2**-5),
    ]


@model()
def lstm_int8_time_major(m: Model) -> list[int]:
    return [m.lstm(m.port((3, 2, 7), (0.011, -128)), "lstm", 6, (0.0075, -3), timeMajor=True)]


@model()
def lstm_float(m: Model) -> list[int]:
    x = m.port((2, 3, 4))
    return [m.lstm(x, "plain", 5), m.lstm(x, "clipped", 3, timeMajor=True, cellClip=0.3)]


@model()
def lstm_relu(m: Model) -> list[int]:
    return [m.lstm(m.port((1, 3, 4)), "lstm", 3, size=0.5, fusedActivationFunction=RELU)]


@model()
def two_way_lstm(m: Model) -> list[int]:
    """With the batch first and merged outputs, LiteRT looks for a second row's hidden state outside its tensor."""
    x = m.port((2, 3, 4))
    return [
        *m.two_way_lstm(x, "apart", 3, timeMajor=False, cellClip=0.4),
        *m.two_way_lstm(x, "merged", 2, timeMajor=True, mergeOutputs=True),
    ]


@model()
def rnn(m: Model) -> list[int]:
    x = m.port((2, 3, 4))
    return [m.rnn(x, "tanh", 5, TANH), m.rnn(x, "relu", 3, RELU, time_major=True)]


@model()
def variables(m: Model) -> list[int]:
    """Reads before, between and after assignments; two that swap; one that stays; first values that are not 0."""
    x = m.port((1, 2, 3))
    a, b, fixed = (values(name, (1, 2, 3)) for name in ("a", "b", "fixed"))
    m.start_with(line=np.zeros((1, 3, 3), np.float32), total=0 * a, a=a, b=b, fixed=fixed, unread=a)
    before = m.read("total", x)
    m.assign("total", m.add(before, x))
    between = m.read("total", x)
    m.assign("total", m.add(between, m.read("fixed", x)))
    old_a, old_b = m.read("a", x), m.read("b", x)
    m.assign("a", old_b)
    m.assign("b", m.add(old_a, x))
    m.assign("unread", x)
    return [m.delayed("line", x, 3), before, between, m.read("total", x), m.read("a", x)]


@model()
def variables_int8(m: Model) -> list[int]:
    scale = (0.05, -9)
    x = m.port((1, 1, 4), scale)
    m.start_with(scale, line=np.full((1, 3, 4), -9, np.int8), primed=np.arange(-120, 120, 30, np.int8).reshape(1, 2, 4))
    return [m.delayed("line", x, 3), m.delayed("primed", x, 2)]


@model("refused/")
def lstm_variants(m: Model) -> list[int]:
    x, q = m.port((1, 2, 3)), m.port((1, 2, 3), (0.02, 0))
    hidden = (0.01, 0)

    def with_inputs(y: int, changes: dict[int, int]) -> int:
        for index, tensor in changes.items():
            m.graph.operators[-1].inputs[index] = tensor
        return y

    def one_more() -> int:
        return m.drawn([2], 1)

    first = m.lstm(x, "first", 2)
    return [
        first,
        with_inputs(m.lstm(x, "second", 2), {18: m.graph.operators[0].inputs[18]}),
        with_inputs(m.lstm(x, "peeping", 2), {10: one_more()}),
        with_inputs(m.lstm(x, "projected", 2), {16: m.drawn((2, 2), 1)}),
        with_inputs(m.lstm(x, "coupled", 2), {1: -1, 5: -1, 12: -1}),
        with_inputs(m.lstm(x, "normalised", 2), {21: one_more()}),
        with_inputs(m.lstm(x, "ragged", 2), {6: m.drawn((2, 3), 1)}),
        with_inputs(m.lstm(x, "fed", 2), {19: m.port((1, 2))}),
        m.lstm(x, "capped", 2, fusedActivationFunction=RELU6),
        m.lstm(q, "rectified", 2, hidden, fusedActivationFunction=RELU),
        with_inputs(m.lstm(q, "rescaled", 2, hidden), {18: m.result((1, 2), "h", (0.02, 0), isVariable=True)}),
    ]


@model("refused/")
def odd_cell(m: Model) -> list[int]:
    return [m.lstm(m.port((1, 2, 3), (0.02, 0)), "lstm", 2, (0.01, 0), 0.001)]


@model("refused/")
def growing_variable(m: Model) -> list[int]:
    x = m.port((1, 2))
    m.start_with(all=np.zeros((1, 2), np.float32))
    longer = m.apply("CONCATENATION", [m.read("all", x), x], [m.result((1, 4))], options="Concatenation", axis=1)
    m.assign("all", longer)
    return [longer]


@model("refused/")
def rescaled_variable(m: Model) -> list[int]:
    x, other = m.port((1, 2), (0.1, 0)), m.port((1, 2), (0.2, 0))
    last = m.read("kept", x)
    m.assign("kept", other)
    return [m.add(last, x)]


@model("refused/")
def assigned_in_a_branch(m: Model) -> list[int]:
    x = m.port((1,))
    main, m.graph = m.graph, filled("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
    m.model.subgraphs.append(m.graph)
    m.graph.outputs = [m.port((1,))]
    m.assign("kept", m.graph.outputs[0])
    m.graph = main
    positive = m.apply("GREATER", [x, np.zeros(1, np.float32)], [m.tensor((1,), type=T.BOOL)])
    chosen = m.apply("IF", [positive, x], [m.like(x)], options="If", thenSubgraphIndex=1, elseSubgraphIndex=1)
    return [m.add(chosen, m.read("kept", x))]
