"""Loops must give the values that record.py recorded. Those around a recurrent cell must become one layer."""

import re
import struct
import sys
import unittest
from pathlib import Path

from harness import ToolTest, read_safetensors

sys.path.append(str(Path(__file__).parents[1] / "onnx"))
from wire import BOOL, INT64, field, model, node, tensor

FIXTURES = Path(__file__).parent / "fixtures"

# The layers of each model, in either format.
LAYERS = {
    "lstm": "lstm",
    "lstm_with_state": "lstm",
    "lstm_options": "lstm",
    "lstm_square": "lstm",
    "gru_options": "gru",
    "gru": "gru",
    "gru_with_state": "gru",
    "gru_backwards": "gru slice",
    "gru_both_ways": "gru gru concat",
    "stack": "rnn gru dense",
    "long": "rnn",
    "stateful": "state state state lstm gru update_state update_state update_state",
    "scan_cell": "rnn slice",
    "shapes_only": "rnn mul",
    "torch_cell": "lstm",
}
PHRASES = {
    "gru": ['cs::gru("memory", x, cs::KerasGates{}, {.units = 4, .last_only = true})', "Nwc<1, 5, 3>"],
    "gru_backwards": ["cs::KerasResetBefore{}", "Direction::backward"],
    "lstm_options": [".bias = false", "CellActivation::relu", "CellActivation::hard_sigmoid_sixth"],
}


def loop(trips, body, inputs="i c a", outputs="d b"):
    """A model whose loop carries x. `a` comes into a trip, and `b` leaves it."""
    ports = field(11, [field(1, name) for name in inputs.split()]) + field(12, [field(1, x) for x in outputs.split()])
    constants = [tensor("trips", [], struct.pack("<q", trips), INT64), tensor("yes", [], b"\1", BOOL)]
    return model([node("Loop", "trips yes x", "y", "round", body=field(1, body) + ports)], constants, shape=[1])


GOES_ON = node("Identity", "c", "d")


class Quick(ToolTest):
    def check(self, content, *says, code=2):
        return self.tool("check", self.write("model.onnx", content), code=code, says=says)

    def test_values(self):
        models = [
            path for path in sorted(FIXTURES.iterdir()) if path.suffix != ".safetensors" and "refused" not in path.name
        ]
        self.assertGreater(len(models), 25)
        self.interpret(models, 1e-5)

    def test_a_cell_becomes_one_layer(self):
        for name, layers in LAYERS.items():
            models = [*FIXTURES.glob(f"onnx_{name}.onnx"), *FIXTURES.glob(f"tflite_{name}.tflite")]
            self.assertTrue(models, name)
            for path in models:
                with self.subTest(path.name):
                    text = (self.imported(path) / "network.hpp").read_text()
                    called = re.findall(r"cs::(?!axis|outputs|named_|load_weights)([a-z0-9_]+)\(", text)
                    self.assertCountEqual(called, layers.split())
                    for phrase in PHRASES.get(name, []):
                        self.assertIn(phrase, text)

    def test_unrolled_trips_share_their_weights(self):
        for name in ("onnx_other_activation.onnx", "tflite_other_activation.tflite", "tflite_halves.tflite"):
            weights, _ = read_safetensors(self.imported(FIXTURES / name) / "weights.safetensors")
            kernels = sorted(
                len(x.values) for key, x in weights.items() if key.endswith("weight") and len(x.values) > 12
            )
            self.assertEqual(kernels, [3 * 12, 4 * 12], name)

    def test_the_limit_of_unrolling(self):
        self.check(loop(1024, [GOES_ON, node("Sin", "a", "b")]), code=0)
        for trips in (1025, 1 << 62):
            self.check(loop(trips, [GOES_ON, node("Sin", "a", "b")]), '"round" (Loop)', "more than 1024 trips")

    def test_an_open_end_is_refused(self):
        says = "how often it runs depends on the values of the model's input"
        self.tool("check", FIXTURES / "tflite_refused_open_end.tflite", code=2, says=["(WHILE)", says])
        self.check(loop(3, [node("IsNaN", "a", "d"), node("Sin", "a", "b")]), says)

    def test_quantised_values_are_refused(self):
        self.tool("check", FIXTURES / "tflite_refused_int8.tflite", code=2, says="(WHILE): it carries quantised values")

    def test_a_node_of_the_body_is_listed_once(self):
        self.check(loop(5, [GOES_ON, node("Det", "a", "b", "odd")]), "1 node is", '"odd" (Det) in the loop "round"')

    def test_a_shape_fault_in_a_later_trip(self):
        body = [GOES_ON, node("Concat", "a x", "longer", axis=0), node("Add", "longer a", "b", "sum")]
        self.check(loop(1, body), code=0)
        self.check(loop(2, body), "sum", code=1)

    def test_a_body_that_does_not_fit(self):
        self.check(loop(2, [node("Sin", "a", "b")], "i a", "b"), "does not take and give the values that it carries")
        self.check(loop(2, [node("Sin", "a", "b")], outputs="b b"), '"round" (Loop)', "bool")


class Program(ToolTest):
    def test_a_layer_and_an_unrolled_loop(self):
        for name in ("tflite_lstm_with_state.tflite", "onnx_masked.onnx"):
            self.assert_program_matches(FIXTURES / name)


if __name__ == "__main__":
    unittest.main()
