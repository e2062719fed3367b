"""Models that an importer gets wrong if it guesses at patterns or computes logic with floats."""

import math
import shutil
import struct
import unittest
from pathlib import Path

from harness import Array, ToolTest, read_npy, write_safetensors
from onnx.wire import FLOAT, INT64, model, node, tensor

MODELS = sorted((Path(__file__).parent / "wrong_values").glob("*/model.*"))


class ExactValues(ToolTest):
    def setUp(self):
        super().setUp()
        self.models = [self.folder / (path.parent.name + path.suffix) for path in MODELS]
        for path, copy in zip(MODELS, self.models, strict=True):
            shutil.copy(path, copy)
            record = {"input0": path.with_name("input.npy"), "output0": path.with_name("expected.npy")}
            write_safetensors(copy.with_suffix(".safetensors"), {key: read_npy(path) for key, path in record.items()})

    def test_each_gives_what_its_framework_gave(self):
        self.assertEqual(len(self.models), 12)
        self.interpret(self.models, tolerance=1e-6)

    def test_each_declaration_compiles(self):
        self.check_syntax([self.imported(path, "--name", path.stem) for path in self.models])


class NearMisses(ToolTest):
    """Each looks like something simpler, which would give other values."""

    def assert_gives(self, nodes, numbers, x, y):
        constants = [tensor(name, [], struct.pack("<f", number)) for name, number in numbers.items()]
        record = {"input0": Array.of((1, 2), x), "output0": Array.of((1, 2), y)}
        write_safetensors(self.folder / "model.safetensors", record)
        self.interpret([self.write("model.onnx", model(nodes, constants, (1, 2)))], tolerance=1e-6)

    def test_a_float_by_way_of_int64(self):
        nodes = [node("Cast", "x", "a", to=INT64), node("Cast", "a", "y", to=FLOAT)]
        for x, y in (([2.0**33, -(2.0**40)], [2.0**33, -(2.0**40)]), ([2.75, -2.75], [2, -2]), ([0.5, -1], [0, -1])):
            self.assert_gives(nodes, {}, x, y)

    def test_a_hard_sigmoid_far_from_zero(self):
        nodes = [node("Add", "x n", "a"), node("Clip", "a zero six", "b"), node("Div", "b six", "y")]
        self.assert_gives(nodes, {"n": -1e6, "zero": 0, "six": 6}, [1e6 + 1, 1e6 + 4], [1 / 6, 4 / 6])

    def test_a_softplus_whose_guard_gives_something_else(self):
        nodes = [node("Greater", "x limit", "big"), node("Softplus", "x", "a"), node("Div", "a zero", "b")]
        nodes.append(node("Where", "big seven b", "y"))
        self.assert_gives(nodes, {"limit": 20, "zero": 0, "seven": 7}, [30, 1], [7, math.inf])

    def test_a_bias_with_more_axes_than_what_is_scaled(self):
        constants = [tensor("two", [], struct.pack("<f", 2)), tensor("bias", [2, 1, 1], struct.pack("<2f", 10, 20))]
        record = {"input0": Array.of((1, 2), [1, 2]), "output0": Array.of((2, 1, 2), [12, 14, 22, 24])}
        write_safetensors(self.folder / "model.safetensors", record)
        nodes = [node("Mul", "x two", "a"), node("Add", "a bias", "y")]
        self.interpret([self.write("model.onnx", model(nodes, constants, (1, 2)))])

    def test_an_elu_whose_coefficient_would_overflow(self):
        nodes = [node("Greater", "x zero", "above"), node("Mul", "x small", "a"), node("Elu", "x", "e")]
        nodes += [node("Mul", "e large", "b"), node("Where", "above a b", "y")]
        self.assert_gives(nodes, {"zero": 0, "small": 1e-30, "large": 1e10}, [1e30, -100], [1, -1e10])


if __name__ == "__main__":
    unittest.main()
