"""The TFLite reader, on the models that record/record.py wrote."""

import os
import random
import re
import subprocess
import unittest
from pathlib import Path

from harness import ToolTest

FIXTURES = Path(__file__).resolve().parent / "fixtures"


def fixture(name):
    return FIXTURES / f"{name}.tflite"


class Values(ToolTest):
    def test_every_fixture_gives_what_litert_gave(self):
        self.interpret(sorted(FIXTURES.glob("*.tflite")), tolerance=2e-5)


class DeclarationTest(ToolTest):
    def declaration(self, name, *options):
        """The network's function, on one line and without the namespace."""
        text = (self.imported(fixture(name), *options) / "network.hpp").read_text()
        return re.sub(r"\s+", " ", text[text.index("constexpr") : text.index("\n}\n")]).replace("cs::", "")

    def assert_layers(self, name, layers, *options):
        """`layers` has every layer but the broadcasts, in any order. A named one is written as sort:name."""
        calls = re.findall(r'(\w+)\( ?(?:"([^"]*)")?', self.declaration(name, *options))
        found = [f"{sort}:{own}" if own else sort for sort, own in calls if sort != "named_output"]
        self.assertCountEqual(
            [layer for layer in found if layer not in ("network", "outputs", "axis", "broadcast_like")], layers.split()
        )

    def assert_has(self, name, *phrases):
        text = self.declaration(name)
        for phrase in phrases:
            self.assertIn(phrase, text)


class Declarations(DeclarationTest):
    def test_layers_have_their_keras_names_whatever_the_batch(self):
        for name in ("residual", "residual_fixed_batch"):
            self.assert_layers(
                name,
                "conv:stem relu:stem_relu depthwise_conv:block_depthwise relu6:block_relu conv:block_project"
                " add:block_add relu:block_out max_pool:pool flatten:flat dense:classes softmax",
            )
        self.assert_layers("weights_fp16", "conv:conv relu depthwise_conv:depthwise global_avg_pool:pool dense:dense")
        self.assert_layers("converter_names", "conv:a relu:act conv:inner/a_1 relu tanh:last_act")

    def test_1d_layers_lose_the_converters_axis(self):
        for name in ("conv1d", "conv1d_fixed_batch"):
            self.assert_layers(
                name,
                "conv:strided relu conv:plain tanh scale:norm max_pool:max depthwise_conv:depthwise"
                " depthwise_conv:separable/depthwise conv:separable avg_pool:average resize_nearest:repeat slice:crop"
                " conv_transpose:up global_avg_pool",
            )

    def test_dilation_is_an_option_with_the_right_policy(self):
        for name in ("conv1d_dilated_dynamic_batch", "conv1d_dilated_fixed_batch", "conv1d_dilated_fp16"):
            self.assert_layers(name, "conv:causal relu conv:causal_undilated conv:same conv:valid")
            self.assert_has(
                name,
                "Causal{}, {.filters = 3, .kernel = 3, .dilation = 4}",
                "TfSame{}, {.filters = 2, .kernel = 4, .dilation = 3}",
                "TfValid{}, {.filters = 2, .kernel = 3, .dilation = 2}",
            )
        self.assert_layers("dilated", "conv:same relu conv:valid depthwise_conv:depthwise")
        self.assert_has("dilated", "TfSame{}, {.filters = 3, .kernel = 3, .dilation = {2, 3}}")
        self.assert_layers("dilated_open_size", "conv:same relu depthwise_conv:valid", "--input-shape", "2x21x8x2")

    def test_a_pad_joins_a_window_only_where_the_values_stay_the_same(self):
        self.assert_layers("pad_before_valid", "conv:conv depthwise_conv:depthwise pad:pool_pad max_pool")
        self.assert_has("pad_before_valid", "TorchDown{}, {.kernel = 3, .pad = 2}")
        self.assertEqual(len(re.findall(r"\bpad\(", self.declaration("padded_pools"))), 3)

    def test_multi_head_attention_is_dense_layers_around_attention(self):
        for name in ("multi_head_attention", "multi_head_attention_fixed_batch"):
            projections = " ".join(
                f"dense:{layer}/{part}"
                for layer in ("causal", "masked", "cross")
                for part in ("query", "key", "value", "attention_output")
            )
            attentions = "attention:attention attention:attention_2 attention:attention_3"
            self.assert_layers(name, f"reduce_max greater slice:memory {projections} {attentions}")
            self.assert_has(name, "{.heads = 2, .causal = true}", "{.heads = 2, .mask = mask, .masked_score = -2.37")

    def test_attention_that_keras_clears_behind_its_mask(self):
        self.assert_has("attention_with_dropout", ".causal = true}", "MaskedRow::zeros")

    def test_what_tensorflow_spells_out_is_one_layer(self):
        self.assert_has("activations", "silu(", "mish(", "hard_sigmoid(", "1.6732632F")
        # The converter's log(1 + exp(x)) overflows above 88, in LiteRT too, and softplus does not.
        self.assert_has("activations", "exp(", "log(")
        self.assert_layers("clips", "mul:mul clip clip clip")
        self.assert_layers("repeated_steps", "resize_nearest")
        self.assert_layers("branches", "elu leaky_relu")
        self.assert_layers("channel_shuffle", "channel_shuffle")
        self.assert_layers("dense_on_image", "dense:fc relu")
        self.assert_layers("dense_per_position", "dense:project add layer_norm:norm")
        self.assertEqual(self.declaration("layer_norms").count("layer_norm("), 2)
        self.assert_has("excite", 'global_avg_pool("se_squeeze", x);')
        self.assert_layers(
            "u_net",
            "conv:down relu max_pool:pool conv_transpose:up relu resize_nearest:nearest resize_bilinear:bilinear"
            " concat:join conv:mask",
        )


class Shapes(ToolTest):
    def test_a_dynamic_size_asks_for_the_input_shape(self):
        self.tool("check", fixture("u_net_open_size"), code=2, says=["?x?x?x3", "--input-shape"])
        self.tool("check", fixture("u_net_open_size"), "--input-shape", "image=3x10x12x3", says="NHWC 3x10x12x1")

    def test_a_size_that_the_model_cannot_take_is_a_fault(self):
        for name, shape, says in [
            ("u_net_open_size", "1x5x6x3", ["join", "differ along H"]),
            ("residual", "1x8x8x3", ["flat", "64 elements"]),
            ("conv2d", "1x11x12x8", ["same", "4x2x3x4 in the file"]),
            ("conv1d", "1x47x3", ["strided", "the batch would become 2"]),
            ("conv_transpose", "1x3x3x2", ["same", "fixes its output at 1x4x6x3"]),
            ("dilated", "1x14x14x2", ["same", "blocks of 2x3"]),
            ("dilated_open_size", "1x3x3x2", ["valid", "(kernel 2, dilation 3)", "NHWC 1x3x3x3"]),
        ]:
            with self.subTest(name):
                self.tool("check", fixture(name), "--input-shape", shape, code=1, says=says)


class Refusals(ToolTest):
    def refuse(self, name, *says):
        self.tool("check", fixture(f"refused/{name}"), code=2, says=says, memory=200 << 20)

    def test_unsupported_operators_are_all_listed_by_name(self):
        self.refuse("unsupported", "2 nodes", '"curve" (FlexErf)', "(TOPK_V2)", "--outputs")

    def test_so_are_options_that_would_change_the_result(self):
        nodes = ("with_tanh", "live_kernel", "both_modes", "batched", "shuffled")
        self.refuse("options", "6 nodes", '"own" (MyOwnOperator)', *(f'"{node}"' for node in nodes))

    def test_a_cycle_and_absurd_sizes(self):
        self.refuse("cycle", '"fed_back"', "cycle")
        self.refuse("absurd_input", "overflows")
        self.refuse("absurd_constants", "4 nodes", "has only 8 bytes", "too large", "larger than TFLite allows")

    def test_a_file_that_is_cut_short(self):
        for name, kept, says in [("residual", 1000, "cut short"), ("weights_outside", -16, "past its end")]:
            self.tool("check", self.write("cut.tflite", fixture(name).read_bytes()[:kept]), code=2, says=says)

    def test_no_mutation_crashes_it(self):
        """CONSTSHAPE_MUTATIONS sets how many are tried, for a longer run under the sanitizers."""
        draw = random.Random(6)
        models = sorted([*FIXTURES.glob("*.tflite"), *FIXTURES.glob("int8/*.tflite")])
        codes = set()
        for attempt in range(int(os.environ.get("CONSTSHAPE_MUTATIONS", "600"))):
            model = draw.choice(models)
            data = bytearray(model.read_bytes())
            # Most words are offsets. The small ones include the indices, extents and options, which pass the verifier.
            small = [at for at in range(8, len(data) - 3, 4) if data[at] < 40 and not any(data[at + 1 : at + 4])]
            for at in draw.sample(small, draw.randint(1, 3)):
                number = draw.choice([0, 1, 2, -1, -2, draw.randrange(40), 1 << 16, 2**31 - 1, -(2**31)])
                data[at : at + 4] = number.to_bytes(4, "little", signed=True)
            command = [os.environ["CONSTSHAPE_TOOL"], "import", self.write("m.tflite", bytes(data)), "--force"]
            result = subprocess.run([*command, "-o", self.folder / "out"], capture_output=True, timeout=120)
            self.assertIn(result.returncode, (0, 1, 2), f"attempt {attempt}, on {model.name}: {result.stderr}")
            self.assertNotRegex(result.stderr, b"Sanitizer|runtime error", f"attempt {attempt}, on {model.name}")
            codes.add(result.returncode)
        self.assertEqual(codes, {0, 1, 2})


if __name__ == "__main__":
    unittest.main()
