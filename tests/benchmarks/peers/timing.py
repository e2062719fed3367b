"""Times calls from Python, in alternating rounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter

import numpy as np
from runner import Runner, Sample

TURN_SECONDS = 0.03
OVERHEAD_SECONDS = 0.003


def seconds_per_call(runner: Runner, samples: Sequence[Sample], at_least: float) -> float:
    """The mean over the samples of each one's median. They take turns, so that nothing gains from a repeated input."""
    write, run, _ = runner
    write(samples[-1])
    run()  # Another runtime has just had the caches.
    times: list[float] = []
    end = perf_counter() + at_least
    while not times or perf_counter() < end:
        for sample in samples:
            write(sample)
            start = perf_counter()
            run()
            times.append(perf_counter() - start)
    return float(np.median(np.reshape(times, (-1, len(samples))), axis=0).mean())


@dataclass(frozen=True)
class Timer:
    """`idler` is called as `runner` is, and has next to nothing to do."""

    runner: Runner
    samples: Sequence[Sample]
    idler: Runner

    def overhead(self) -> float:
        return seconds_per_call(self.idler, [[np.ones((1, 1), np.float32)]], OVERHEAD_SECONDS)

    def seconds(self) -> float:
        return seconds_per_call(self.runner, self.samples, TURN_SECONDS) - self.overhead()


def alternate(measures: Sequence[Callable[[], float]], rounds: int) -> np.ndarray:
    """A row for each measure and a column for each round. They take turns at going first."""
    results = np.empty((len(measures), rounds))
    for turn in range(rounds):
        for place in range(len(measures)):
            index = (turn + place) % len(measures)
            results[index, turn] = measures[index]()
    return results
