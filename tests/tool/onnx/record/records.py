"""Saves a model with what it was given and what it answered, as `interpret` reads them."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
TYPES = [np.float16, np.float32, np.float64, np.int8, np.uint8, np.int16, np.int32, np.int64, np.bool_]


def save(stem, model, inputs, outputs, steps=None):
    """With `steps`, each array holds so many consecutive steps, stacked along its first axis."""
    stem.with_name(stem.name + ".onnx").write_bytes(model)
    record = {f"input{i}": x for i, x in enumerate(inputs)} | {f"output{i}": y for i, y in enumerate(outputs)}
    tensors = {key: np.array(x, order="C") for key, x in record.items()}
    save_file(tensors, stem.with_name(stem.name + ".safetensors"), steps and {"steps": str(steps)})
