"""The tables of more threads and of more pixels, both through the generated program."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from agreement import largest_error, tolerance
from builds import Builder, on_all_cores
from machine import on_one_core
from markdown import median_duration, median_ratio, megabytes, table
from models import Model, input_for, output_of
from processes import peak_bytes
from program import Invocation, invocation
from timing import alternate

TENFOLD = (640, 784)  # Of 224x224.


def time_in_turns(calls: list[Invocation], repeats: int, rounds: int) -> np.ndarray:
    return alternate([partial(call.median_seconds, repeats) for call in calls], rounds)


def threads_report(models: list[Model], builder: Builder, scratch: Path, rounds: int, threads: int) -> str:
    rows = []
    for model in models:
        project = builder.project(model)
        program = builder.program(model, project, "-fopenmp")
        sample = input_for(model.source, model.samples[0])
        one, many = (
            invocation(program, project, sample, scratch / model.name / count, "--threads", count)
            for count in ("1", str(threads))
        )
        seconds = time_in_turns([one, many], 5 if model.is_large else 500, rounds)
        if one.output.read_bytes() != many.output.read_bytes():
            sys.exit(f"error: {model.name}: the output on {threads} threads differs from that on one")
        error = largest_error([output_of(model.source, np.load(many.output))], model)
        if error > tolerance(model, project, is_peer=False):
            sys.exit(f"error: {model.name}: the program's output is off by {error:.3g}")
        rows.append([model.name, *map(median_duration, seconds), median_ratio(seconds[0] / seconds[1])])
    heads = ["Model", "1 thread", f"{threads} threads", "Gain"]
    return f"{table(heads, rows)}\n\nMedians of {rounds} alternating runs. The outputs are the same in every bit."


def pixels_report(models: list[Model], builder: Builder, scratch: Path, rounds: int) -> str:
    height, width = TENFOLD
    rows = []
    for model in models:
        (small,) = input_for(model.source, model.samples[0])
        large = np.pad(small, [(0, 0), (0, 0), (0, height - small.shape[2]), (0, width - small.shape[3])], "wrap")
        projects = [builder.project(model), builder.project(model, "--input-shape", f"1x3x{height}x{width}")]
        programs = on_all_cores(partial(builder.program, model), projects)
        calls = [
            invocation(program, project, [image], scratch / project.folder.name)
            for program, project, image in zip(programs, projects, [small, large], strict=True)
        ]
        with on_one_core():
            less, more = (peak_bytes(call.command) for call in calls)
            seconds = time_in_turns(calls, 3, rounds)
        rows.append(
            [model.name, f"{projects[1].macs / projects[0].macs:.2f}"]
            + [" to ".join(map(median_duration, seconds)), median_ratio(seconds[1] / seconds[0])]
            + [f"{megabytes(less)} to {megabytes(more)}", f"**{more / less:.2f}**"]
        )
    heads = ["Model", "Growth of MACs", "Time", "Its growth", "Peak memory", "Its growth"]
    return f"{table(heads, rows)}\n\nFrom 224x224 to {height}x{width}. Medians of {rounds} alternating runs."
