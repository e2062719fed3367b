"""Records small graphs of each operator, in the opsets where its meaning changed. From ONNX Runtime 1.32."""

import numpy as np
import onnx
from graphs import Graph
from onnx import TensorProto, helper, parser
from records import FIXTURES, save

CASES = []
END = 2**63 - 1


def case(*opsets):
    return lambda write: CASES.extend((write, opset) for opset in opsets)


def listed(g, since, op, x, **lists):
    """Lists that were attributes until an opset, and are inputs from then on."""
    return getattr(g, op)(x, *lists.values()) if g.opset >= since else getattr(g, op)(x, **lists)


@case(24)
def functions_of_one_element(g):
    x = g.input(2, 5)
    plain = (
        "Abs Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu HardSigmoid HardSwish LeakyRelu Mish Neg Reciprocal Relu Round"
    )
    plain += " Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Swish Tan Tanh ThresholdedRelu"
    told = "Celu Elu HardSigmoid LeakyRelu Selu Swish ThresholdedRelu"
    results = [getattr(g, op)(x) for op in plain.split()] + [getattr(g, op)(x, alpha=0.3) for op in told.split()]
    others = [g.Log(g.Abs(x)), g.Sqrt(g.Abs(x)), g.Pow(x, 3.0), g.Pow(2.0, x), g.Shrink(x, bias=0.2, lambd=1.0)]
    return [g.Concat(*results, *others, g.Gelu(x, approximate="tanh"), axis=0)]


@case(13)
def near_misses(g):
    """Each is almost an activation, and would be wrong as one."""
    x = g.input(1, 12)
    return [
        g.Log(g.Add(g.Relu(x), 1e-20)),
        g.Mul(x, g.Sigmoid(g.Mul(x, 1.702))),
        g.Mul(x, g.HardSigmoid(x)),
        g.Mul(g.Mul(x, 5.0), g.Sigmoid(x)),
        g.Min(g.Relu(g.Mul(x, 9.0)), 6.5),
    ]


@case(9, 11, 13)
def changed_meanings(g):
    x = g.input(2, 3, 1, 4)
    clips = (
        [g.Clip(x, min=-0.5), g.Clip(x, min=-1.0, max=0.5)]
        if g.opset < 11
        else [g.Clip(x, "", 1.0), g.Clip(x, 1.0, -1.0)]
    )
    pads = [0, 1, 0, 2, 0, 0, 1, -1]
    halves = g.Split(x, [1, 3], axis=3, outputs=2) if g.opset >= 13 else g.Split(x, split=[1, 3], axis=3, outputs=2)
    return [
        *clips,
        *halves,
        g.Softmax(x),
        g.Softmax(x, axis=2),
        g.LogSoftmax(x, axis=1),
        g.Pad(x, pads=pads, value=1.5) if g.opset < 11 else g.Pad(x, pads, 1.5),
        listed(g, 10, "Slice", x, starts=[1, -3], ends=[END, -1], axes=[1, 3]),
        listed(g, 13, "Squeeze", x, axes=[2]),
        listed(g, 13, "Unsqueeze", x, axes=[4, 0]),
        listed(g, 13, "ReduceSum", x, axes=[3, 1]),
        g.Squeeze(x),
        g.Dropout(g.Identity(x)),
    ]


@case(13, 18)
def reductions(g):
    x = g.input(2, 3, 4)
    ops = ("L1", "L2", "LogSumExp", "Max", "Mean", "Min", "Prod", "SumSquare")
    level = g.Round(x)
    return [
        g.Concat(*(listed(g, 18, f"Reduce{op}", x, axes=[-1, 0]) for op in ops), axis=0),
        g.ReduceLogSum(g.Abs(x), keepdims=0),
        g.ReduceSum(x, noop_with_empty_axes=1),
        g.ArgMax(level, axis=1, keepdims=0),
        g.ArgMin(level, axis=-1, select_last_index=1),
        g.GlobalAveragePool(x),
        g.GlobalMaxPool(x),
        g.GlobalLpPool(x, p=3),
    ]


@case(11)
def convolutions(g):
    x = g.input(1, 4, 5, 6)
    kernel, back = g.constant(g.values(2, 4, 2, 3)), g.constant(g.values(4, 1, 3, 2))
    return [
        *(g.Conv(x, kernel, strides=[2, 2], auto_pad=mode) for mode in ("SAME_UPPER", "SAME_LOWER", "VALID")),
        g.Conv(x, g.values(4, 2, 2, 2), g.values(4), group=2, dilations=[2, 1], pads=[1, 0, 0, 2], strides=[2, 3]),
        g.Add(g.Conv(x, g.values(8, 1, 3, 3), group=4, strides=[2, 2]), g.values(8, 1, 1)),
        g.Conv(g.Pad(x, [0, 0, 1, 0, 0, 0, 0, 1], 1.0), kernel, strides=[3, 3]),
        *(g.ConvTranspose(x, back, strides=[2, 1], auto_pad=mode) for mode in ("SAME_UPPER", "SAME_LOWER")),
        *(g.ConvTranspose(x, back, strides=[2, 1], output_shape=shape) for shape in ([10, 6], [12, 7])),
        g.ConvTranspose(x, back, strides=[2, 1], pads=[1, 0, 2, 1], output_padding=[1, 0], group=2, dilations=[1, 2]),
    ]


@case(19)
def pools(g):
    x = g.input(1, 1, 6, 7)
    window = {"kernel_shape": [3, 2], "strides": [2, 2]}
    ways = [{"auto_pad": "SAME_UPPER"}, {"auto_pad": "SAME_LOWER"}, {"ceil_mode": 1, "pads": [1, 1, 1, 1]}]
    return [
        *(g.MaxPool(x, **window, **way) for way in ways),
        *(g.AveragePool(x, **window, **way, count_include_pad=counts) for way in ways for counts in (0, 1)),
        g.MaxPool(x, kernel_shape=[2, 2], dilations=[2, 3], outputs=2)[0],
        g.MaxPool(g.Pad(x, [0, 0, 1, 0, 0, 0, 1, 1], -np.inf), **window),
        g.AveragePool(g.Pad(x, [0, 0, 1, 0, 0, 0, 1, 1]), **window),
        g.AveragePool(g.Pad(x, [0, 0, 1, 0, 0, 0, 1, 1]), **window, pads=[1, 1, 0, 0]),
        g.LpPool(x, **window, p=3),
    ]


@case(9, 10)
def old_resizes(g):
    x = g.input(1, 1, 4, 5)
    op, scales = (g.Upsample, [1.0, 1.0, 2.0, 1.5]) if g.opset == 9 else (g.Resize, [1.0, 1.0, 0.6, 1.5])
    return [op(x, scales), op(x, scales, mode="linear")]


@case(19)
def resizes(g):
    x = g.input(1, 2, 3, 10)
    modes = ("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel", "half_pixel_symmetric")
    roundings = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    return [
        *(g.Resize(x, "", [1.0, 1.0, 1.5, 0.7], mode="linear", coordinate_transformation_mode=m) for m in modes),
        *(g.Resize(x, "", "", [1, 2, 4, 5], nearest_mode=rounding) for rounding in roundings),
        g.Resize(x, "", [1.0, 2.0, 2.0, 1.0], mode="linear"),
        g.Resize(g.input(1, 1, 4, 6), "", "", [1, 1, 14, 21]),  # On ties that float arithmetic misses.
        g.Resize(x, "", [0.5], axes=[3]),
        g.Resize(x, "", "", [6, 30], axes=[2, 3], keep_aspect_ratio_policy="not_larger"),
        g.Resize(g.input(2, 3), "", [2.0, 2.0], mode="linear"),
    ]


@case(21, 23)
def normalisations(g):
    x = g.input(2, 4, 2, 3)
    gain, bias = g.constant(g.values(4)), g.constant(g.values(4))
    if g.opset == 23:
        return [g.RMSNormalization(x, g.values(3), epsilon=0.1)]
    return [
        g.BatchNormalization(x, gain, bias, g.values(4), g.values(4, low=0.5), epsilon=0.1),
        g.BatchNormalization(x, gain, bias, g.ReduceMean(x, [0, 2, 3], keepdims=0), g.values(4, low=0.5)),
        g.InstanceNormalization(x, gain, bias, epsilon=0.1),
        g.GroupNormalization(x, gain, bias, num_groups=2),
        *g.LayerNormalization(x, g.values(2, 3), g.values(3), axis=2, outputs=3),
        g.MeanVarianceNormalization(x),
        *(g.LpNormalization(x, p=p, axis=1) for p in (1, 2)),
        g.LRN(x, size=3, alpha=0.5, beta=0.6, bias=2.0),
    ]


@case(13)
def matrices(g):
    a, b, stack = g.input(2, 3), g.input(3, 2), g.input(2, 1, 2, 3)
    return [
        g.Gemm(a, g.values(4, 3), g.values(1, 4), transB=1, alpha=0.5, beta=2.0),
        g.Gemm(b, g.values(3, 4), g.values(2, 1), transA=1),
        g.Gemm(a, b, 1.5),
        g.Add(g.values(4), g.MatMul(stack, g.values(3, 4))),
        g.MatMul(g.values(4, 2), stack),
        g.MatMul(stack, g.values(3)),
        g.MatMul(stack, g.values(3, 3, 2)),
    ]


@case(16)
def arithmetic(g):
    x, row, column = g.input(1, 2, 3, 4), g.input(4), g.input(2, 3, 1)
    above, below = g.Greater(x, row), g.LessOrEqual(x, column)
    truths = [g.And(above, below), g.Or(above, below), g.Xor(above, below), g.Not(g.Less(x, 0.0))]
    truths += [g.Equal(g.Round(x), 1.0), g.GreaterOrEqual(g.Round(x), 1.0)]
    return [
        *(getattr(g, op)(row, column) for op in ("Add", "Sub", "Mul", "Div")),
        *(getattr(g, op)(x, row, g.values(3, 1)) for op in ("Sum", "Mean", "Max", "Min")),
        g.Div(g.Sub(x, g.values(2, 1, 1)), g.values(1, 2, 1, 1, low=0.5)),
        g.Sub(g.values(5, 1, 1, 1, 1), x),
        g.PRelu(x, g.values(3, 1)),
        g.PRelu(x, row),
        g.Where(above, x, column),
        g.Cast(g.Concat(*truths, axis=0), to=TensorProto.FLOAT),
    ]


@case(19)
def movements(g):
    x = g.input(1, 4, 2, 4)
    parts = g.SplitToSequence(x, axis=1, keepdims=0)
    pair = g.SequenceInsert(g.SequenceConstruct(g.SequenceAt(parts, -1)), g.SequenceAt(parts, 1), 0)
    return [
        *(g.DepthToSpace(x, blocksize=2, mode=mode) for mode in ("DCR", "CRD")),
        g.SpaceToDepth(x, blocksize=2),
        *(g.Flatten(x, axis=axis) for axis in (0, -1)),
        g.Reshape(g.Transpose(x), [0, -1, 2]),
        g.Expand(g.Slice(x, [0], [1], [2]), [2, 1, 3, 1]),
        g.Tile(x, [2, 1, 1, 2]),
        g.Slice(x, [END, 9], [-END, 0], [1, -1], [-2, -1]),
        g.Gather(x, [[3, 0], [-2, -2]], axis=3),
        *g.Split(g.input(5), num_outputs=2, outputs=2),
        *(g.Pad(x, [1, 2, 0, 1], "", [1, -1], mode=mode) for mode in ("reflect", "edge", "wrap")),
        g.CenterCropPad(x, [1, 7], axes=[1, 3]),
        g.ConcatFromSequence(pair, axis=-1, new_axis=1),
        g.Trilu(x, 1),
    ]


@case(21)
def types(g):
    pixels, doubles = g.input(1, 2, 2, 3, dtype=np.uint8), g.input(3, dtype=np.float64)
    x = g.Div(g.Cast(g.Transpose(pixels, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT), 255.0)
    halves = g.Cast(g.values(2, 3, 1, 1).astype(np.float16), to=TensorProto.FLOAT)
    scales = g.constant(g.values(2, low=0.5) / 50)
    quantised = g.QuantizeLinear(g.values(2, 3, 1, 1), scales, np.array([3, -3], np.int8), axis=0)
    # Listed, not raw.
    for name, kind, values in [
        ("f16", TensorProto.FLOAT16, [1.5, -6e-8, 65504]),
        ("bf16", TensorProto.BFLOAT16, [1.5, -3, 0.25]),
        ("i8", TensorProto.INT8, [-128, 5, 127]),
        ("u32", TensorProto.UINT32, [4 * 10**9, 1, 2]),
    ]:
        g.initializers.append(helper.make_tensor(name, kind, [3], values))
    g.initializers.append(helper.make_tensor("i4", TensorProto.INT4, [3], [-8, 7, -1]))
    return [
        g.Conv(x, halves),
        g.Xor(g.input(3, dtype=np.bool_), g.Greater(doubles, np.float64(0).reshape(1))),
        g.Conv(x, g.DequantizeLinear(quantised, scales, np.array([3, -3], np.int8), axis=0)),
        g.DequantizeLinear(pixels, 0.5, np.uint8(7)),
        g.Cast(g.Mul(x, -100.0), to=TensorProto.INT32),
        g.Mul(doubles, g.CastLike(g.DequantizeLinear("i4", 0.5), doubles)),
        *(g.Mul(doubles, g.Cast(name, to=TensorProto.DOUBLE)) for name in ("f16", "bf16", "i8", "u32")),
    ]


@case(18)
def folding(g):
    x = g.input(2, 3, 4)
    width = g.Gather(g.Shape(x), -1)
    rows = g.Div(g.Size(x), g.Add(g.Mod(g.Neg(width), 3), width))
    target = g.Concat(g.Unsqueeze(rows, [0]), g.Constant(value_ints=[-1]), axis=0)
    ramp = g.Cast(g.Range(1, g.Mul(width, 2), 2), to=TensorProto.FLOAT)
    zeros = g.ConstantOfShape(g.Shape(x, start=1))
    mask = g.ScatterND(zeros, [[2], [0]], g.values(2, 4))
    weights = g.constant(g.values(5, 4))
    return [
        g.Reshape(x, target),
        g.Add(x, g.Where(g.Equal(mask, 0.0), ramp, g.Sin(mask))),
        g.MatMul(x, g.Transpose(g.Div(weights, g.ReduceL2(weights, [1])))),
        g.Shape(x, end=-1),
    ]


@case(18)
def functions_and_branches(g):
    header = '<domain: "own", opset_import: ["" : 18, "own" : 1]>'
    g.functions += [
        parser.parse_function(
            header + "Leak <slope: float = 0.5> (x) => (y) { y = LeakyRelu <alpha: float = @slope> (x) }"
        ),
        parser.parse_function(
            header + "Twice <a> (x) => (y, z) { y = own.Leak <slope: float = @a> (x)  z = own.Leak (y) }"
        ),
    ]
    x = g.input(1, 6)
    branches = {
        name: parser.parse_graph(f"{name} () => (float[1, 6] y) {{ t = {op} ({x})  y = Neg (t) }}")
        for name, op in [("then_branch", "Tanh"), ("else_branch", "Abs")]
    }
    chosen = [g.If(g.Equal(g.Size(x), size), **branches) for size in (6, 7)]
    return [*g.Twice(x, a=0.1, domain="own", outputs=2), *chosen]


@case(13)
def external(g):
    return [g.Gemm(g.input(1, 4), g.values(4, 3), g.values(3))]


def main():
    for write, opset in CASES:
        g = Graph(opset)
        model = g.model(write(g))
        outputs = g.answer(model)
        stem = FIXTURES / f"opset{opset}_{write.__name__}"
        if write is external:
            stem.with_suffix(".data").unlink(missing_ok=True)
            onnx.save(model, f"{stem}.onnx", save_as_external_data=True, location=f"{stem.name}.data", size_threshold=0)
        save(stem, model.SerializeToString(), list(g.inputs.values()), outputs)


if __name__ == "__main__":
    main()
