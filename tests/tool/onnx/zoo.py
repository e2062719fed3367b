"""Imports, builds and runs the models that record/export_zoo.py has made: zoo.py TOOL FOLDER [NAME...]

Each must give its source runtime's values within 1e-3. Prints the CPU time and the memory that each step took.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from harness import ROOT, read_npy

TOLERANCE = 1e-3


def measured(*command):
    """Gives the seconds of CPU time and the peak of megabytes."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def matches(tool, model, project):
    seconds, peak = measured(tool, "import", model / "model.onnx", "-o", project)
    flags = ["-std=c++20", "-O2", "-march=native", "-I", ROOT / "include"]
    building, _ = measured(os.environ.get("CXX", "g++"), *flags, project / "main.cpp", "-o", project / "program")
    measured(project / "program", project / "weights.safetensors", model / "input.npy", project / "output.npy")
    got, expected = read_npy(project / "output.npy"), read_npy(model / "expected.npy")
    errors = [abs(a - b) for a, b in zip(got.values, expected.values, strict=True)]
    size = sum(file.stat().st_size for file in model.glob("model.onnx*")) / 1e6
    print(
        f"{model.name:28} {size:4.0f} MB; import {seconds:4.1f} s, {peak:4.0f} MB; build {building:5.1f} s; "
        f"error {max(errors):.1e} in values up to {max(map(abs, expected.values)):.1f}",
        flush=True,
    )
    return got.shape == expected.shape and all(error <= TOLERANCE for error in errors)


def main(tool, folder, *names):
    models = [Path(folder, name) for name in names] or sorted(file.parent for file in Path(folder).glob("*/model.onnx"))
    with tempfile.TemporaryDirectory() as scratch:
        wrong = [model.name for model in models if not matches(tool, model, Path(scratch, model.name))]
    if wrong or not models:
        sys.exit(f"beyond {TOLERANCE}: {', '.join(wrong)}" if wrong else f"{folder} holds no models")


if __name__ == "__main__":
    main(*sys.argv[1:])
