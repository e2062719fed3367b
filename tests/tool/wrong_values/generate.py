"""Writes the folders beside this file. Expected values are ONNX Runtime's and LiteRT's."""

from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

INF, NAN = np.inf, np.nan
TYPES = {"float32": "float", "int32": "int32", "int64": "int64"}


def save(folder: Path, x: np.ndarray, y: np.ndarray) -> None:
    np.save(folder / "input.npy", x)
    np.save(folder / "expected.npy", y)


def onnx_case(folder: Path, x: np.ndarray, constants: str, body: str) -> None:
    """`body` is ONNX's text syntax, and takes x to a float y of the same shape."""
    shape = ",".join(map(str, x.shape))
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> g ({TYPES[x.dtype.name]}[{shape}] x) => (float[{shape}] y)'
        f" {f'<{constants}>' if constants else ''} {{ {body} }}"
    )
    folder.mkdir(exist_ok=True)
    onnx.save(model, folder / "model.onnx")
    save(folder, x, onnxruntime.InferenceSession(folder / "model.onnx").run(None, {"x": x})[0])


def tflite_case(folder: Path, x: np.ndarray, function) -> None:
    import tensorflow as tf
    from ai_edge_litert.interpreter import Interpreter

    traced = tf.function(lambda x: function(tf, x)).get_concrete_function(tf.TensorSpec(x.shape, x.dtype))
    folder.mkdir(exist_ok=True)
    (folder / "model.tflite").write_bytes(tf.lite.TFLiteConverter.from_concrete_functions([traced]).convert())
    lite = Interpreter(str(folder / "model.tflite"))
    lite.allocate_tensors()
    lite.set_tensor(lite.get_input_details()[0]["index"], x)
    lite.invoke()
    save(folder, x, lite.get_tensor(lite.get_output_details()[0]["index"]))


def row(*values: float, dtype: str = "f4") -> np.ndarray:
    return np.array([values], dtype)


if __name__ == "__main__":
    here = Path(__file__).parent
    onnx_case(
        here / "where_replaces_nan", row(1, NAN, -2), "float zero = {0}", "same = Equal(x, x) y = Where(same, x, zero)"
    )
    onnx_case(
        here / "where_replaces_no_data",
        row(1, -9999, 7),
        "float zero = {0}, float none = {-9999}",
        "missing = Equal(x, none) y = Where(missing, zero, x)",
    )
    onnx_case(
        here / "where_guards_overflow",
        row(1, 30, 100),
        "float one = {1}, float cut = {5}",
        "big = Greater(x, cut) e = Exp(x) s = Add(e, one) l = Log(s) y = Where(big, x, l)",
    )
    onnx_case(here / "trilu_hides_infinity", np.array([[1, 0], [2, 3]], "f4"), "", "l = Log(x) y = Trilu<upper = 0>(l)")
    onnx_case(
        here / "greater_with_nan", row(NAN, 1, -1), "float zero = {0}", "g = Greater(x, zero) y = Cast<to = 1>(g)"
    )
    onnx_case(here / "equal_infinities", row(INF, 1, -INF), "", "a = Abs(x) e = Equal(x, a) y = Cast<to = 1>(e)")
    onnx_case(
        here / "equal_large_integers",
        row(16777216, 16777217, dtype="i4"),
        "int32 k = {16777217}",
        "e = Equal(x, k) y = Cast<to = 1>(e)",
    )
    onnx_case(
        here / "almost_an_activation",
        row(-1, 9, 10, 11),
        "float ten = {10}, float width = {0.01}, float gain = {100}",
        "r = Relu(x) d = Sub(x, ten) a = Abs(d) w = Sub(width, a) b = Relu(w) s = Mul(b, gain) y = Add(r, s)",
    )
    onnx_case(
        here / "large_integer_constants",
        row(0, 1),
        "int64 a = {9007199254740993}, int64 b = {9007199254740992}",
        "d = Sub(a, b) f = Cast<to = 1>(d) y = Add(x, f)",
    )
    onnx_case(here / "cosh_near_its_limit", row(1, 89), "", "y = Cosh(x)")
    onnx_case(
        here / "mask_of_minus_infinity",
        row(1, 2, 3),
        "float[1,3] mask = {0, 0, -inf}",
        "m = Add(x, mask) y = Softmax(m)",
    )
    tflite_case(here / "floor_div_by_a_tenth", row(1, 2, 0.35), lambda tf, x: x // 0.1)
