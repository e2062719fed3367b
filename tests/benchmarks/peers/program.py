"""Runs the program that `constshape import` generates."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from builds import Binary, Project
from processes import Command, run


@dataclass(frozen=True)
class Invocation:
    command: Command
    output: Path

    def median_seconds(self, repeats: int) -> float:
        text = run([*self.command, "--repeat", str(repeats)])
        (milliseconds,) = re.findall(r"median time: (\S+) ms", text)
        return float(milliseconds) / 1e3


def invocation(program: Binary, project: Project, sample: np.ndarray, folder: Path, *options: str) -> Invocation:
    """Its files go in `folder`."""
    folder.mkdir(parents=True)
    np.save(folder / "input.npy", sample)
    output = folder / "output.npy"
    return Invocation([program.path, project.weights, folder / "input.npy", output, *options], output)
