"""What a fixture is made from."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

Shape = Sequence[int]


@dataclass
class Case:
    """`make` gives the bytes of a model. `shapes` are given to it as --input-shape would."""

    name: str
    make: Callable[[], bytes]
    shapes: Sequence[Shape] = ()


CASES: list[Case] = []


def values(name: str, shape: Shape, scale: float = 1.0) -> np.ndarray:
    """Seeded by the name. Variances are positive."""
    drawn = np.random.default_rng(zlib.crc32(name.encode())).uniform(-scale, scale, tuple(shape))
    return np.asarray(np.abs(drawn) + 0.5 if name.endswith("moving_variance") else drawn, np.float32)


def w(*shape: int) -> np.ndarray:
    return values(str(shape), shape)


def scalar(number: float) -> np.ndarray:
    return np.array(number, np.float32)
