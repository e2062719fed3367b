"""What every runtime is reduced to."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

Sample = Sequence[np.ndarray]  # An array for each input.


class Runner(NamedTuple):
    """Only `run` is timed. It finds its inputs, and leaves its output, in memory that the runtime already knows."""

    write: Callable[[Sample], object]
    run: Callable[[], object]
    read: Callable[[], np.ndarray]


def writer(inputs: Sample) -> Callable[[Sample], None]:
    """For a runtime that reads these arrays."""

    def write(sample: Sample) -> None:
        for target, source in zip(inputs, sample, strict=True):
            np.copyto(target, source)

    return write
