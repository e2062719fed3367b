"""What is imported from the fixtures compiles."""

import unittest

from harness import ToolTest, read_safetensors
from test_tflite import FIXTURES


class Compiles(ToolTest):
    def test_every_declaration_compiles(self):
        projects = []
        for model in sorted(FIXTURES.glob("*.tflite")):
            record, _ = read_safetensors(model.with_suffix(".safetensors"))
            shape = ["--input-shape", "x".join(map(str, record["input0"].shape))]
            projects.append(self.imported(model, "--name", f"{model.stem}_net", *shape))
        self.check_syntax(projects)


if __name__ == "__main__":
    unittest.main()
