"""The trained models of MLPerf Tiny, which are not part of the project. CONSTSHAPE_MLPERF_MODELS names their folder."""

import json
import os
import re
import sys
import unittest
from pathlib import Path

from harness import Array, ToolTest, read_npy, write_safetensors

MODELS = Path(os.environ.get("CONSTSHAPE_MLPERF_MODELS", ""))
NAMES = ("resnet8", "wake_words", "keywords", "anomaly")
ARENA_LIMITS = {"resnet8": 40_000, "wake_words": 55_296, "keywords": 16_000, "anomaly": 768}


def require_models():
    if not (MODELS / "resnet8_float").is_dir():
        print("Skipped: CONSTSHAPE_MLPERF_MODELS does not name the models' folder.")
        sys.exit(77)


def samples(name, kind="float"):
    """Pairs of an input and TFLite's output for it."""

    def split(stack):
        size = len(stack.data) // stack.shape[0]
        shape = (1, *stack.shape[1:])
        return [Array(stack.type, shape, stack.data[i : i + size]) for i in range(0, len(stack.data), size)]

    inputs, outputs = (split(read_npy(MODELS / f"{name}_{kind}" / file)) for file in ("input.npy", "expected.npy"))
    return list(zip(inputs, outputs, strict=True))


class Interpreted(ToolTest):
    def assert_first_samples_match(self, kind):
        cases = []
        for name in NAMES:
            given, expected = samples(name, kind)[0]
            write_safetensors(self.folder / f"{name}.safetensors", {"input0": given, "output0": expected})
            cases.append(self.write(f"{name}.tflite", (MODELS / f"{name}_{kind}/model.tflite").read_bytes()))
        self.interpret(cases)

    def test_the_float_models_give_tflites_values(self):
        self.assert_first_samples_match("float")

    def test_the_int8_models_give_tflites_elements(self):
        self.assert_first_samples_match("int8")

    def test_the_int8_arenas_are_within_their_limits(self):
        for name in NAMES:
            summary = json.loads(self.tool("check", MODELS / f"{name}_int8/model.tflite", "--json").stdout)
            self.assertLessEqual(summary["totals"]["arena_bytes"], ARENA_LIMITS[name], name)

    def test_the_macs_are_those_of_the_table(self):
        table = (MODELS / "README.md").read_text()
        for name in NAMES:
            macs = re.search(rf"\| `{name}` \|[^|]*\|[^|]*\| ([\d,]+) \|", table).group(1)
            for kind in ("float", "int8"):
                summary = self.tool("check", MODELS / f"{name}_{kind}/model.tflite").stdout
                self.assertRegex(summary, rf"total +[\d,]+ +{macs}\n")


class Built(ToolTest):
    def test_the_float_programs_give_tflites_values(self):
        for name in NAMES:
            with self.subTest(name):
                project = self.imported(MODELS / f"{name}_float/model.tflite")
                self.build(project, ("-O2", "-march=native"))
                for given, expected in samples(name):
                    (got,) = self.infer(project, [given])
                    self.assertEqual(got.shape, expected.shape)
                    self.assertLessEqual(
                        max(abs(a - b) for a, b in zip(got.values, expected.values, strict=True)), 1e-4
                    )


if __name__ == "__main__":
    require_models()
    unittest.main()
