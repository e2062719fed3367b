"""What every runtime is reduced to."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Runner(NamedTuple):
    """Only `run` is timed. It finds its input, and leaves its output, in memory that the runtime already knows."""

    write: Callable[[np.ndarray], object]
    run: Callable[[], object]
    read: Callable[[], np.ndarray]
