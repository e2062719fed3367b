"""The models in wrong_values/, which an importer gets wrong if it guesses at patterns or computes logic with floats."""

import shutil
import unittest
from pathlib import Path

from harness import ToolTest, read_npy, write_safetensors

MODELS = sorted((Path(__file__).parent / "wrong_values").glob("*/model.*"))


class ExactValues(ToolTest):
    def setUp(self):
        super().setUp()
        self.models = [self.folder / (model.parent.name + model.suffix) for model in MODELS]
        for model, copy in zip(MODELS, self.models, strict=True):
            shutil.copy(model, copy)
            record = {"input0": model.with_name("input.npy"), "output0": model.with_name("expected.npy")}
            write_safetensors(copy.with_suffix(".safetensors"), {key: read_npy(path) for key, path in record.items()})

    def test_each_gives_what_its_framework_gave(self):
        self.assertEqual(len(self.models), 12)
        self.interpret(self.models, tolerance=1e-6)

    def test_each_declaration_compiles(self):
        self.check_syntax([self.imported(model, "--name", model.stem) for model in self.models])


if __name__ == "__main__":
    unittest.main()
