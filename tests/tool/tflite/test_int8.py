"""Full-int8 models, as record/record_int8.py wrote them, and weights as constant data."""

import json
import unittest

from harness import ToolTest, run
from test_tflite import FIXTURES, DeclarationTest, fixture

MODELS = sorted(FIXTURES.glob("int8/*.tflite"))
MICRO = "#include <constshape/micro.hpp>\n"


def firmware(project, name):
    """The engine checks at compile time that the weights are those of the declaration."""
    return f"""
        #include "{project}/network.hpp"
        #include "{project}/weights.hpp"
        namespace {name} {{
        cs::micro::Arena<Net> arena;
        constinit cs::micro::Engine<Net> engine(weights, arena);
        }}
    """


class Interpreted(DeclarationTest):
    def test_every_fixture_gives_tflites_elements(self):
        self.interpret(MODELS, tolerance=1e-6)

    def test_layers_have_their_keras_names(self):
        layers = (
            "conv:stem relu:stem_relu depthwise_conv:depthwise relu6 conv:project add:sum relu:out max_pool:pool"
            " flatten:flat dense:classes softmax"
        )
        self.assert_layers("int8/block_per_channel", layers)
        self.assert_layers("int8/block_float_edges", f"quantize:quantize {layers} dequantize")

    def test_the_converters_patterns_are_undone(self):
        self.assert_layers("int8/padded", "conv:conv depthwise_conv:depthwise avg_pool:average pad:max_pad max_pool")
        self.assert_has("int8/dilated", "TfSame{}, {.filters = 3, .kernel = 3, .dilation = {2, 3}}")
        self.assert_has("int8/branches", "resize_nearest(", "quantize(")
        for name in ("int8/signal", "int8/signal_fixed_batch"):
            self.assert_has(name, "Causal{}, {.filters = 4, .kernel = 3, .dilation = 2}", "resize_nearest(")
            self.assertNotIn("Nhwc", self.declaration(name))

    def test_check_counts_a_byte_for_each_element(self):
        layers = json.loads(self.tool("check", fixture("int8/block_per_channel"), "--json").stdout)["layers"]
        (stem,) = (layer for layer in layers if layer["name"] == "stem")
        # Beside the kernel there are words: two zero points, and a bias, a multiplier and a shift for each filter.
        self.assertEqual(stem["weight_bytes"], 4 * 3 * 3 * 3 + 4 * (2 + 4 * 3))
        self.assertEqual(stem["output_bytes"], 6 * 7 * 4)


class Refusals(ToolTest):
    def refuse(self, name, *says):
        model, out = fixture(f"int8/refused/{name}"), self.folder / "out"
        for command in (["check"], ["import", "-o", out], ["import", "--embed", "-o", out]):
            self.tool(*command, model, code=2, says=says)
        self.assertFalse(out.exists())

    def test_bad_scales_and_zero_points_are_all_listed(self):
        dense = "(FULLY_CONNECTED):"
        self.refuse(
            "bad_values",
            "13 nodes",
            *(f'"scale_{x}" {dense} a scale of the tensor "scale_{x}" is {x},' for x in ("0", "-1", "inf", "nan")),
            f'"zero_point" {dense} the zero point of the tensor "zero_point" is 128,',
            '"huge_zero_point" is 4294967296,',
            f'"filter_scale" {dense} a scale of its kernel is -0.5,',
            f'"by_input" {dense} its kernel has neither one scale nor one for each filter',
            f'"lopsided" {dense} the zero point of its kernel is 3,',
            f'"nibbles" {dense} its kernel is INT4,',
            '"join" (CONCATENATION): it cannot rescale',
            '"cooled" (SOFTMAX): in int8 its beta must be 1',
            '"curve" (TANH): its output has scale 0.5',
        )
        self.refuse("bad_input", 'a scale of the tensor "pixels" is 0,')

    def test_a_sum_that_could_overflow(self):
        self.refuse("overflow", 'dense "biased"', "overflow its 32-bit accumulator")
        self.refuse("tiny_scale", 'dense "loud"', "is too small")

    def test_other_schemes(self):
        self.refuse("uint8", '"layer" (FULLY_CONNECTED): its activations are quantised to UINT8')
        self.refuse("int16", "quantised to INT16")

    def test_operators_with_no_int8_form(self):
        self.refuse(
            "no_form", *(f"({op}): it is supported in float, but not" for op in ("PRELU", "RESIZE_BILINEAR", "SUM"))
        )


class Embedded(ToolTest):
    def test_a_header_takes_the_place_of_the_weight_file(self):
        project = self.imported(fixture("int8/float_island"), "--embed")
        files = {file.name for file in project.iterdir()}
        self.assertEqual(files, {"network.hpp", "weights.hpp", "main.cpp", "CMakeLists.txt"})
        self.compile("-fsyntax-only", self.write("device.cpp", MICRO + firmware(project, "model")))


class Built(ToolTest):
    def test_a_program_that_loads_int8_and_float_weights(self):
        self.assert_program_matches(fixture("int8/float_island"), tolerance=0)

    def test_a_float_program_with_its_weights_embedded(self):
        project = self.assert_program_matches(fixture("conv1d"), "--embed", "--name", "weights")
        self.expect(run([project / "program"]), code=2, says="usage: weights input.npy output.npy [--repeat N]")

    def test_every_declaration_accepts_its_embedded_weights(self):
        source = MICRO
        for model in [*MODELS, *map(fixture, ("residual", "layer_norms", "broadcast_constants", "channels_first"))]:
            name = f"{model.stem}_net"
            source += firmware(self.imported(model, "--embed", "--name", name), name)
        self.compile("-fsyntax-only", self.write("all.cpp", source))


if __name__ == "__main__":
    unittest.main()
