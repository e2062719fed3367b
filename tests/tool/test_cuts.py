"""--inputs, --outputs, --set and --state, and what a refusal says about them."""

import json
import re
import shlex
import struct
import unittest
from pathlib import Path

from harness import Array, ToolTest, write_record, write_safetensors
from onnx.wire import BOOL, INT64, graph, model, node, tensor

HERE = Path(__file__).parent
CAFFE = HERE / "caffe/fixtures/classifier.prototxt"
TFLITE = HERE / "tflite/fixtures/residual.tflite"
CHAIN = [node("Neg", "x", "a", "first"), node("Abs", "a", "b"), node("Add", "b x", "c"), node("Neg", "c", "y")]


def choice(then, otherwise):
    """y depends on which branch the input `rate` takes."""
    branches = {"then_branch": graph([then], "t"), "else_branch": graph([otherwise], "e")}
    nodes = [node("Equal", "rate high", "fast"), node("If", "fast", "y", "choice", **branches)]
    high = tensor("high", [], struct.pack("<q", 16000), INT64)
    return model(nodes, [high], (1, 2), others={"rate": (INT64, [])})


class CutTest(ToolTest):
    def layers(self, path, *options):
        summary = json.loads(self.tool("check", path, *options, "--json").stdout)
        return [(layer["name"] or layer["sort"], layer["shape"]) for layer in summary["layers"]]

    def assert_gives(self, content, options, inputs, outputs):
        record = {f"input{i}": Array.of((1, 2), x) for i, x in enumerate(inputs)}
        record |= {f"output{i}": Array.of((1, 2), y) for i, y in enumerate(outputs)}
        write_safetensors(self.folder / "model.safetensors", record)
        self.interpret([*options, self.write("model.onnx", content)])


class Cuts(CutTest):
    def test_values(self):
        chain = model(CHAIN, shape=(1, 2))
        self.assert_gives(chain, ["--outputs", "c,a"], [[1, -2]], [[2, 0], [-1, 2]])
        self.assert_gives(chain, ["--outputs", "first"], [[1, -2]], [[-1, 2]])
        self.assert_gives(chain, ["--inputs", "c"], [[1, -2]], [[-1, 2]])
        self.assert_gives(chain, ["--inputs", "b"], [[10, 20], [1, -2]], [[-11, -18]])
        self.assert_gives(chain, ["--inputs", "a", "--outputs", "b"], [[1, -2]], [[1, 2]])

    def test_several_outputs_keep_their_names(self):
        path = self.write("model.onnx", model(CHAIN, shape=(1, 2)))
        project = self.imported(path, "--outputs", "c,a")
        asserts = 'static_assert(model::Net::input_index<"x"> == 0 && model::Net::output_index<"a"> == 1);'
        self.compile("-fsyntax-only", self.write("use.cpp", f'#include "{project}/network.hpp"\n{asserts}\n'))

    def test_caffe_by_blob_or_by_layer(self):
        self.assertEqual(self.layers(CAFFE, "--outputs", "conv1")[-1], ("relu1", [1, 4, 12, 11]))
        self.assertEqual(self.layers(CAFFE, "--outputs", "bn1")[-1], ("bn1", [1, 4, 12, 11]))
        self.assertEqual(self.layers(CAFFE, "--inputs", "fc"), [("input", [1, 5]), ("prob", [1, 5])])
        part = self.layers(CAFFE, "--inputs", "conv1", "--outputs", "pool1", "--input-shape", "2x4x7x7")
        self.assertEqual(part, [("input", [2, 4, 7, 7]), ("pool1", [2, 4, 3, 3])])

    def test_tflite_in_float_and_in_int8(self):
        for path in (TFLITE, TFLITE.parent / "int8/block_per_channel.tflite"):
            whole = self.layers(path)
            names = [name for name, _ in whole]
            part = self.layers(path, "--inputs", "pool", "--outputs", "classes")
            self.assertEqual(part[0][1], whole[names.index("pool")][1])
            self.assertEqual(part[1:], whole[names.index("pool") + 1 : names.index("classes") + 1])

    def test_the_options_in_a_refusal_import_the_rest(self):
        nodes = [node("Relu", "x", "a"), node("Mystery", "a", "b"), node("Tanh", "b", "y")]
        path = self.write("model.onnx", model(nodes))
        before, after = map(shlex.split, re.findall(r"(--\w+ \S+) imports", self.tool("check", path, code=2).stderr))
        self.assertEqual(self.layers(path, *before)[-1][0], "a")
        self.tool("check", path, *after, code=2, says=['"b" has no shape', "--input-shape"])
        self.assertEqual(self.layers(path, *after, "--input-shape", "3x5")[-1], ("y", [3, 5]))

    def test_a_refusal_names_all_that_the_rest_reads(self):
        nodes = [node("Mystery", "x", "a s"), node("Mystery", "a", "b c d e"), node("Sum", "s b c d e", "y")]
        says = " ".join(f'--inputs "{name}"' for name in "sbcde") + " imports a part after them, given --input-shape."
        path = self.write("model.onnx", model(nodes))
        self.tool("check", path, code=2, says=says)
        shapes = [word for name in "sbcde" for word in ("--input-shape", f"{name}=3x5")]
        self.assertEqual(self.layers(path, "--inputs", "s,b,c,d,e", *shapes)[-1][1], [3, 5])

    def test_a_name_may_hold_a_comma(self):
        self.assert_gives(
            model([node("Neg", "x", "a,b"), node("Abs", "a,b", "y")], shape=(1, 2)),
            ["--outputs", "a,b"],
            [[1, 2]],
            [[-1, -2]],
        )

    def test_bad_names(self):
        for options, says in [
            (["--outputs", "pool"], ['"pool"', "no such tensor", 'nearest names are "pool1"']),
            (["--inputs", "fc,"], ['""', "no such tensor"]),
            (["--outputs", "fc", "--outputs", "fc"], ["twice"]),
            (["--inputs", "fc", "--outputs", "pool1"], ['"fc", from which no output']),
        ]:
            self.tool("check", CAFFE, *options, code=2, says=says)


class Settings(CutTest):
    def test_only_the_branch_that_is_taken_is_read(self):
        content = choice(node("Neg", "x", "t"), node("NonZero", "x", "e", "memory"))
        self.assert_gives(content, ["--set", "rate=16000"], [[1, -2]], [[-1, 2]])
        for options in ([], ["--set", "rate=8000"]):
            self.tool(
                "check", self.folder / "model.onnx", *options, code=2, says='"memory" (NonZero) in a branch of "choice"'
            )
        self.tool("check", self.folder / "model.onnx", code=2, says="--set NAME=VALUE")

    def test_branches_of_two_shapes_need_it(self):
        path = self.write("model.onnx", choice(node("Neg", "x", "t"), node("Concat", "x x", "e", axis=1)))
        self.tool("check", path, code=2, says=["1x2 and 1x4", "--set"])
        self.assertEqual(self.layers(path, "--set", "rate=8000")[-1][1], [1, 4])

    def test_one_value_or_one_for_each_element(self):
        content = model([node("Add", "x k", "y")], shape=(1, 2), others={"k": (1, ["batch", 2])})
        for value, expected in [("3", [4, 5]), ("1e1,-2", [11, 0]), ("[0.5, -inf]", [1.5, float("-inf")])]:
            self.assert_gives(content, ["--set", f"k={value}"], [[1, 2]], [expected])

    def test_caffe_and_tflite(self):
        text = 'input: "a" input: "b" layer { type: "Concat" bottom: "a" bottom: "b" top: "c" }'
        shapes = ["--input-shape", "b=1x3", "--input-shape", "1x2"]
        self.assertEqual(self.layers(self.write("two.prototxt", text), "--set", "b=1,2,3", *shapes)[-1][1], [1, 5])
        self.tool("check", self.folder / "two.prototxt", "--set", "b=1", code=2, says="--input-shape NAME=SHAPE")
        joins = TFLITE.with_name("joins.tflite")
        inputs = [name for name, _ in self.layers(joins, "--set", "b=0.5")].count("input")
        self.assertEqual(inputs, [name for name, _ in self.layers(joins)].count("input") - 1)

    def test_bad_settings(self):
        others = {"flag": (BOOL, []), "bytes": (2, [3]), "gain": (1, [])}
        path = self.write("model.onnx", model([node("Neg", "x", "y")], others=others))
        for settings, says in [
            (["flag"], "NAME=VALUE"),
            (["speed=1"], 'no such input. They are "x", "flag", "bytes", "gain"'),
            (["flag=maybe"], "neither true nor false"),
            (["flag=1", "flag=0"], "set twice"),
            (["bytes=256"], "does not fit in uint8"),
            (["bytes=1.5"], "not a whole number"),
            (["bytes=1,2"], "2 values, and the input is 3"),
            (["gain="], "not a number"),
            (["gain=+-1"], "not a number"),
            (["bytes=+-0"], "not a whole number"),
            (["gain=1e39"], "does not fit in float32"),
            (["flag=1", "bytes=1", "gain=1", "x=1"], "no input"),
        ]:
            self.tool("check", path, *(word for text in settings for word in ("--set", text)), code=2, says=says)


class States(CutTest):
    """onnx/test_recurrent.py has their values."""

    def test_a_caffe_blob_that_is_changed_in_place(self):
        text = """input: "x" input_shape { dim: 1 dim: 2 } input: "h" input_shape { dim: 1 dim: 2 }
            layer { type: "Eltwise" bottom: "h" bottom: "x" top: "sum" }
            layer { type: "ReLU" bottom: "sum" top: "sum" }
            layer { type: "Power" bottom: "sum" top: "y" power_param { scale: 2 } }"""
        path = self.write("model.prototxt", text)
        write_record(path, [Array.of((3, 2), [1, -1, 2, 3, -1, -5])], [Array.of((3, 2), [2, 0, 6, 6, 4, 0])], steps=3)
        self.interpret(["--state", "h=sum", path])

    def test_a_quantised_state_keeps_its_scale(self):
        int8 = TFLITE.parent / "int8/arithmetic.tflite"
        self.tool("check", int8, "--inputs", "alike", "--state", "alike=add", code=2, says="its update has scale 0.07")


if __name__ == "__main__":
    unittest.main()
