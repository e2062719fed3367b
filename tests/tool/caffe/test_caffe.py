"""Caffe's layers: their values as record.py recorded them, their shapes, and what is refused."""

import csv
import json
import unittest
from pathlib import Path

from harness import ROOT, Array, ToolTest, read_safetensors, write_safetensors

FIXTURES = Path(__file__).parent / "fixtures"
NETWORKS = ROOT / "tests/conformance/data/networks"


def net(*layers, shape="dim: 1 dim: 2 dim: 7 dim: 7"):
    """The input is on line 1, and each layer on a line of its own."""
    return "\n".join([f'input: "x" input_shape {{ {shape} }}', *(f"layer {{ {fields} }}" for fields in layers)])


def layer(kind, fields="", name="it", bottom="x", top=None):
    return f'name: "{name}" type: "{kind}" bottom: "{bottom}" top: "{top or name}" {fields}'


class Layers(ToolTest):
    def check(self, text, *options, **expected):
        return self.tool("check", self.write("net.prototxt", text), *options, **expected)

    def summary(self, text):
        return json.loads(self.check(text, "--json").stdout)

    def test_values_are_caffes(self):
        models = sorted(FIXTURES.glob("*.prototxt"))
        self.assertGreaterEqual(len(models), 8)
        self.interpret(models)

    def test_shapes_are_caffes(self):
        lines = (NETWORKS / "reported/outcomes.jsonl").read_text().splitlines()
        outcomes = {outcome["name"]: outcome for outcome in map(json.loads, lines)}
        models = sorted(NETWORKS.glob("**/*.prototxt"))
        self.assertGreaterEqual(len(models), 13)
        for model in models:
            with self.subTest(model.name):
                summary = self.summary(model.read_text())
                if model.stem in outcomes:
                    self.assertEqual(summary["layers"][-1]["shape"], outcomes[model.stem]["static_shape"])
                    continue
                rows = list(csv.DictReader(model.with_suffix(".csv").read_text().splitlines()))
                self.assertEqual(
                    {entry["name"]: "x".join(map(str, entry["shape"])) for entry in summary["layers"] if entry["name"]},
                    {row["layer"]: row["output_shape"] for row in rows if row["op"] not in ("Input", "Dropout")},
                )
                self.assertEqual(summary["totals"]["parameters"], sum(int(row["parameter_count"]) for row in rows))

    def test_layers_newer_than_the_recorded_caffe(self):
        """The expected values are worked out from each layer's definition."""
        cases = {
            "Clip": ("clip_param { min: 0 max: 2 }", (1, 4, 1, 2), [0, 0, 1, 2, 2, 2, 2, 2]),
            "ReLU6": ("", (1, 4, 1, 2), [0, 0, 1, 2, 3, 4, 5, 6]),
            "Swish": ("swish_param { beta: 0 }", (1, 4, 1, 2), [-0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3.5]),
            "Permute": ("permute_param { order: [0, 2, 3] }", (1, 1, 2, 4), [-1, 1, 3, 5, 0, 2, 4, 7]),
            "ShuffleChannel": ("shuffle_channel_param { group: 2 }", (1, 4, 1, 2), [-1, 0, 3, 4, 1, 2, 5, 7]),
        }
        x = Array.of((1, 4, 1, 2), [-1, 0, 1, 2, 3, 4, 5, 7])
        for kind, (fields, shape, values) in cases.items():
            self.write(f"{kind}.prototxt", net(layer(kind, fields)))
            write_safetensors(self.folder / f"{kind}.safetensors", {"input0": x, "output0": Array.of(shape, values)})
        self.interpret(self.folder.glob("*.prototxt"))

    def test_round_mode(self):
        for fields, policy, size in [
            ("round_mode: CEIL", "CaffeUp", 4),
            ("round_mode: FLOOR", "CaffeDown", 3),
            ("ceil_mode: false", "CaffeDown", 3),
        ]:
            pool = self.summary(net(layer("Pooling", f"pooling_param {{ kernel_size: 2 stride: 2 {fields} }}")))[
                "layers"
            ][1]
            self.assertEqual((pool["policy"], pool["shape"]), (policy, [1, 2, size, size]))

    def test_a_pool_in_place_is_a_separate_layer_with_a_warning(self):
        text = net(
            layer("Pooling", "pooling_param { kernel_size: 1 stride: 2 }", top="x"), layer("ReLU", "", "r", top="x")
        )
        result = self.check(
            text, "--input-shape", "1x1x56x56", says=["warning: line 2", "changes size again", "1x1x29x29"]
        )
        self.assertEqual(result.stderr.count("warning"), 1)

    def test_a_change_in_place_that_caffe_would_share_is_a_warning(self):
        text = net(layer("Flatten", name="f"), layer("ReLU", bottom="f", top="f"), layer("TanH", name="t"))
        self.check(text, says=["warning: line 4", "changed in place"])

    def test_a_training_prototxt(self):
        text = """
            layer { name: "d" type: "Data" top: "x" top: "label" include { phase: TRAIN } }
            layer { name: "d" type: "Data" top: "x" top: "label" include { phase: TEST } data_param { source: "a" }
                    transform_param { scale: 0.1 } }
            layer { name: "fc" type: "InnerProduct" bottom: "x" top: "fc" inner_product_param { num_output: 3 } }
            layer { name: "score" type: "Accuracy" bottom: "fc" bottom: "label" top: "a" accuracy_param { top_k: 2 } }
            layer { name: "loss" type: "SoftmaxWithLoss" bottom: "fc" bottom: "label" top: "loss" }"""
        self.check(text, code=2, says=['"x" has no shape', "--input-shape"])
        self.check(text, "--input-shape", "1x1x2x2", says=["mean and scale", '"loss"', "left out", "outputs: fc"])

    def test_layers_with_no_input_take_their_first_bottom(self):
        layers = f"layer {{ {layer('Pooling', 'pooling_param { kernel_size: 2 stride: 2 }')} }}"
        for text in (layers, 'layer { type: "Data" top: "x" include { phase: TRAIN } }' + layers):
            self.check(text, code=2, says=['"x" has no shape', "--input-shape"])
            self.check(text, "--input-shape", "1x2x7x7", says=['"x" is taken for it', "NCHW 1x2x4x4"])

    def test_a_misspelt_type_is_put_right(self):
        for kind, meant in [("Relu", "ReLU"), ("INNER_PRODUCT", "InnerProduct"), ("TanH\u00a0", "TanH")]:
            self.check(net(layer(kind)), code=2, says=["line 2", f'spells this type "{meant}"'])

    def test_nvcaffes_fields_change_nothing(self):
        plain = (FIXTURES / "classifier.prototxt").read_text()
        text = "default_forward_type: FLOAT16 default_backward_math: FLOAT global_grad_scale: 32. " + plain.replace(
            'type: "Convolution"', 'type: "Convolution" forward_type: FLOAT16 forward_math: FLOAT'
        ).replace("kernel_size: 1", 'kernel_size: 1 cudnn_math_override: -1 conv_algos_override: "1,1,1"')
        self.assertEqual(self.summary(text), self.summary(plain))

    def test_all_unsupported_layers_are_listed(self):
        text = net(
            layer("PriorBox", "prior_box_param { min_size: 30 }", "boxes"),
            layer("ReLU", bottom="boxes", name="after"),
            layer("Dropout", "dropout_param { scale_train: false }", "drop"),
            layer("Pooling", "pooling_param { pool: STOCHASTIC kernel_size: 2 }", "random"),
            layer("ArgMax", "argmax_param { top_k: 5 }", "best"),
            layer("Eltwise", name="lonely"),
            layer("Dropout", "phase: TRAIN", name="noisy"),
        )
        says = ["6 nodes", 'line 2: "boxes" (PriorBox)', '"scale_train"', "stochastic", "top_k", "1 bottoms", "TRAIN"]
        self.check(text, code=2, says=says)

    def test_broken_wiring_is_refused(self):
        cycle = net(layer("ReLU", name="a", bottom="b"), layer("ReLU", name="b", bottom="a"))
        self.check(cycle, code=2, says=["line 2", 'reads "b"', "cycle"])
        self.check(net(layer("ReLU"), layer("TanH")), code=2, says=["line 3", 'writes "it"'])
        self.check('\ninput: "x" input_dim: 1 input_dim: 2', code=2, says=["line 2", "four `input_dim`"])
        self.check(net('type: "Input" top: "x"'), code=2, says=["line 2", "declared twice"])
        self.check('name: "empty"', code=2, says="no input")
        self.check(net(layer("ReLU")) + "\nlayers { type: RELU }", code=2, says=["line 3", "mixes"])

    def test_what_caffe_refuses_of_a_shape_is_a_fault(self):
        for kind, fields, cause in [
            ("Convolution", "convolution_param { num_output: 3 kernel_size: 1 group: 2 }", "must divide"),
            ("Convolution", "convolution_param { num_output: 2 kernel_size: 1 kernel_h: 1 }", "_h or _w"),
            ("Convolution", "convolution_param { num_output: 2 }", "needs a kernel_size"),
            ("Convolution", "convolution_param { kernel_size: 1 }", "needs a num_output"),
            ("InnerProduct", "", "needs a num_output"),
            ("Pooling", "pooling_param { kernel_h: 2 }", "both kernel_h and kernel_w"),
            ("Pooling", "pooling_param { kernel_size: 2 pad: 2 }", "not smaller than its kernel"),
            ("Pooling", "pooling_param { kernel_size: 2 stride: 0 }", ".stride"),
            ("Pooling", "pooling_param { global_pooling: true kernel_size: 7 }", "global pool"),
            ("LRN", "lrn_param { local_size: 4 }", "odd"),
            ("Softmax", "softmax_param { axis: 4 }", "no axis 4"),
            ("Reshape", "reshape_param { shape { dim: 5 dim: -1 } }", "must divide"),
            ("Slice", 'top: "b" top: "c"', "3 equal tops"),
            ("Scale", "scale_param { num_axes: 4 }", "num_axes"),
        ]:
            with self.subTest(cause):
                self.check(net(layer(kind, fields)), code=1, says=["`it` (net.prototxt:2)", cause])

    def test_generated_headers_compile(self):
        projects = []
        for model in sorted(FIXTURES.glob("*.prototxt")):
            weights = model.with_suffix(".caffemodel")
            options = ["--weights", weights] if weights.exists() else []
            projects.append(self.imported(model, "--name", model.stem, *options))
            self.assertEqual(read_safetensors(projects[-1] / "weights.safetensors")[1]["format_version"], "1")
        self.check_syntax(projects)
        self.assertIn('cs::conv(cs::shared("left")', (projects[-1] / "network.hpp").read_text())


if __name__ == "__main__":
    unittest.main()
