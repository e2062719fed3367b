"""Runs and measures other programs."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]

Command = Sequence[str | Path]


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(command: Command, **environment: str) -> str:
    """Returns its standard output. If it fails, so does the benchmark."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    except OSError as error:
        sys.exit(f"error: cannot run {command[0]}: {error.strerror}")
    if done.returncode != 0:
        sys.exit(f"{(done.stdout + done.stderr)[-4000:]}\nerror: this failed: {shlex.join(map(str, command))}")
    return done.stdout


def usage(command: Command, fields: str) -> float:
    """The sum of those fields of GNU time. A direct child's peak memory would start from that of this process."""
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "-f", fields, "-o", report.name, *command])
        return sum(map(float, report.read().split()))


def cpu_seconds(command: Command) -> float:
    return usage(command, "%U %S")


def peak_bytes(command: Command) -> float:
    return 1024 * usage(command, "%M")
