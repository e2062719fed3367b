"""The tables of latencies on one thread."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from statistics import geometric_mean

import numpy as np
from agreement import RULE, TRANSFORMER_RULE
from builds import Builder
from contestants import Setting, our_engine, peer_timer, timer_of
from machine import Core
from markdown import duration, median_duration, median_ratio, number, table
from models import Model
from timing import alternate


@dataclass(frozen=True)
class Race:
    """Its lists and rows hold constshape, then the peers. Its columns are rounds."""

    model: Model
    macs: int
    settings: list[Setting]
    seconds: np.ndarray
    overheads: list[float]
    peaks: np.ndarray
    error: float
    arena_bytes: int

    @property
    def ratios(self) -> np.ndarray:
        peers = self.seconds[1:]
        return np.asarray(peers[np.median(peers, axis=1).argmin()] / self.seconds[0])

    @property
    def shares(self) -> np.ndarray:
        return np.asarray(np.median(self.macs / self.seconds / self.peaks, axis=1))


def race(model: Model, settings: list[Setting], trivial: Model, builder: Builder, core: Core, rounds: int) -> Race:
    engine, error = our_engine(model, builder)
    ours = timer_of(engine.runner(), engine.idler(), model.source, model)
    timers = [ours, *(peer_timer(setting, model, trivial) for setting in settings)]
    results = alternate([*(one.seconds for one in timers), lambda: core.peak_macs_per_second(model.is_int8)], rounds)
    overheads = [timer.overhead() for timer in timers]
    macs = builder.project(model).macs
    return Race(model, macs, settings, results[:-1], overheads, results[-1], error, engine.arena_bytes)


def speed_report(races: list[Race]) -> str:
    return report(races, RULE, {})


def transformers_report(races: list[Race]) -> str:
    columns = {
        "Our largest error": [f"{one.error:.1e}" for one in races],
        "Our arena": [f"{number(one.arena_bytes / 2**20)} MiB" for one in races],
    }
    return report(races, TRANSFORMER_RULE, columns)


def report(races: list[Race], rule: str, more_columns: dict[str, list[str]]) -> str:
    names = ["constshape", *(setting.peer.NAME for setting in races[0].settings)]
    rows = [
        [one.model.name, *map(median_duration, one.seconds), median_ratio(one.ratios)]
        + [" / ".join(f"{share:.0%}" for share in one.shares), *more]
        for one, *more in zip(races, *more_columns.values(), strict=True)
    ]
    settings = [[one.model.name, *map(str, one.settings), " / ".join(map(duration, one.overheads))] for one in races]
    ratios = {one.model.name: float(np.median(one.ratios)) for one in races}
    lowest = min(ratios, key=ratios.__getitem__)
    peaks = [
        f"{np.median(rates) / 1e9:.1f} GMAC/s in {kind}"
        for kind in ("float", "int8")
        if (rates := [one.peaks for one in races if one.model.is_int8 == (kind == "int8")])
    ]
    return "\n\n".join(
        [
            table(["Model", *names, "Faster peer's time over ours", "Shares of peak", *more_columns], rows),
            f"Geometric mean: **{geometric_mean(ratios.values()):.2f}**. Lowest: **{ratios[lowest]:.2f}** ({lowest}).",
            f"Medians of {races[0].peaks.size} alternating rounds on one thread, ± half the distance between the "
            "quartiles. A ratio is the median of the rounds' ratios, with its quartiles. No time includes copying the "
            f"input or the output. The peak was {' and '.join(peaks)}. {rule}",
            table(["Model", *(f"{name}'s best setting" for name in names[1:]), "Call overheads taken off"], settings),
            *listed("Settings that were faster in the trial, but wrong:", races, attrgetter("faster_but_wrong")),
            *listed("Settings that did not load:", races, attrgetter("unreadable")),
        ]
    )


def listed(title: str, races: list[Race], trials_of: Callable[[Setting], Iterable[str]]) -> list[str]:
    """Two paragraphs, or none if the list is empty."""
    items = [
        f"- {one.model.name} in {setting.peer.NAME}, {trial}"
        for one in races
        for setting in one.settings
        for trial in trials_of(setting)
    ]
    return [title, "\n".join(items)] if items else []
