"""What the ONNX reader says of files that it cannot import, and of those with a shape fault."""

import math
import os
import random
import struct
import unittest
from pathlib import Path

from harness import ToolTest, read_safetensors, run
from wire import INT32, INT64, STRING, field, function, integers, model, node, tensor

FIXTURES = Path(__file__).parent / "fixtures"
RELU = [node("Relu", "x", "y")]
CONV = [node("Conv", "x w", "y", "conv")]
KERNEL = tensor("w", [1, 2, 1, 1], struct.pack("<2f", 1, 2))


class OnnxTest(ToolTest):
    def check(self, content, *says, code=2, options=()):
        return self.tool("check", self.write("model.onnx", content), *options, code=code, says=says, memory=1 << 29)


class Unsupported(OnnxTest):
    def test_all_nodes_are_listed_at_once(self):
        nodes = [
            node("NonZero", "x", "a", "memory"),
            node("Relu", "a", "b", "innocent"),
            node("Resize", "b", "c", "zoom", mode="cubic"),
            node("Relu", "c", "d", "foreign", "com.example"),
            node("TopK", "d", "y"),
            node("Einsum", "x", "unused", "dead"),
        ]
        listed = [
            '"memory" (NonZero)',
            '"zoom" (Resize): mode is "cubic"',
            '"foreign" (com.example.Relu)',
            '"y" (TopK)',
        ]
        self.check(model(nodes), "4 nodes", *listed)

    def test_quantised_activations_are_sent_to_tflite(self):
        for op in ("QuantizeLinear", "DynamicQuantizeLinear", "QLinearConv", "MatMulInteger"):
            nodes = [node(op, "x w", "y", "first")]
            self.check(model(nodes, [KERNEL]), f'"first" ({op}): the model\'s activations are quantised', "TFLite")

    def test_a_shape_fault_does_not_hide_them(self):
        self.check(model([node("MaxPool", "x", "a", kernel_shape=[9, 9]), node("TopK", "a", "y")]), "TopK")

    def test_transforms_with_no_meaning_or_too_many_points(self):
        sizes = [integers(name, size) for name, size in [("zero", 0), ("four", 4), ("nine", 9), ("huge", 2**40)]]
        for bad, code, says in [
            (node("DFT", "x", "y", onesided=1), 2, "one-sided, and its input is complex"),
            (node("DFT", "x", "y", axis=2), 2, "its axis is the last"),
            (node("DFT", "x zero", "y"), 2, "at least 1"),
            (node("DFT", "x huge", "y"), 1, "can have 8192"),
            (node("STFT", "x zero", "y", onesided=0), 1, ".step is 0"),
            (node("STFT", "x four", "y", onesided=0) + field(1, ["", "nine"]), 1, "the clip only 8"),
            (node("STFT", "x four x", "y", onesided=0), 2, "its window is 1x8x2"),
            (node("HannWindow", "zero", "y"), 2, "its size is 0"),
            (node("MelWeightMatrix", "four nine nine zero nine", "y"), 2, "half of the sample rate"),
        ]:
            self.check(model([bad], sizes, shape=(1, 8, 2)), says, code=code)

    def test_nothing_that_changes_the_result_is_ignored(self):
        constants = [KERNEL, integers("sizes", 1, 2, 2, 2), tensor("on", [], b"\1", 9)]
        for bad, says in [
            (node("Relu", "x", "y", slope=0.5), 'attribute "slope"'),
            (node("Relu", "x w", "y"), "input 1"),
            (node("LeakyRelu", "x", "y", alpha=2), "wrong type"),
            (node("Elu", "x", "y", alpha=2.0) + node("Elu", "", "", alpha=3.0), "twice"),
            (node("Conv", "x w", "y", auto_pad="SAME_UPPER", pads=[1, 1, 1, 1]), "both auto_pad and pads"),
            (node("Conv", "x w", "y", kernel_shape=[3, 3]), "kernel_shape"),
            (node("Conv", "x x", "y"), "weights must not depend"),
            (node("MaxPool", "x", "values y", kernel_shape=[2, 2]), "indices"),
            (node("BatchNormalization", "x w w w w", "y", training_mode=1), "training"),
            (node("BatchNormalization", "x w w w w", "y mean variance"), "training"),
            (node("Dropout", "x", "y") + field(1, ["", "on"]), "training"),
            (node("Resize", "x", "y", mode="linear", antialias=1) + field(1, ["", "", "sizes"]), "antialias"),
            (node("Resize", "x", "y", coordinate_transformation_mode="tf_crop_and_resize"), "tf_crop_and_resize"),
            (node("Pad", "x sizes", "y", mode="mirror"), "mirror"),
        ]:
            with self.subTest(says):
                self.check(model([bad], constants), says)

    def test_what_lies_behind_an_unsupported_node_is_listed_too(self):
        nodes = [
            node("NonZero", "x", "a"),
            node("ScatterND", "w a w", "b", "lookup"),
            node("Conv", "b b", "c", "filter"),
            node("QuantizeLinear", "c w", "y", "rounding"),
        ]
        self.check(model(nodes, [KERNEL]), "4 nodes", '"lookup" (ScatterND): its indices must not depend', "--inputs")
        self.check(model(nodes, [KERNEL], ("open", "open")), "4 nodes")

    def test_check_refuses_the_weights_that_import_would(self):
        for bad in (math.nan, math.inf):
            self.check(model(CONV, [tensor("w", [1, 2, 1, 1], struct.pack("<2f", 1, bad))]), '"conv" is not finite')
        self.check(model([node("Div", "k k", "q"), node("Add", "x q", "y")], [integers("k", 0)], kind=INT64), "by 0")

    def test_an_int64_that_may_have_saturated_goes_into_no_arithmetic(self):
        def after_cast(nodes, *says, **expected):
            constants = [integers("zero", 0), integers("k", 255), integers("huge", 2**32)]
            cast = [node("Cast", "x", "a", "it", to=INT64), node("Transpose", "a", "b")]
            return self.check(model(cast + nodes, constants), *says, **expected)

        for op, other in (("Mod", "k"), ("Div", "k"), ("Less", "huge"), ("Equal", "b")):
            after_cast([node(op, f"b {other}", "y", "use")], f'"use" ({op}) reads', '"it" (Cast)', "Clip the float")
        clipped = [node("Max", "b zero", "c"), node("Min", "c k", "d"), node("Mul", "d k", "y")]
        for nodes in (clipped, [node("Less", "b k", "y")]):
            self.assertEqual(after_cast(nodes, code=0).stderr, "")
        by_int32 = [node("Cast", "x", "a", to=INT32), node("Cast", "a", "b", to=INT64), node("Add", "b b", "y", "it")]
        self.check(model(by_int32), '"it" (Add)', "may not fit in int32")

    def test_a_constant_is_not_nan(self):
        limits = tensor("k", [2], struct.pack("<2f", math.inf, math.nan))
        self.check(model([node("Min", "x k", "y")], [limits], (1, 2)), "NaN at index 1", "may be infinite")

    def test_an_int64_is_never_cut_short_in_silence(self):
        def on_int64(op, number, *says, **expected):
            return self.check(
                model([node(op, "x k", "y", "it")], [integers("k", number)], kind=INT64), *says, **expected
            )

        on_int64("Add", 2**31, '"it" (Add)', "does not fit in int32")
        on_int64("Add", 2**31 - 1, '"it" (Add)', "may not fit in int32")
        on_int64("Mul", 1000, "warning", '"it" (Mul)', "within +-2147483", code=0)
        self.assertEqual(on_int64("Mod", 1000, code=0).stderr, "")
        self.check(
            model([node("Cast", "x", "y", "it", to=INT64)]), "warning", '"it" (Cast) casts a float beyond', code=0
        )
        widened = model([node("Cast", "x", "a", to=INT64), node("Add", "a a", "y", "it")], kind=INT32)
        self.check(widened, "warning", '"it" (Add)', "within +-1073741823", code=0)
        compared = [node("Mul", "x x", "square", "it"), node("Greater", "square k", "y")]
        self.check(model(compared, [integers("k", 2**40)], kind=INT64), "warning", "within +-46340", code=0)
        bounded = model([node("Tanh", "x", "a"), node("Cast", "a", "y", to=INT64)])
        self.assertEqual(self.check(bounded, code=0).stderr, "")

    def test_each_integer_input_has_a_limit_of_its_own(self):
        nodes = [
            node("Mul", "mask mask", "square", "positions"),
            node("Mod", "square k", "a"),
            node("Mul", "x k", "b", "it"),
            node("Max", "a b free", "y"),
        ]
        others = dict.fromkeys(["mask", "free"], (INT64, (1,)))
        said = self.check(
            model(nodes, [integers("k", 1000)], kind=INT64, others=others),
            '"positions" (Mul) cannot overflow, "mask" must lie within +-46340',
            '"it" (Mul) cannot overflow, "x" must lie within +-2147483',
            code=0,
        )
        self.assertNotIn("free", said.stderr)

    def test_opsets_and_types(self):
        self.check(model(RELU, opset=6), "opset is 6")
        self.check(model(RELU, opset=99), "opset is 99")
        self.check(model(RELU, kind=STRING), "string")
        self.check(model(CONV, [tensor("w", [1, 2, 1, 1], b"ab", 17)]), "float8e4m3fn")
        self.check(model([node("Cast", "x", "y", to=14)]), "complex64")


class Shapes(OnnxTest):
    def test_a_dynamic_size_asks_for_the_input_shape(self):
        dynamic = model(CONV, [KERNEL], ("batch", 2, "height", "width"))
        self.check(dynamic, "--input-shape")
        self.check(dynamic, "3x1x5x7", code=0, options=["--input-shape", "3x2x5x7"])

    def test_faults_name_their_node(self):
        for nodes in [
            [node("MaxPool", "x", "y", "culprit", kernel_shape=[5, 5])],
            [node("Reshape", "x shape", "y", "culprit")],
            [node("Conv", "x w", "a", strides=[2, 2]), node("Add", "a x", "y", "culprit")],
            [node("Conv", "x w", "a"), node("Conv", "a other", "y", "culprit")],
            [node("Split", "x", "a b y", "culprit", axis=2)],
            [node("Squeeze", "x", "y", "culprit", axes=[1])],
        ]:
            with self.subTest(nodes):
                other = tensor("other", [1, 2, 1, 1], bytes(8))
                self.check(model(nodes, [KERNEL, other, integers("shape", 1, 31)], opset=11), "culprit", code=1)

    def test_a_broadcast_fault_names_the_axis_that_cannot_be_repeated(self):
        image = [node("Conv", "x k", "a")]
        channels_last = [*image, node("Transpose", "a", "b", perm=[0, 2, 3, 1])]
        for before, operand, shape, says in [
            ([], "x", [3], "along 3: 4 in 1x2x4x4, and 3 in 1x1x1x3"),
            ([], "x", [3, 4], "along 2: 4 in 1x2x4x4, and 3 in"),
            ([], "x", [5, 1, 2, 4, 3], "along 4: 4 in 1x1x2x4x4, and 3 in"),
            (image, "a", [3, 2, 1, 3], "along W: 4 in NCHW 1x2x4x4, and 3 in"),
            (channels_last, "b", [3, 2], "along W: 4 in NCHW 1x2x4x4, and 3 in"),
        ]:
            constants = [tensor("k", [2, 2, 1, 1], bytes(16)), tensor("w", shape, bytes(4 * math.prod(shape)))]
            for op in ("Add", "Mul", "PRelu", "Greater"):
                with self.subTest(op=op, shape=shape):
                    nodes = [*before, node(op, f"{operand} w", "y", "culprit")]
                    self.check(model(nodes, constants), "culprit", says, code=1)
        choice = model([node("Where", "mask x x", "y")], [tensor("mask", [3], b"\0\1\0", 9)])
        self.check(choice, "3, 1x2x4x4 and 1x2x4x4 cannot be broadcast", code=1)

    def test_a_kernel_is_shared_only_by_layers_that_lay_it_out_alike(self):
        twice = [node("Conv", "x w", "a", group=2), node("Conv", "a w", "y", group=4)]
        self.check(model(twice, [tensor("w", [4, 1, 1, 1], bytes(16))]), "NCHW 1x4x4x4", code=0)

    def test_what_is_fused_away_does_not_count_towards_the_limit(self):
        nodes = [node("Identity", "x", "t0"), node("Identity", "t5000", "y")]
        for i in range(5000):
            nodes += [node("Sigmoid", f"t{i}", f"s{i}"), node("Mul", f"t{i} s{i}", f"t{i + 1}")]
        self.assertEqual(self.check(model(nodes), code=0).stdout.count(" silu "), 5000)

    def test_the_limit_counts_layers_and_not_their_constants(self):
        def chain(op, length, *others):
            names = ["x", *(f"t{i}" for i in range(1, length)), "y"]
            nodes = [node(op, " ".join([names[i], *others]), names[i + 1]) for i in range(length)]
            return model(nodes, [tensor("k", [4], struct.pack("<4f", 1, 2, 3, 4))])

        self.assertEqual(self.check(chain("Max", 5001, "k"), code=0).stdout.count(" max "), 5001)
        self.check(chain("Softsign", 3000), "limit of 8192 layers", "Some nodes take several layers")

    def test_nodes_need_not_be_in_order(self):
        self.check(model([node("Relu", "a", "y"), node("Tanh", "x", "a")]), "tanh", code=0)


class ExternalData(OnnxTest):
    def setUp(self):
        super().setUp()
        self.outside = self.write("outside.data", bytes(8))
        self.folder /= "model"
        (self.folder / "weights").mkdir(parents=True)
        self.write("weights/w.data", bytes(12))

    def located(self, location, *says, code=2, **more):
        self.check(model(CONV, [tensor("w", [1, 2, 1, 1], location=location, **more)]), *says, code=code)

    def test_within_the_folder(self):
        (self.folder / "link.data").symlink_to("weights/w.data")
        for location in ("weights/w.data", "./weights/../link.data"):
            self.located(location, code=0, offset=4, length=8)

    def test_outside_the_folder(self):
        (self.folder / "link.data").symlink_to(self.outside)
        (self.folder / "up").symlink_to("..")
        for location in ("../outside.data", "weights/../../outside.data", self.outside, "link.data", "up/outside.data"):
            self.located(location, "outside the model's folder")

    def cached(self, location, target):
        """Lays a model out as Hugging Face's cache does, with w.data as a link to `target`."""
        snapshot = self.folder / "snapshots/0123/onnx"
        for folder in (snapshot, self.folder / "blobs"):
            folder.mkdir(parents=True, exist_ok=True)
        self.write("blobs/aa", model(CONV, [tensor("w", [1, 2, 1, 1], location=location)]))
        self.write("blobs/bb", struct.pack("<2f", 3, 5))
        for name, blob in [("model.onnx", "../../../blobs/aa"), ("w.data", target)]:
            (snapshot / name).unlink(missing_ok=True)
            (snapshot / name).symlink_to(blob)
        return snapshot / "model.onnx"

    def test_a_hugging_face_cache(self):
        project = self.imported(self.cached("w.data", "../../../blobs/bb"))
        self.assertEqual(read_safetensors(project / "weights.safetensors")[0]["conv.weight"].values, [3, 5])

    def test_a_linked_model_reaches_no_further_than_its_real_folder(self):
        for location, target in [
            ("w.data", self.outside),
            ("w.data", "../../../weights/w.data"),
            ("../../../blobs/bb", "../../../blobs/bb"),
        ]:
            self.tool("check", self.cached(location, target), code=2, says="outside the model's folder")

    def test_no_output_replaces_it(self):
        data = self.write("weights.safetensors", struct.pack("<2f", 3, 5))
        path = self.write("e.onnx", model(CONV, [tensor("w", [1, 2, 1, 1], location=data.name)]))
        (self.folder / "soft").symlink_to(data.name)
        os.link(data, self.folder / "hard")
        spellings = [data, f"{self.folder}/weights/../{data.name}", self.folder / "soft", self.folder / "hard"]
        commands = [("check", option, output) for option in ("--json", "--html") for output in spellings]
        commands += [("import", "-o", folder) for folder in (self.folder, f"{self.folder}/new/..")]
        for command, *output in commands:
            with self.subTest(output):
                self.tool(command, path, "--force", *output, code=2, says="own file")
                self.assertEqual(data.read_bytes(), struct.pack("<2f", 3, 5))

    def test_missing_or_damaged(self):
        os.mkfifo(self.folder / "pipe")
        self.located("absent.data", "absent.data", "cannot be read")
        self.located("pipe", "not a regular file")
        self.located("weights/w.data", "cut short", offset=5)
        self.located("weights/w.data", "cut short", offset=2**64 - 4)
        self.located("weights/w.data", "offset", offset=-1)
        self.located("weights/w.data", "needs 8 bytes", length=4)


class Damage(OnnxTest):
    def test_graphs(self):
        cycle = [node("Add", "x b", "a", "there"), node("Relu", "a", "b", "back"), node("Relu", "b", "y", "after")]
        self.assertNotIn("after", self.check(model(cycle), "cycle").stderr)
        self.check(model([node("Relu", "y", "y")]), "cycle")
        self.check(model([node("Relu", "nowhere", "y")]), '"nowhere"')
        self.check(model(RELU * 2), "defined twice")
        self.check(model(CONV, [tensor("w", [1, 2, 1, 1], bytes(7))]), "needs 8 bytes")
        self.check(model(CONV, [KERNEL])[:-20], "cut short")

    def test_absurd_sizes(self):
        self.check(model(CONV, [tensor("w", [2**31, 2**31, 1, 1])]), "absurd")
        self.check(model(CONV, [tensor("w", [-1, 2, 1, 1])]), "absurd")
        self.check(model(RELU, shape=(2**40, 2**40)))
        biased = model([node("Conv", "x w b", "y")], [KERNEL, tensor("b", [1] * 6 + [2], bytes(8))])
        self.check(biased, "1x1x1x1x1x1x2", code=1)
        self.check(model([node("ConstantOfShape", "s", "w"), *CONV], [integers("s", 2**28, 2, 1, 1)]), "absurd")
        summed = [node("ConstantOfShape", "s", "c"), node("ReduceSum", "c", "w"), node("Add", "x w", "y")]
        self.check(model(summed, [integers("s", 2**50)]), "absurd")
        self.check(field(1, 8) + field(7, field(1, b"") * 2_000_000), "absurd")

    def test_work_that_doubles(self):
        sums = [node("Add", f"c{i} c{i}", f"c{i + 1}") for i in range(100)]
        self.check(model([*sums, node("Add", "x c100", "y")], [tensor("c0", [], bytes(4))]), code=0)
        calls = [
            [node(f"f{i + 1}", "x", "a", domain="own"), node(f"f{i + 1}", "a", "y", domain="own")] for i in range(40)
        ]
        functions = [function(f"f{i}", nodes) for i, nodes in enumerate([*calls, RELU])]
        self.check(model(calls[0], functions=functions), "absurd")
        self.check(model(calls[0], functions=[function("f1", calls[0])]), "cycle")

    def test_changed_bytes_never_crash_it(self):
        dice = random.Random(0)
        for path in sorted(FIXTURES.glob("*.onnx")):
            data = bytearray(path.read_bytes())
            data[dice.randrange(len(data))] = dice.choice([0, 1, 3, 127])
            result = run([os.environ["CONSTSHAPE_TOOL"], "check", self.write("model.onnx", bytes(data))], timeout=60)
            self.assertIn(result.returncode, (0, 1, 2), f"{path.name}: {result.stderr}")


if __name__ == "__main__":
    unittest.main()
