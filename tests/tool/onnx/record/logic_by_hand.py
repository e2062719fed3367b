"""Records logic, integers and branches on the values that tell exact from nearly exact. From ONNX Runtime 1.32."""

import numpy as np
from graphs import record
from onnx import TensorProto, parser

INF, NAN = np.inf, np.nan


def given(g, values, dtype):
    name = f"x{len(g.inputs)}"
    g.inputs[name] = np.array(values, dtype)
    return name


def logic(g):
    x = given(g, [[NAN, INF, -INF, 0, -0.0, 1e-30, -9999, 7]], np.float32)
    y = given(g, [[INF], [NAN], [7]], np.float32)
    flags = given(g, [[1, 0, 1, 1, 0, 0, 1, 0]], bool)
    tests = [getattr(g, op)(x, y) for op in ("Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual")]
    return [
        *tests,
        *(getattr(g, op)(tests[2], flags) for op in ("And", "Or", "Xor", "Equal")),
        g.Not(g.IsNaN(x)),
        *(g.IsInf(x, detect_negative=below, detect_positive=above) for below, above in [(1, 1), (1, 0), (0, 1)]),
        g.Cast(x, to=TensorProto.BOOL),
        g.Where(flags, x, y),
        g.Where(flags, -INF, NAN),
        g.Where(flags, 3, -4),
        g.Where(flags, x, np.full((3, 8), NAN, np.float32)),
        g.Where([[True], [False], [True]], x, g.values(3, 1)),
        g.Where(g.Greater(x, 0.0), x, 0.0),
        g.Trilu(g.Expand(x, [3, 8]), 2, upper=0),
        g.Add(g.Abs(y), np.float32([[0], [1], [INF]])),
        g.ReduceMax(g.Cast(tests[1], to=TensorProto.UINT8), [1]),
        g.ReduceSum(g.Cast(tests[1], to=TensorProto.INT64), [0, 1]),
        g.ThresholdedRelu(x),
    ]


def integers(g):
    x = given(g, [[16777217, -16777217, 2**31 - 1, -(2**31), 7, -7, 0]], np.int32)
    y = given(g, [[3], [-3], [65537]], np.int32)
    small = given(g, [127, -128, 100, -3, 0], np.int8)
    ops = ("Add", "Sub", "Mul", "Div", "Mod", "Max", "Min", "Equal", "Less")
    return [
        *(getattr(g, op)(x, y) for op in ops),
        *(getattr(g, op)(x, np.int32([16777219] * 7)) for op in ("Add", "Mod")),
        *(getattr(g, op)(x) for op in ("Abs", "Neg", "Sign", "Relu")),
        *(g.Cast(x, to=to) for to in (TensorProto.INT8, TensorProto.UINT8, TensorProto.INT16, TensorProto.BOOL)),
        *(getattr(g, op)(x, axis=1) for op in ("ArgMax", "ArgMin")),
        *(getattr(g, op)(x, [1]) for op in ("ReduceMax", "ReduceMin")),
        *(getattr(g, op)(small, small) for op in ("Add", "Mul")),
        g.Mod(x, y, fmod=1),
        g.Pow(g.Mod(y, np.int32(11)), np.int32(5)),
        g.Clip(x, np.int32(-16777217), g.ReduceMax(y, keepdims=0)),
        g.CumSum(y, 0, reverse=1),
        g.Pad(x, [0, 1, 0, 0], np.int32(16777219)),
    ]


def long_integers(g):
    x, ids = g.input(2, 3, 5), given(g, [[5, -70000, 123456]], np.int64)
    best = g.ArgMax(g.Reshape(x, [2, 15]), axis=1)
    odd = g.Mod(g.Add(2**62, g.Mul(2**53 + 1, 3)), 1000)
    return [
        g.Div(best, 5),
        g.Mod(best, 5),
        g.Add(g.Mul(ids, 1000), odd),
        g.Clip(ids, 0, 2**63 - 1),
        g.Less(ids, 2**40),
        g.Cast(g.Clip(g.Mul(x, 1e6), -1e6, 1e6), to=TensorProto.INT64),
        g.OneHot(best, 15, np.float32([-1, 2])),
    ]


def chosen_at_run_time(g):
    x, low = g.input(1, 6), g.input(1)
    branches = {
        name: parser.parse_graph(f"{name} () => (float[1, 6] y, float[1, 6] z) {{ y = {op} ({x})  z = Neg (y) }}")
        for name, op in [("then_branch", "Log"), ("else_branch", "Abs")]
    }
    chosen = [g.If(given(g, flag, bool), **branches, outputs=2) for flag in ([True], [False])]
    return [*chosen[0], *chosen[1], g.Clip(x, g.Squeeze(low), g.ReduceMean(x, keepdims=0))]


def spelled_out(g):
    """Each is an activation, with its factors in an order of its own."""
    x = g.Mul(g.input(2, 9), 3.0)
    half = g.Add(0.5, g.Mul(0.5, g.Erf(g.Mul(x, 0.5**0.5))))
    inner = g.Mul(g.Mul(x, 0.7978845608), g.Add(1.0, g.Mul(g.Mul(0.044715, x), x)))
    denominator = g.Add(1.0, g.Exp(g.Neg(x)))
    return [
        g.Mul(half, x),
        g.Mul(g.Mul(0.5, x), g.Add(1.0, g.Tanh(inner))),
        g.Div(x, denominator),
        g.Reciprocal(denominator),
        g.Div(g.Mul(x, g.Clip(g.Add(x, 3.0), 0.0, 6.0)), 6.0),
        g.Clip(g.Add(g.Mul(x, 0.2), 0.5), 0.0, 1.0),
        g.Max(g.Mul(x, 0.1), x),
        g.Where(g.Less(x, 0.0), g.Mul(0.3, g.Sub(g.Exp(x), 1.0)), x),
        g.Min(g.Max(x, 0.0), 6.0),
    ]


if __name__ == "__main__":
    record(20, logic, integers, long_integers, chosen_at_run_time, spelled_out)
