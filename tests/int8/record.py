"""Records what TensorFlow Lite's reference kernels give for the networks of recorded_networks.hpp.

    pip install tensorflow-cpu==2.19.0 safetensors && python tests/int8/record.py [DRAWS]

The version matters: later ones round dense layers, mul and leaky_relu in other ways. Each network is recorded with
several draws of its values. Every other draw has scales in round ratios, so that many results lie on or next to a tie.
"""

import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from safetensors.numpy import save_file
from tflite_model import Model, Quantization, Tensor

SAME, VALID = 0, 1
RELU, RELU6 = 1, 3


class Drawn(Model):
    """A model with random values."""

    def __init__(self, draw: int) -> None:
        super().__init__()
        self.random = np.random.default_rng(draw)
        self.ties = draw % 2 == 1

    def elements(self, shape: Sequence[int], most: int = 128) -> np.ndarray:
        return self.random.integers(-most, min(most + 1, 128), tuple(shape)).astype(np.int8)

    def scale(self, unit: float, gain: float = 1) -> np.float32:
        """Near `unit * gain`."""
        gain *= self.random.uniform(0.6, 1.6)
        if self.ties:
            gain = 2 ** round(math.log2(gain)) * self.random.choice([1, 1, 1.25])
        return np.float32(unit * gain)

    def quantization(self, unit: float, gain: float = 1) -> Quantization:
        awkward = self.random.random() < 0.2
        return self.scale(unit, gain), int(
            self.random.choice([-128, 127]) if awkward else self.random.integers(-60, 60)
        )

    def random_input(self, *shape: int, unit: float = 0.03) -> Tensor:
        return self.input(self.elements(shape), self.quantization(unit))

    def weights(
        self, name: str, x: Tensor, shape: Sequence[int], axis: int = 0, most: int = 128, one_scale: bool = False
    ) -> tuple[list[Tensor], Quantization]:
        """A kernel with its filters along `axis`, its bias, and an output scale at which some results saturate."""
        kernel = self.elements(shape, most)
        filters = shape[axis]
        scales = np.array([self.scale(0.007) for _ in range(1 if one_scale else filters)])
        spread = math.sqrt(kernel.size / filters) * most
        bias = (self.random.normal(0, 10 * spread, filters) * (name != "unbiased")).astype(np.int32)
        self.saved[f"{name}.weight"] = kernel[0] if axis == 3 else kernel
        self.saved[f"{name}.weight_scale"] = scales
        if name != "unbiased":
            self.saved[f"{name}.bias"] = bias
        tensors = [self.constant(kernel, scales, 0, axis), self.constant(bias, scales * x.scale)]
        return tensors, self.quantization(x.scale * np.float32(0.007), spread * (0.3 if name == "loud" else 1))

    def conv(
        self, name: str, x: Tensor, kernel: Sequence[int], size: Sequence[int], most: int = 128, **fields: Any
    ) -> Tensor:
        weights, quantization = self.weights(name, x, kernel, most=most)
        out = self.named(name, (x.shape[0], *size, kernel[0]), quantization)
        return self.apply("CONV_2D", [x, *weights], out, "Conv2D", **{"strideH": 1, "strideW": 1, **fields})

    def depthwise(self, name: str, x: Tensor, kernel: Sequence[int], size: Sequence[int], **fields: Any) -> Tensor:
        weights, quantization = self.weights(name, x, (1, *kernel), axis=3)
        out = self.named(name, (x.shape[0], *size, kernel[2]), quantization)
        fields = {"strideH": 1, "strideW": 1, "depthMultiplier": kernel[2] // x.shape[3], **fields}
        return self.apply("DEPTHWISE_CONV_2D", [x, *weights], out, "DepthwiseConv2D", **fields)

    def dense(self, name: str, x: Tensor, units: int, most: int = 128, one_scale: bool = False) -> Tensor:
        weights, quantization = self.weights(name, x, (units, x.shape[-1]), most=most, one_scale=one_scale)
        out = self.named(name, (*x.shape[:-1], units), quantization)
        return self.apply("FULLY_CONNECTED", [x, *weights], out, "FullyConnected", keepNumDims=True)

    def arithmetic(self, kind: str, name: str, a: Tensor, b: Tensor, activation: int = 0) -> Tensor:
        quantization = self.quantization(a.scale * b.scale, 64) if kind == "Mul" else self.quantization(a.scale, 2)
        out = self.named(name, np.broadcast_shapes(a.shape, b.shape), quantization)
        return self.apply(kind.upper(), [a, b], out, kind, fusedActivationFunction=activation)

    def reduce(self, kind: str, name: str, x: Tensor, axes: Sequence[int], gain: float, keep: bool = True) -> Tensor:
        shape = np.zeros(x.shape).sum(tuple(axes), keepdims=keep).shape
        out = self.named(name, shape, self.quantization(x.scale, gain)) if name else self.like(x, shape)
        return self.apply(kind, [x, self.ints(axes)], out, "Reducer", keepDims=keep)

    def pool(self, kind: str, x: Tensor, size: Sequence[int], kernel: Sequence[int], stride: int, pad: int) -> Tensor:
        fields = {"filterHeight": kernel[0], "filterWidth": kernel[1], "strideH": stride, "strideW": stride}
        out = self.like(x, (x.shape[0], *size, x.shape[3]))
        return self.apply(f"{kind}_POOL_2D", [x], out, "Pool2D", padding=pad, **fields)

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self.apply("RESHAPE", [x, self.ints(shape)], self.like(x, shape))

    def channels(self, x: Tensor, first: int, count: int) -> Tensor:
        shape = (*x.shape[:3], count)
        return self.apply("SLICE", [x, self.ints([0, 0, 0, first]), self.ints(shape)], self.like(x, shape))

    def softmax(self, x: Tensor) -> Tensor:
        return self.apply("SOFTMAX", [x], self.tensor(x.shape, "int8", 1 / 256, -128), "Softmax", beta=1.0)


def convolutions(m: Drawn) -> list[Tensor]:
    x = m.random_input(2, 7, 6, 5)
    mixed = m.conv("mixed", x, (6, 1, 1, 5), (7, 6), fusedActivationFunction=RELU6)
    one = m.channels(x, 3, 1)
    line = m.conv("line", m.reshape(x, 2, 1, 42, 5), (3, 1, 4, 5), (1, 14), strideW=3)
    m.saved["line.weight"] = m.saved["line.weight"][:, 0]
    (kernel, bias), quantization = m.weights("transposed", x, (2, 3, 3, 5))
    transposed = m.named("transposed", (2, 14, 12, 2), quantization)
    m.apply(
        "TRANSPOSE_CONV", [m.ints(transposed.shape), kernel, x, bias], transposed, "TransposeConv", strideH=2, strideW=2
    )
    return [
        m.conv("strided", x, (7, 3, 3, 5), (4, 3), strideH=2, strideW=2, fusedActivationFunction=RELU),
        m.conv("unbiased", x, (3, 2, 3, 5), (5, 2), padding=VALID, dilationHFactor=2, dilationWFactor=2),
        m.conv("grouped", mixed, (4, 3, 2, 3), (7, 6)),
        m.conv("group_each", x, (5, 2, 2, 1), (6, 5), padding=VALID),
        m.conv("loud", one, (4, 1, 1, 1), (7, 6), most=2),
        line,
        transposed,
        m.depthwise("depthwise", x, (3, 3, 5), (4, 3), strideH=2, strideW=2, fusedActivationFunction=RELU6),
        m.depthwise("tripled", x, (2, 3, 15), (7, 6), dilationHFactor=2, dilationWFactor=2),
        m.depthwise("spread", one, (5, 4, 4), (4, 3), strideH=2, strideW=2),
        m.dense("dense", m.reshape(x, 2, 210), 11),
        m.dense("one_scale", m.channels(x, 0, 2), 9, most=3, one_scale=True),
        m.arithmetic("Add", "after", m.conv("branch", x, (5, 3, 3, 5), (7, 6)), x, RELU),
        m.arithmetic("Add", "before", x, m.depthwise("other_branch", x, (3, 3, 5), (7, 6))),
    ]


def arithmetic(m: Drawn) -> list[Tensor]:
    a, b, gate = m.random_input(1, 5, 4, 7), m.random_input(1, 5, 4, 7), m.random_input(1, 1, 1, 7)
    m.saved["offsets.weight"] = m.elements([7])
    m.save_quantization("offsets.", quantization := m.quantization(0.03))
    offsets = m.constant(m.saved["offsets.weight"], *quantization)
    alike = m.apply("QUANTIZE", [b], m.named("alike", b.shape, a.quantization))
    pads, padded = m.ints([[0, 0], [1, 2], [2, 0], [0, 0]]), (1, 8, 6, 7)
    lowest = m.constant(np.array(-128, np.int8), *a.quantization)
    # The ratio of these scales is exactly 1/4 in float, where half of the products are ties, and is not in double.
    m.saved["odd.weight"] = np.array([1, -1, 3, -3, 1, -1, 1], np.int8)
    m.save_quantization("odd.", step := (np.float32(0.0137), 0))
    odd = m.constant(m.saved["odd.weight"], *step)
    quarter = m.named("quarter", a.shape, (np.float32(a.scale) * step[0] * np.float32(4), 3))
    return [
        m.arithmetic("Add", "add", a, b),
        m.arithmetic("Sub", "sub", a, b, RELU6),
        m.arithmetic("Mul", "mul", a, b, RELU),
        m.arithmetic("Mul", "gated", a, gate),
        m.arithmetic("Sub", "from_constant", offsets, b),
        m.arithmetic("Add", "doubled", a, a),
        m.apply("MAXIMUM", [a, alike], m.like(a, a.shape)),
        m.apply("CONCATENATION", [m.channels(a, 4, 3), alike], m.like(a, (1, 5, 4, 10)), "Concatenation", axis=3),
        m.apply("PAD", [a, pads], m.like(a, padded)),
        m.apply("PADV2", [a, pads, lowest], m.like(a, padded)),
        m.apply("MIRROR_PAD", [a, pads], m.like(a, padded), "MirrorPad"),
        m.apply("RESIZE_NEAREST_NEIGHBOR", [a, m.ints([7, 8])], m.like(a, (1, 7, 8, 7)), "ResizeNearestNeighbor"),
        m.apply("MUL", [a, odd], quarter, "Mul"),
    ]


def reductions(m: Drawn) -> list[Tensor]:
    x, logits = m.random_input(2, 7, 6, 9), m.random_input(2, 300, unit=m.random.choice([0.01, 0.1, 1, 20]))
    return [
        m.pool("MAX", x, (4, 3), (3, 3), 2, SAME),
        m.pool("AVERAGE", x, (4, 3), (3, 4), 2, SAME),
        m.pool("AVERAGE", x, (1, 1), (7, 6), 1, VALID),
        m.reduce("MEAN", "mean", x, [1, 2], 0.7, keep=False),
        m.reduce("MEAN", "mean_of_channels", x, [3], 0.7),
        m.reduce("REDUCE_MAX", "", x, [2], 1),
        m.apply("ARG_MAX", [x, m.ints([3])], m.tensor(x.shape[:3], "int32"), "ArgMax", outputType=2),
        m.softmax(x),
        m.softmax(logits),
    ]


def curves(m: Drawn) -> list[Tensor]:
    x = m.input(np.arange(-128, 128).astype(np.int8), m.quantization(0.03))
    edge = m.quantization(0.03)
    floats = m.input(np.arange(-640, 640, 5).astype(np.float32) / 2 * edge[0])

    def curve(kind: str, name: str, gain: float = 1, options: str = "", **fields: Any) -> Tensor:
        return m.apply(kind, [x], m.named(name, x.shape, m.quantization(x.scale, gain)), options, **fields)

    return [
        m.apply("QUANTIZE", [floats], m.named("edge", floats.shape, edge)),
        m.apply("DEQUANTIZE", [x], m.tensor(x.shape, "float32")),
        curve("QUANTIZE", "finer", 0.4),
        curve("QUANTIZE", "coarser", 3),
        m.apply("RELU", [x], m.like(x, x.shape)),
        curve("RELU6", "rescaled_relu6", 0.7),
        curve("LEAKY_RELU", "leaky", 1, "LeakyRelu", alpha=0.2),
        m.apply("LOGISTIC", [x], m.tensor(x.shape, "int8", 1 / 256, -128)),
        m.apply("TANH", [x], m.tensor(x.shape, "int8", 1 / 128, 0)),
        curve("HARD_SWISH", "hard_swish", 0.7),
        curve("ABS", "abs"),
        curve("EXP", "exp", 4),
    ]


def record(network: Callable[[Drawn], list[Tensor]], draws: int) -> None:
    tensors = {}
    for draw in range(draws):
        model = Drawn(draw)
        model.run(network(model))
        tensors.update({f"{draw}/{name}": np.array(values, order="C") for name, values in model.saved.items()})
    save_file(tensors, Path(__file__).resolve().parent / "fixtures" / f"{network.__name__}.safetensors")


if __name__ == "__main__":
    if not tf.__version__.startswith("2.19."):
        sys.exit(f"This needs TensorFlow 2.19, not {tf.__version__}.")
    for each in (convolutions, arithmetic, reductions, curves):
        record(each, int(sys.argv[1]) if len(sys.argv) > 1 else 4)
