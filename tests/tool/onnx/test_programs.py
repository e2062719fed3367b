"""Compiles what the ONNX reader writes."""

import unittest
from pathlib import Path

from harness import ToolTest
from test_recurrent import STATES, STREAMING

FIXTURES = Path(__file__).parent / "fixtures"


class Programs(ToolTest):
    def test_every_declaration_compiles(self):
        self.check_syntax([self.imported(model, "--name", model.stem) for model in sorted(FIXTURES.glob("*.onnx"))])

    def test_element_types(self):
        self.assert_program_matches(FIXTURES / "opset21_types.onnx")

    def test_attention_with_rows_that_are_masked_entirely(self):
        for name in ("reported_masked_row", "dynamo_masked_by_hand"):
            self.assert_program_matches(FIXTURES / f"{name}.onnx")

    def test_consecutive_inputs_are_consecutive_steps(self):
        self.assert_program_matches(STREAMING, *STATES)

    def test_integers_with_their_constants_embedded(self):
        self.assert_program_matches(FIXTURES / "opset20_integers.onnx", "--embed", tolerance=0)


if __name__ == "__main__":
    unittest.main()
