"""The table of start-up time, peak memory, size and build time."""

import sys
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
from builds import Builder
from contestants import PEERS, Setting
from markdown import duration, megabytes, number, table
from models import Model, input_for
from processes import HERE, Command, peak_bytes, run
from program import invocation
from timing import alternate

ROUNDS = 5


def wall_seconds(command: Command) -> float:
    start = perf_counter()
    run(command)
    return perf_counter() - start


def measure(model: Model, settings: list[Setting], builder: Builder, folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """Seconds and bytes: of bare Python, of the generated program, then of each peer in Python."""
    project = builder.project(model)
    ours = invocation(builder.program(model, project), project, input_for(model.source, model.samples[0]), folder)
    python: Command = [sys.executable, HERE / "first_result.py"]
    commands = [[*python, *ours.inputs], ours.command]
    for setting in settings:
        sample = folder / f"{setting.peer.__name__}.npy"
        np.save(sample, *input_for(setting.file, model.samples[0]))
        name = setting.peer.QUICKER_TO_START.get(setting.name, setting.name)
        commands.append([*python, sample, setting.peer.__name__, setting.file, name])
    memory = np.array([peak_bytes(command) for command in commands])  # This also brings the files into memory.
    return np.median(alternate([partial(wall_seconds, command) for command in commands], ROUNDS), axis=1), memory


def report(settings: dict[Model, list[Setting]], builder: Builder, scratch: Path) -> str:
    rows, bare = [], []
    for model, its_settings in settings.items():
        seconds, memory = measure(model, its_settings, builder, scratch / model.name)
        bare.append((seconds[0], memory[0]))
        seconds[2:] -= seconds[0]
        memory[2:] -= memory[0]
        program = builder.program(model, builder.project(model))
        rows.append(
            [
                model.name,
                " / ".join(number(1e3 * value) for value in seconds[1:]),
                " / ".join(number(value / 1e6) for value in memory[1:]),
                f"{number(program.path.stat().st_size / 1e3)} kB",
                f"{program.build_seconds:.1f} s",
            ]
        )
    bare_seconds, bare_bytes = np.median(bare, axis=0)
    libraries = " and ".join(f"{peer.NAME}'s is {megabytes(peer.LIBRARY.stat().st_size)}" for peer in PEERS)
    return (
        table(["Model", "Start to first result, ms", "Peak memory, MB", "Our program", "Its build"], rows)
        + f"\n\nEach triple is constshape / {' / '.join(peer.NAME for peer in PEERS)}, in processes of their own. "
        f"Python with numpy takes {duration(bare_seconds)} and {megabytes(bare_bytes)}, which are taken off the peers' "
        "figures; importing the peer's own package is not. Our program is the generated main.cpp, stripped and without "
        f"its weights, and its build is in CPU time. Of the peers' native libraries, {libraries}."
    )
