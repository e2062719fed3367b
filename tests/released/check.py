"""Compares a released project's program with its recorded values: check.py PROJECT PROGRAM TOLERANCE"""

import sys
import unittest
from pathlib import Path

from harness import ToolTest, read_record


class Released(ToolTest):
    def test_it_gives_the_frameworks_values(self):
        project, program, tolerance = Path(sys.argv[1]), sys.argv[2], float(sys.argv[3])
        (self.folder / "program").symlink_to(program)
        for weights in project.glob("weights.safetensors"):
            (self.folder / weights.name).symlink_to(weights)
        inputs, outputs = read_record(project)
        for got, expected in zip(self.infer(self.folder, inputs, len(outputs)), outputs, strict=True):
            self.assert_close(got, expected, tolerance)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
