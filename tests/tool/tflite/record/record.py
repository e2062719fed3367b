"""Writes ../fixtures: each model, and LiteRT's outputs for it. `record.py NAME...` writes only those.

The fixtures are from TensorFlow 2.22, Keras 3.16 and ai-edge-litert 2.4.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import assembled  # noqa: F401
import converted  # noqa: F401
import refused  # noqa: F401
import spectra  # noqa: F401
from case import CASES
from litert import write_record

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def main(names: Sequence[str]) -> None:
    for case in CASES:
        if names and case.name not in names:
            continue
        path = FIXTURES / f"{case.name}.tflite"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(case.make())
        if path.parent == FIXTURES:
            write_record(path, case.shapes)


if __name__ == "__main__":
    main(sys.argv[1:])
