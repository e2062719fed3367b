"""Products and attention become the library's layers. test_models.py checks the values of the same fixtures."""

import json
import re
import unittest
from collections import Counter
from pathlib import Path

from harness import ToolTest
from wire import model, node

FIXTURES = Path(__file__).parent / "fixtures"
NAN, ZEROS = ".masked_row = MaskedRow::nan", ".masked_row = MaskedRow::zeros"
LOWEST = ".masked_score = -3.4028235e+38F"

# The options of each attention layer, with `m` for its mask.
FROM_BOTH_EXPORTERS = {
    "sdpa_plain": [".heads = 2"],
    "sdpa_causal": [".heads = 2, .scale = 0.3F, .causal = true"],
    "sdpa_float_mask": [f".heads = 2, .mask = m, {NAN}"],
    "mha_padded": [f".heads = 2, .key_mask = m, {NAN}"],
    "mha_both_masks": [f".heads = 2, .causal = true, .key_mask = m, {NAN}"],
    "mha_cross": [".heads = 2"],
    "encoder_layer": [".heads = 2"],
    "by_einsum": [".heads = 2"],
    "masked_by_hand": [
        f".heads = 2, .mask = m, {NAN}",
        ".heads = 2, .mask = m, .masked_score = -1e+09F",
        f".heads = 2, .scale = 0.7F, .mask = m, {LOWEST}",
        f".heads = 2, .mask = m, {NAN}",
        ".heads = 2, .causal = true",
        ".heads = 2, .causal = true",
    ],
    "timm_vit": [".heads = 2", ".heads = 2"],
    "timm_swin": [f".heads = 2, .mask = m, {NAN}"],
    "bert_eager": [f".heads = 2, .key_mask = m, {LOWEST}"],
    "gpt2_eager": [f".heads = 2, .mask = m, {LOWEST}"],
    "llama_eager": [f".heads = 4, .key_heads = 2, .mask = m, {LOWEST}"],
}
OPTIONS = {
    f"{exporter}_{name}": options
    for name, options in FROM_BOTH_EXPORTERS.items()
    for exporter in ("dynamo", "torchscript17")
} | {
    "dynamo_sdpa_bool_mask": [f".heads = 2, .mask = m, {LOWEST}"],
    "dynamo_sdpa_grouped": [".heads = 4, .key_heads = 2, .causal = true"],
    "dynamo_bert_sdpa": [f".heads = 2, .key_mask = m, {LOWEST}"],
    "dynamo_gpt2_sdpa": [f".heads = 2, .mask = m, {LOWEST}"],
    "dynamo_llama_sdpa": [f".heads = 4, .key_heads = 2, .mask = m, {LOWEST}"],
    "torchscript17_sdpa_bool_mask": [f".heads = 2, .mask = m, {ZEROS}"],
    "torchscript17_bert_sdpa": [f".heads = 2, .key_mask = m, {ZEROS}"],
    "torchscript17_gpt2_sdpa": [f".heads = 2, .causal = true, .key_mask = m, {ZEROS}"],
    "torchscript17_llama_sdpa": [f".heads = 4, .key_heads = 2, .causal = true, .key_mask = m, {ZEROS}"],
    "reported_masked_row": [f".heads = 2, .mask = m, {ZEROS}"],
    "tf2onnx_attention": [
        ".heads = 2, .causal = true",
        ".heads = 2, .mask = m, .masked_score = -2.372671e+38F",
        ".heads = 2",
    ],
    "opset23_attention_operator": [
        f".heads = 4, .key_heads = 2, .scale = 0.4F, .mask = m, {ZEROS}",
        ".heads = 2, .key_heads = 1, .causal = true, .past = 2",
        f".heads = 1, .mask = m, {ZEROS}",
    ],
    "tf2onnx_attention_with_dropout": [".heads = 2, .causal = true", f".heads = 2, .mask = m, {ZEROS}"],
    "opset23_shifted_scores": [".heads = 1, .scale = 1.0F"],
    "opset23_idle_masks": [".heads = 1, .scale = 1.0F"],
    "opset23_hidden_nan_keys": [
        f".heads = 1, .scale = 1.0F, .{option} = m, {NAN}" for option in ("mask", "mask", "key_mask")
    ],
    "opset23_almost_attention": [],
}

BLOCK = "dense slice slice slice attention dense add layer_norm dense gelu dense add layer_norm"
LAYERS = {
    "sdpa_plain": "dense dense dense attention dense",
    "by_einsum": "dense dense dense attention dense",
    "mha_cross": "dense dense slice slice attention dense",
    "encoder_layer": BLOCK,
    "timm_vit": f"{BLOCK} {BLOCK}",
    "patches_to_tokens": "conv to_layout reshape transpose reshape dense dense dense attention dense"
    " reshape transpose reshape conv to_layout",
    "frames_to_tokens": "conv to_layout dense dense dense attention dense add",
}


class Recovery(ToolTest):
    def function(self, name):
        """The network's function, on one line and without the namespace."""
        text = (self.imported(FIXTURES / f"{name}.onnx") / "network.hpp").read_text()
        return re.sub(r"\s+", " ", text[text.index(") {") : text.index("\n}\n")]).replace("cs::", "")

    def layers(self, name):
        return Counter(re.findall(r"\b(?!axis|outputs|named_output)(\w+)\(", self.function(name)))

    def options(self, name):
        found = re.findall(r"\battention\([^{]*\{([^}]*)\}", self.function(name))
        return [re.sub(r"mask = \w+", "mask = m", options) for options in found]

    def test_attention_has_the_files_options(self):
        for name, options in OPTIONS.items():
            with self.subTest(name):
                self.assertEqual(self.options(name), options)

    def test_heads_are_split_and_merged_by_no_layer(self):
        for exporter in ("dynamo", "torchscript17"):
            for name, layers in LAYERS.items():
                with self.subTest(f"{exporter}_{name}"):
                    self.assertEqual(self.layers(f"{exporter}_{name}"), Counter(layers.split()))
            self.assertFalse({"reshape", "transpose"} & set(self.layers(f"{exporter}_mha_padded")))

    def test_only_an_exactly_causal_mask_is_causal(self):
        options = self.options("opset23_almost_causal")
        self.assertEqual([(".mask" in each, ".causal" in each) for each in options], [(True, False)] * 6)

    def test_taking_off_a_rows_largest_score_is_no_mask(self):
        layers = self.layers("opset23_shifted_scores")
        self.assertEqual((layers["matmul"], layers["reduce_max"]), (1, 1))  # Those of the other output.

    def test_a_block_reads_as_if_written_by_hand(self):
        self.assertIn('attention("blocks.0.attn.attention", q, k, v, {.heads = 2})', self.function("dynamo_timm_vit"))

    def test_a_constant_kernel_is_a_dense_layer_with_its_bias(self):
        self.assertEqual(self.layers("opset23_einsum_dense"), {"dense": 2})

    def test_products_transpose_nothing_and_count_their_macs(self):
        layers = self.layers("opset23_batched_products")
        self.assertEqual((layers["matmul"] + layers["einsum"], layers["transpose"], layers["mul"]), (4, 0, 0))
        summary = json.loads(self.tool("check", FIXTURES / "opset23_batched_products.onnx", "--json").stdout)
        self.assertEqual(summary["totals"]["macs"], 4 * (2 * 3 * 5 + 2 * 3 * 3 + 3 * 2 * 2 * 5 + 2 * 5))


class Mistakes(ToolTest):
    def check(self, bad, says, code):
        others = {"other": (1, (2, 5, 3))}
        self.tool(
            "check",
            self.write("model.onnx", model([bad], shape=(2, 3, 4), opset=23, others=others)),
            code=code,
            says=["culprit", says],
        )

    def test_shapes_that_do_not_fit_are_faults(self):
        for op, inputs, attributes, says in [
            ("MatMul", "x other", {}, "2x3x4 cannot be multiplied by 2x5x3"),
            ("Einsum", "x other", {"equation": "bij,bkj"}, "2x3x4 cannot be multiplied by 2x5x3"),
            ("Einsum", "x", {"equation": "ij"}, "a letter for each axis of 2x3x4"),
            ("Einsum", "x", {"equation": "ijj"}, "diagonal"),
            ("Attention", "x x x", {"q_num_heads": 3, "kv_num_heads": 3}, "q_num_heads divides the last"),
            ("Attention", "x x x", {"q_num_heads": 1, "kv_num_heads": 2}, "do not divide the 1 of the queries"),
            ("Attention", "x x other", {"q_num_heads": 1, "kv_num_heads": 1}, "cannot be multiplied"),
        ]:
            with self.subTest(says):
                self.check(node(op, inputs, "y", "culprit", **attributes), says, code=1)

    def test_a_mask_is_broadcast_and_is_short_only_from_opset_24(self):
        def masked(keys, opset):
            nodes = [node("Attention", "x x x mask", "y", "culprit", q_num_heads=1, kv_num_heads=1)]
            return self.write("model.onnx", model(nodes, shape=(2, 3, 4), opset=opset, others={"mask": (1, (3, keys))}))

        self.assertNotIn("pad(", (self.imported(masked(1, 23)) / "network.hpp").read_text())
        self.assertIn("pad(", (self.imported(masked(2, 24)) / "network.hpp").read_text())
        self.tool("check", masked(1, 24), code=2, says=["culprit", "for them all or for the first alone"])
        for keys, opset in [(2, 23), (4, 23), (4, 24)]:
            self.tool("check", masked(keys, opset), code=1, says=["culprit", "an entry for each of 3 keys"])

    def test_malformed_equations_are_refused(self):
        for equation, says in [
            ("ijk,k", "a term for each input"),
            ("i..k", "must be letters"),
            ("...i...", "at most one ellipsis"),
            ("ijk->ii", "repeats a letter"),
            ("ijk->z", "no input has"),
        ]:
            with self.subTest(equation):
                self.check(node("Einsum", "x", "y", "culprit", equation=equation), says, code=2)


if __name__ == "__main__":
    unittest.main()
