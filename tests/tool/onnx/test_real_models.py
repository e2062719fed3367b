"""Silero and DTLN, as imported programs, give ONNX Runtime's values over 1,000 consecutive steps."""

import os
import sys
import unittest
from itertools import chain
from pathlib import Path

import speech
from harness import Array, ToolTest, read_safetensors

MODELS = Path(os.environ.get("CONSTSHAPE_REAL_MODELS", ""))
RECORD, _ = read_safetensors(Path(__file__).parent / "fixtures/state/real_models.safetensors")


class RealModels(ToolTest):
    def results(self, model, options, shape, steps):
        project = self.imported(MODELS / model, *options.split())
        self.build(project)
        return self.infer(project, [Array.of((speech.STEPS, *shape), list(chain(*steps)))])[0].values

    def assert_recorded(self, name, values):
        self.assert_close(Array.of([len(values)], values), RECORD[name], 2e-5)
        # Otherwise the sound would not put the model to work.
        self.assertGreater(sum(value > 0.8 for value in values), len(values) // 10)
        self.assertGreater(sum(value < 0.2 for value in values), len(values) // 10)

    def test_silero(self):
        for rate, size in [(16000, 576), (8000, 288)]:
            with self.subTest(rate):
                options = f"--set sr={rate} --state state=stateN --input-shape 1x{size} --input-shape state=2x1x128"
                steps = speech.silero_steps(rate)
                self.assert_recorded(f"silero_{rate}", self.results("silero_vad.onnx", options, [size], steps))

    def test_dtln(self):
        values = self.results("dtln_1.onnx", "--state input_3=tf_op_layer_stack_2", (1, 257), speech.dtln_steps())
        self.assert_recorded("dtln", speech.digest(values[i : i + 257] for i in range(0, len(values), 257)))


if __name__ == "__main__":
    if not (MODELS / "silero_vad.onnx").exists():
        print("skipped: CONSTSHAPE_REAL_MODELS does not name a folder with the models")
        sys.exit(77)
    unittest.main()
