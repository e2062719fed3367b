"""Audio front ends become the library's layers. The readers' own tests compare their values."""

import re
import unittest
from pathlib import Path

from harness import ToolTest

ONNX, TFLITE = (Path(__file__).parent / name / "fixtures" for name in ("onnx", "tflite"))


class Layers(ToolTest):
    def assert_declares(self, path, layers, *phrases):
        """`layers` has every layer but the reshapes, in any order."""
        text = re.sub(r"\s+", " ", (self.imported(path) / "network.hpp").read_text()).replace("cs::", "")
        body = text[text.index("{", text.index("constexpr")) : text.index("using")]
        called = re.findall(r"\b(?!reshape|axis|outputs|named_output)([a-z_]+)\(", body)
        self.assertCountEqual(called, layers.split())
        for phrase in phrases:
            self.assertIn(phrase, body)

    def test_tf_signal_is_one_layer(self):
        self.assert_declares(TFLITE / "reported_stft_front_end.tflite", "stft add log dense", "::periodic_hann")
        for name in ("log_mel", "log_mel_any_batch"):
            options = ".length = 25, .step = 10, .fft_length = 32, .window = WindowFunction::symmetric_hann"
            self.assert_declares(TFLITE / f"{name}.tflite", "stft dense log", options, "Spectrum::magnitude")

    def test_so_is_torch_stft_with_a_short_window(self):
        options = ".length = 25, .step = 10, .fft_length = 32, .window = WindowFunction::periodic_hann"
        for exporter in ("dynamo", "torchscript17"):
            layers = "pad stft add log conv to_layout"
            self.assert_declares(ONNX / f"{exporter}_spectrogram.onnx", layers, options, "Spectrum::power")

    def test_any_other_window_stays_a_weight(self):
        layers = "pad frame scale rfft slice slice pow reduce_sum sqrt mul"
        self.assert_declares(TFLITE / "spectrum_parts.tflite", layers)

    def test_frames_are_found_along_any_axis(self):
        self.assert_declares(TFLITE / "frames.tflite", "slice frame frame frame")


class Refusals(ToolTest):
    def test_arithmetic_on_complex_numbers(self):
        self.tool(
            "check", TFLITE / "refused/complex_product.tflite", code=2, says="(MUL): it is not supported on complex"
        )


if __name__ == "__main__":
    unittest.main()
