"""Readies each runtime for a model: checks its outputs, and finds a peer's fastest setting."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

import numpy as np
import on_litert
import on_onnxruntime
import on_openvino
from agreement import largest_error, tolerance
from builds import Builder, Project
from markdown import duration
from models import Model, input_for, output_of
from on_constshape import Engine
from processes import note
from runner import Runner
from timing import Timer, alternate

PEERS = [on_litert, on_onnxruntime]
TRANSFORMER_PEERS = [on_onnxruntime, on_openvino]


@dataclass(frozen=True)
class Setting:
    peer: ModuleType
    file: Path
    name: str
    faster_but_wrong: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name} on {self.file.name}"


def timer_of(runner: Runner, idler: Runner, file: Path, model: Model) -> Timer:
    """A small model also gets shifted copies of its samples: a branch predictor could learn just three."""
    shifts = range(1 if model.is_large else 5)
    samples = [[np.roll(x, shift, axis=1) for x in sample] for shift in shifts for sample in model.samples]
    return Timer(runner, [input_for(file, sample) for sample in samples], idler)


def error_of(runner: Runner, file: Path, model: Model) -> float:
    outputs = []
    for sample in model.samples:
        runner.write(input_for(file, sample))
        runner.run()
        outputs.append(output_of(file, runner.read()))
    return largest_error(outputs, model)


def our_engine(model: Model, builder: Builder) -> tuple[Engine, float]:
    """With its largest error, which must be within the tolerance."""
    project = builder.project(model)
    engine = Engine(builder.engine(model), project.weights, model)
    error, limit = error_of(engine.runner(), model.source, model), tolerance(model, project, is_peer=False)
    if error > limit:
        sys.exit(f"error: {model.name}: constshape's output is off by {error:.3g}, and the limit is {limit:g}")
    return engine, error


def peer_timer(setting: Setting, model: Model, trivial: Model) -> Timer:
    peer = setting.peer
    idler = peer.load(trivial.folder / f"nhwc{peer.SUFFIX}", setting.name)
    return timer_of(peer.load(setting.file, setting.name), idler, setting.file, model)


def best_setting(peer: ModuleType, model: Model, project: Project, trivial: Model, verbose: bool) -> Setting:
    """The fastest whose outputs agree."""
    files = sorted(model.folder.glob(f"*{peer.SUFFIX}"))
    settings, timers, unreadable = [], [], []
    for setting in (Setting(peer, file, name) for file in files for name in peer.settings(file)):
        try:
            timers.append(peer_timer(setting, model, trivial))
            settings.append(setting)
        except RuntimeError as error:  # A file may have operators that only another peer knows.
            if setting.file == model.source:
                sys.exit(f"error: {model.name}: {peer.NAME} cannot load {setting}: {error}")
            unreadable.append(str(setting))
    errors = [error_of(timer.runner, setting.file, model) for timer, setting in zip(timers, settings, strict=True)]
    rounds = alternate([timer.seconds for timer in timers], 3 if model.is_large else 9)
    times = np.quantile(rounds, 0.25, axis=1)  # A trial is short, and the rest of the machine can only slow a round.
    order = np.argsort(times)
    trials = [f"{settings[i]}: {duration(times[i])}, off by {errors[i]:.3g}" for i in order]
    if verbose:
        note("\n".join(f"  {peer.NAME}, {trial}" for trial in trials))

    limit = tolerance(model, project, is_peer=True)
    for place, index in enumerate(order):
        if errors[index] <= limit:
            return replace(settings[index], faster_but_wrong=tuple(trials[:place]), unreadable=tuple(unreadable))
    sys.exit(f"error: {model.name}: no output of {peer.NAME} is within {limit:g} of that expected: {'; '.join(trials)}")
