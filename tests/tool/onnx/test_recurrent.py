"""--state, and the recurrent nodes that are refused. test_models.py has the values of those that are not."""

import json
import math
import struct
import unittest
from pathlib import Path

from harness import Array, ToolTest, write_record
from wire import FLOAT, INT32, model, node, tensor

STREAMING = Path(__file__).parent / "fixtures/state/streaming.onnx"
STATES = ["--state", "x1=next_history", "--state", "x2=next_memory", "--state", "x3=next_count"]
PAIR = (FLOAT, (1, 2))


def floats(name, shape, value=0.5):
    return tensor(name, shape, struct.pack("<f", value) * math.prod(shape))


class State(ToolTest):
    def assert_steps(self, nodes, states, options, inputs, outputs):
        """Each step gives x one number twice."""
        path = self.write("model.onnx", model(nodes, shape=(1, 2), others=dict.fromkeys(states.split(), PAIR)))
        x, y = (Array.of((len(each), 2), [value for value in each for _ in range(2)]) for each in (inputs, outputs))
        write_record(path, [x], [y], len(inputs))
        self.interpret([*options.split(), path], tolerance=0)
        return path

    def test_it_gives_what_feeding_the_outputs_back_gives(self):
        self.interpret([*STATES, STREAMING], tolerance=1e-5)
        summary = json.loads(self.tool("check", STREAMING, *STATES, "--json").stdout)
        self.assertEqual([layer["name"] for layer in summary["layers"] if layer["sort"] == "state"], ["x1", "x2", "x3"])

    def test_a_state_that_only_another_state_reads_is_kept(self):
        nodes = [node("Neg", "b", "y"), node("Identity", "a", "next_b"), node("Abs", "x", "next_a")]
        self.assert_steps(nodes, "a b", "--state a=next_a --state b=next_b", [1, -2, 3, 4], [0, 0, -1, -2])

    def test_states_swap_their_old_values(self):
        nodes = [node("Add", "b x", "y")]
        self.assert_steps(nodes, "a b", "--state a=y --state b=a --outputs y", [1, 2, 4, 8, 16], [1, 2, 5, 10, 21])

    def test_a_state_that_no_output_needs_is_left_out(self):
        nodes = [node("Neg", "x", "y"), node("Mystery", "a x", "next")]
        path = self.assert_steps(nodes, "a", "--state a=next", [1, 2], [-1, -2])
        self.assertNotIn("state", (self.imported(path, "--state", "a=next") / "network.hpp").read_text())

    def test_refusals(self):
        nodes = [node("Add", "a x", "y"), node("Concat", "a x", "longer", axis=1), node("Cast", "y", "whole", to=INT32)]
        path = self.write("model.onnx", model(nodes, shape=(1, 2), others={"a": PAIR}))
        for options, says in {
            "a": '--state "a": write it as INPUT=OUTPUT',
            "y=a": 'there is no such input. They are "x", "a"',
            "a=long": 'it names "long", and the model has no such tensor. The nearest names are "longer"',
            "a=a": "the state would never change",
            "a=y": 'leaves the model no output. To have this one as an output too, add --outputs "y"',
            "a=y --state a=whole": "paired twice",
            "a=y --state x=y --outputs y": "leaves the model no input",
            "a=longer": 'the state "a" is float32 1x2, and its next value, "longer", is float32 1x4',
            "a=whole": 'its next value, "whole", is int32 1x2',
        }.items():
            with self.subTest(options):
                self.tool("check", path, "--state", *options.split(), code=2, says=says)

    def test_a_state_of_open_size_asks_for_its_shape(self):
        nodes = [node("Add", "a x", "y")]
        path = self.write("model.onnx", model(nodes, shape=(1, 1, 2), others={"a": (FLOAT, (1, "batch", 2))}))
        self.tool("check", path, "--state", "a=y", "--outputs", "y", code=2, says="--input-shape a=1x1x2")
        self.tool("check", path, "--state", "a=y", "--outputs", "y", "--input-shape", "a=1x1x2")


class Refusals(ToolTest):
    def lstm(self, says, inputs="x w r", extra=(), code=2, shape=(3, 1, 2), directions=1, **attributes):
        weights = [floats("w", [directions, 4, 2]), floats("r", [directions, 4, 1]), *extra]
        nodes = [node("LSTM", inputs, "y", **attributes)]
        self.tool("check", self.write("model.onnx", model(nodes, weights, shape)), code=code, says=says)

    def test_options_that_the_library_lacks(self):
        self.lstm("lstm", code=0)
        self.lstm("it has a clip", clip=1.0)
        self.lstm("gates are coupled", input_forget=1)
        self.lstm("it has peepholes", "x w r _ _ _ _ p", [floats("p", [1, 3])])
        self.lstm("sequence_lens must be 3", "x w r _ n", [tensor("n", [1], struct.pack("<i", 2), INT32)])
        self.lstm("sequence_lens must not depend on the values", "x w r _ x")
        self.lstm("its W must not depend on the values", "x x r")

    def test_activations(self):
        usual = ["Sigmoid", "Tanh", "Tanh"]
        self.lstm('the activation "Softsign"', activations=["Sigmoid", "Softsign", "Softsign"])
        self.lstm('"HardSigmoid"', activations=["HardSigmoid", "Tanh", "Tanh"], activation_alpha=[0.25])
        self.lstm('"Affine"', activations=["Affine", "Tanh", "Tanh"], activation_alpha=[1.0], activation_beta=[1.0])
        self.lstm("its cell state have different", activations=["Sigmoid", "Tanh", "Relu"])
        self.lstm("lists 2 activations, and needs 3", activations=usual[:2])
        both = {"direction": "bidirectional", "directions": 2}
        self.lstm("two directions have different", activations=[*usual, "Relu", "Tanh", "Tanh"], **both)

    def test_shapes(self):
        self.lstm("its W is 1x4x2, and must be 2x4x2", direction="bidirectional")
        self.lstm("its W is 1x4x2, and must be 1x8x2", hidden_size=2)
        self.lstm("its B is 1x4, and must be 1x8", "x w r b", [floats("b", [1, 4])])
        self.lstm("its initial_h is 3x1x2, and must be 1x1x1", "x w r _ _ x", code=1)
        self.lstm("it needs three axes", shape=(3, 2), code=1)
        self.lstm("must be those that it was trained with", shape=(3, 1, 5), code=1)


if __name__ == "__main__":
    unittest.main()
