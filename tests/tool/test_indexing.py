"""Lookups, RMS norms and rotary embeddings become the library's layers. The readers' own tests compare their values."""

import re
import unittest
from collections import Counter
from pathlib import Path

from harness import Array, ToolTest, read_record, run, write_npy

ONNX, TFLITE = (Path(__file__).parent / name / "fixtures" for name in ("onnx", "tflite"))


class Layers(ToolTest):
    def declaration(self, model):
        return re.sub(r"\s+", " ", (self.imported(model) / "network.hpp").read_text())

    def assert_calls(self, model, **counts):
        called = Counter(re.findall(r"cs::([a-z_]+)\(", self.declaration(model)))
        self.assertEqual({layer: called[layer] for layer in counts}, counts, model.name)

    def test_pytorch_and_hugging_face(self):
        for exporter in ("dynamo", "torchscript17"):
            model = ONNX / f"{exporter}_text.onnx"
            # The two transpositions are those of the outputs, and the two tables serve both queries and keys.
            self.assert_calls(model, rms_norm=3, rotary=4, slice=0, concat=0, transpose=2, constant_of_shape=4)
            self.assertRegex(self.declaration(model), r'embedding\( ?"words", [^;]*\.entries = 11, \.features = 16')
            self.assert_calls(ONNX / f"{exporter}_text_at_positions.onnx", rotary=4, cos=2, sin=2)

    def test_onnx_operators(self):
        self.assert_calls(ONNX / "opset23_gathers.onnx", embedding=5, shared=2, gather=5, one_hot=1, cumsum=1)
        self.assert_calls(ONNX / "opset23_rotations.onnx", rotary=2, embedding=2, rms_norm=1, mul=0)

    def test_what_only_resembles_them_is_left_alone(self):
        self.assert_calls(ONNX / "opset23_almost_rotations.onnx", rotary=0, rms_norm=0)

    def test_tflite(self):
        self.assert_calls(TFLITE / "text.tflite", embedding=1, rms_norm=1, mul=0)
        self.assert_calls(TFLITE / "lookups.tflite", embedding=1, gather=1, one_hot=1, select=0)
        self.assert_calls(TFLITE / "late_axes.tflite", rms_norm=1, reduce_mean=0)
        self.assert_calls(TFLITE / "text_int8_table.tflite", embedding=1, gather=0, dequantize=0)
        self.assertNotIn("from_end", self.declaration(TFLITE / "lookups.tflite"))

    def test_no_large_index_wraps_round_into_range(self):
        self.tool("check", ONNX / "opset23_elements.onnx", says="must lie within +-357913940")


class Program(ToolTest):
    def test_it_refuses_an_id_out_of_range_and_writes_nothing(self):
        model = ONNX / "dynamo_text.onnx"
        project = self.assert_program_matches(model)
        (ids,), _ = read_record(model)
        for bad, says in [(11, ["`words`", "the index 11 at position 9 is outside -11 to 10"]), (2**32 + 1, [])]:
            write_npy(project / "ids.npy", Array.of(ids.shape, [*ids.values[:-1], bad], "I64"))
            command = ["./program", "weights.safetensors", "ids.npy", "q.npy", "k.npy"]
            self.expect(run(command, folder=project), code=1, says=says or "ids.npy: the array")
            self.assertFalse((project / "q.npy").exists())


if __name__ == "__main__":
    unittest.main()
