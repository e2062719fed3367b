"""Runs the program that `constshape import` generates."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from builds import Binary, Project
from processes import Command, run
from runner import Sample


@dataclass(frozen=True)
class Invocation:
    command: Command
    inputs: list[Path]
    output: Path

    def median_seconds(self, repeats: int) -> float:
        text = run([*self.command, "--repeat", str(repeats)])
        (milliseconds,) = re.findall(r"median time: (\S+) ms", text)
        return float(milliseconds) / 1e3


def invocation(program: Binary, project: Project, sample: Sample, folder: Path, *options: str) -> Invocation:
    """Its files go in `folder`."""
    folder.mkdir(parents=True)
    inputs, output = [folder / f"input_{index}.npy" for index in range(len(sample))], folder / "output.npy"
    for file, x in zip(inputs, sample, strict=True):
        np.save(file, x)
    return Invocation([program.path, project.weights, *inputs, output, *options], inputs, output)
