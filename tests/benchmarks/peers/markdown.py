"""Spells figures and tables."""

from collections.abc import Sequence

import numpy as np


def table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [heads, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(heads), *lines[1:]])


def number(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def duration(seconds: float) -> str:
    return f"{number(1e3 * seconds)} ms" if seconds >= 1e-3 else f"{number(1e6 * seconds)} us"


def median_duration(seconds: np.ndarray) -> str:
    """With half the distance between the quartiles."""
    low, middle, high = np.quantile(seconds, [0.25, 0.5, 0.75])
    return f"{duration(middle)} ±{(high - low) / 2 / middle:.0%}"


def median_ratio(ratios: np.ndarray) -> str:
    """With the quartiles."""
    low, middle, high = np.quantile(ratios, [0.25, 0.5, 0.75])
    return f"**{middle:.2f}** ({low:.2f} to {high:.2f})"


def megabytes(size: float) -> str:
    return f"{number(size / 1e6)} MB"
