"""How far an output may be from the source framework's."""

import numpy as np
from builds import Project
from models import Model

RULE = (
    "Float outputs agree with the source framework's within 1e-4, or 1e-3 at 224x224. In int8, constshape's are exact. "
    "The peers round differently, and are allowed 3 steps, or 32 after a softmax."
)
TRANSFORMER_RULE = (
    "Errors are from PyTorch's outputs in float64. constshape is allowed 1e-3, and the peers 5e-3, which admits their "
    "float32 and not their bfloat16."
)


def tolerance(model: Model, project: Project, is_peer: bool) -> float:
    if model.is_transformer and is_peer:
        return 5e-3
    if not model.is_int8:
        return 1e-3 if model.is_large else 1e-4
    if not is_peer:
        return 0
    return 32 if project.summary["layers"][-1]["sort"] == "softmax" else 3


def largest_error(outputs: list[np.ndarray], model: Model) -> float:
    """Of the first samples' outputs. A NaN is infinitely wrong."""
    errors = np.abs(np.stack(outputs) - model.expected[: len(outputs)].reshape(len(outputs), -1))
    return float(np.nan_to_num(errors, nan=np.inf).max())
