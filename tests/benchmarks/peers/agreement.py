"""How far an output may be from the source framework's."""

import numpy as np
from builds import Project
from models import Model

RULE = (
    "Float outputs agree with the source framework's within 1e-4, or 1e-3 at 224x224. In int8, constshape's are exact, "
    "or within 1 step after a softmax. The peers round differently, and get 3 steps, which a softmax stretches to 32."
)


def tolerance(model: Model, project: Project, is_peer: bool) -> float:
    if not model.is_int8:
        return 1e-3 if model.is_large else 1e-4
    ends_in_softmax = project.summary["layers"][-1]["sort"] == "softmax"
    if is_peer:
        return 32 if ends_in_softmax else 3
    return 1 if ends_in_softmax else 0


def largest_error(outputs: list[np.ndarray], model: Model) -> float:
    """Of the first samples' outputs. A NaN is infinitely wrong."""
    errors = np.abs(np.stack(outputs) - model.expected[: len(outputs)].reshape(len(outputs), -1))
    return float(np.nan_to_num(errors, nan=np.inf).max())
