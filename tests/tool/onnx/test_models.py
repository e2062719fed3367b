"""The models that the scripts in record/ made must give the recorded values, and read as if written by hand."""

import re
import unittest
from pathlib import Path

from harness import ToolTest

FIXTURES = Path(__file__).parent / "fixtures"

CLASSIFIER = "conv relu6 batch_norm relu depthwise_conv add max_pool flatten dense softmax"
ACTIVATIONS = "silu hard_swish gelu gelu_tanh mish hard_sigmoid"
SHUFFLES = "slice slice conv concat channel_shuffle depth_to_space space_to_depth"
RECURRENT = {
    "lstm_stack": "lstm lstm slice flatten dense",
    "gru_both_ways": "gru gru dense",
    "between_convolutions": "conv lstm conv",
    "cells": "lstm relu gru",
    "squeezed_cell": "reshape reshape gru",
}
LAYERS = {
    "dynamo_classifier": CLASSIFIER,
    "torchscript9_classifier": CLASSIFIER,
    "torchscript11_activations": ACTIVATIONS,
    "torchscript11_convnext": "layer_norm transpose dense scale transpose add",
    "dynamo_shuffles": SHUFFLES,
    "torchscript9_shuffles": SHUFFLES,
    "torchscript17_shuffles": SHUFFLES,
    "torchscript13_pads": "conv pad conv pad max_pool",
    **{f"{exporter}_{name}": layers for exporter in ("dynamo", "torchscript17") for name, layers in RECURRENT.items()},
    "torchscript17_time_first": "rnn gru",
    "tf2onnx_activations": f"{ACTIVATIONS} elu elu mul softplus leaky_relu prelu",
    "tf2onnx_classifier": "conv relu depthwise_conv scale relu6 add max_pool conv flatten dense softmax",
    "tf2onnx_decoder": "conv_transpose resize_nearest resize_bilinear concat slice depthwise_conv conv",
    "opset20_spelled_out": "mul gelu gelu_tanh silu sigmoid hard_swish hard_sigmoid leaky_relu elu relu6",
    "tf2onnx_gate": "conv global_avg_pool flatten dense sigmoid reshape broadcast_like mul layer_norm dense",
    "tf2onnx_grey": "mul add conv avg_pool conv",
    "tf2onnx_sequence": "conv relu conv scale max_pool global_max_pool flatten dense",
}

PHRASES = {
    "dynamo_classifier": ['conv("stem.0", x, cs::TorchDown{}', 'relu6("stem.2"', 'dense("fc"', "Nchw<1, 3, 9, 9>"],
    "torchscript17_classifier": ['conv("stem.0", x, cs::TorchDown{}', 'batch_norm("block.0"', 'max_pool("pool"'],
    "torchscript19_pools": ["cs::TorchUp{}", ".count_include_pad = false"],
    "dynamo_twins": ['conv(cs::shared("tower.0")', 'dense(cs::shared("tower.2")'],
    "tf2onnx_classifier": [
        'conv("stem", x, cs::TfSame{}',
        'conv("valid", x, cs::TfValid{}',
        '("depthwise"',
        "Nhwc<1, 9",
    ],
    "dynamo_gru_both_ways": ['gru("gru", x, cs::OnnxLinearBeforeReset{}', "cs::Direction::both", "Nwc<2, 5, 3>"],
    "torchscript17_cells": ['[lstm_out, lstm_hidden, lstm_cell] = cs::lstm("lstm"', "cs::TorchGates{}"],
    "torchscript17_time_first": [".time = cs::axis(0), .last_only = true"],
    "dynamo_cell_in_a_loop": ["cs::lstm(", 'cs::shared("cell_2")'],
    "opset22_recurrent_twins": ['cs::shared("tower")'],
    "tf2onnx_sequence": ['conv("causal", x, cs::Causal{}', "Nwc<1, 9, 2>"],
    "tf2onnx_gate": [".per_position = true"],
    "opset11_convolutions": ["cs::OnnxSameUpper{}", "cs::OnnxSameLower{}"],
}


class Models(ToolTest):
    def declaration(self, name):
        return (self.imported(FIXTURES / f"{name}.onnx") / "network.hpp").read_text()

    def test_values(self):
        models = sorted(FIXTURES.glob("*.onnx"))
        self.assertGreater(len(models), 70)
        self.interpret(models)

    def test_layers_are_whole(self):
        for name, layers in LAYERS.items():
            with self.subTest(name):
                called = re.findall(
                    r"cs::(?!axis|outputs|named_output|load_weights)([a-z0-9_]+)\(", self.declaration(name)
                )
                self.assertCountEqual(called, layers.split())

    def test_names_policies_and_layouts(self):
        for name, phrases in PHRASES.items():
            declaration = self.declaration(name)
            for phrase in phrases:
                self.assertIn(phrase, declaration, name)

    def test_a_symbolic_batch_takes_any_size(self):
        for name in ("dynamo_classifier", "torchscript9_classifier"):
            self.tool("check", FIXTURES / f"{name}.onnx", "--input-shape", "5x3x9x9", says="5x3")

    def test_a_program(self):
        self.assert_program_matches(FIXTURES / "dynamo_twins.onnx")


if __name__ == "__main__":
    unittest.main()
