"""Int8 models that are written operator by operator: the library's own cases, and those that must be refused."""

import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from case import CASES, Case

LIBRARY_TESTS = Path(__file__).resolve().parents[3] / "int8"
sys.path.append(str(LIBRARY_TESTS))
LIBRARY = runpy.run_path(str(LIBRARY_TESTS / "record.py"))
UINT8, INT4 = 3, 17


def add(name: str, body: Callable[[Any], list[Any]]) -> None:
    def make() -> bytes:
        model = LIBRARY["Drawn"](1)
        return bytes(model.packed(body(model)))

    CASES.append(Case(name, make))


def entry(m: Any, tensor: Any) -> Any:
    return m._graph.tensors[tensor.index]


def rare(m: Any) -> list[Any]:
    """ReLUs that rescale, constants that are quantised in the model, and a bias that no float holds."""
    x = m.input(np.zeros((1, 256), np.int8), m.quantization(0.03))
    relus = [
        m.apply(kind, [x], m.named(kind.lower(), x.shape, quantization))
        for kind in ("RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1")
        for quantization in (x.quantization, m.quantization(0.02))
    ]
    sources = m.constant(np.linspace(-5, 5, 256, dtype=np.float32)[None]), m.constant(m.elements(x.shape), 0.041, 9)
    parts = [m.apply("QUANTIZE", [source], m.like(x, x.shape)) for source in sources]
    joined = m.apply("CONCATENATION", [x, *parts], m.like(x, (3, 256)), "Concatenation", axis=0)
    # The bias lies just below a tie, and a float would round it up to that.
    kernel = m.constant(np.zeros((1, 256), np.int8), 1.0)
    bias = m.constant(np.array([2**26 + 2**19 - 2], np.int32), x.scale)
    large = m.apply("FULLY_CONNECTED", [x, kernel, bias], m.named("large", (1, 1), (x.scale * 2**20, 0)))
    return [*relus, joined, large]


def smooth(m: Any) -> list[Any]:
    x = m.input(np.zeros((1, 256), np.int8), (np.float32(0.031), 5))

    def curve(kind: str, *options: str, **fields: Any) -> Any:
        return m.apply(kind, [x], m.named(kind.lower(), x.shape, (0.019, -70)), *options, **fields)

    return [curve("ELU"), curve("GELU", "Gelu"), curve("GELU", "Gelu", approximate=True)]


def dense(m: Any, name: str, x: Any, kernel: Any = None, bias: int = 0, scale: float = 1, zero: int = 0) -> Any:
    kernel = kernel or m.constant(np.ones((2, 4), np.int8), 0.5)
    output = m.named(name, (1, 2), (1, 0))
    scheme = entry(m, output).quantization
    scheme.scale, scheme.zeroPoint = [scale], [zero]
    return m.apply("FULLY_CONNECTED", [x, kernel, m.constant(np.full(2, bias, np.int32), x.scale * 0.5)], output)


def bad_values(m: Any) -> list[Any]:
    x = m.random_input(1, 4)
    ones = np.ones((2, 4), np.int8)
    nibbles = m.constant(ones, 0.5)
    entry(m, nibbles).type = INT4
    other = m.named("other", x.shape, (1, 0))
    return [
        *(dense(m, f"scale_{scale}", x, scale=float(scale)) for scale in ("0", "-1", "inf", "nan")),
        dense(m, "zero_point", x, zero=128),
        dense(m, "huge_zero_point", x, zero=2**32),
        dense(m, "filter_scale", x, m.constant(ones, [0.5, -0.5])),
        dense(m, "by_input", x, m.constant(ones, [0.5] * 4, 0, 1)),
        dense(m, "lopsided", x, m.constant(ones, 0.5, 3)),
        dense(m, "nibbles", x, nibbles),
        m.apply(
            "CONCATENATION",
            [x, m.apply("QUANTIZE", [x], other)],
            m.named("join", (1, 8), (1, 0)),
            "Concatenation",
            axis=1,
        ),
        m.apply("SOFTMAX", [x], m.named("cooled", x.shape, (1 / 256, -128)), "Softmax", beta=2.0),
        m.apply("TANH", [x], m.named("curve", x.shape, (0.5, 0))),
    ]


def bad_input(m: Any) -> list[Any]:
    x = m.random_input(1, 4)
    entry(m, x).name, entry(m, x).quantization.scale = "pixels", [0.0]
    return [dense(m, "layer", x)]


def uint8(m: Any) -> list[Any]:
    outputs = [dense(m, "layer", m.random_input(1, 4))]
    for tensor in m._graph.tensors:
        tensor.type = UINT8
    return outputs


for network in ("convolutions", "arithmetic", "reductions", "curves"):
    add(network, LIBRARY[network])
add("rare", rare)
add("smooth", smooth)
for refused in (bad_values, bad_input, uint8):
    add(f"refused/{refused.__name__}", refused)
add("refused/overflow", lambda m: [dense(m, "biased", m.random_input(1, 4), bias=2**31 - 300)])
add("refused/tiny_scale", lambda m: [dense(m, "loud", m.random_input(1, 4), scale=1e-12)])
