"""Records what ONNX Runtime gives for Silero and DTLN over consecutive steps.

usage, from tests/tool/onnx: PYTHONPATH=. python record/real_models.py FOLDER_OF_THE_MODELS
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
import speech
from records import FIXTURES
from safetensors.numpy import save_file


def run(model, steps, shape, state, **fixed):
    """The model's first two inputs are a step and the state, and its outputs a result and the next state."""
    session = onnxruntime.InferenceSession(Path(sys.argv[1]) / model)
    names, state, results = [port.name for port in session.get_inputs()], np.zeros(state, np.float32), []
    for step in np.array(steps, np.float32):
        result, state = session.run(None, {names[0]: step.reshape(shape), names[1]: state, **fixed})
        results.append(result.ravel())
    return np.array(results)


record = {
    f"silero_{rate}": run("silero_vad.onnx", speech.silero_steps(rate), (1, -1), (2, 1, 128), sr=np.array(rate)).ravel()
    for rate in (16000, 8000)
}
masks = run("dtln_1.onnx", speech.dtln_steps(), (1, 1, 257), (1, 2, 128, 2))
record["dtln"] = np.array(speech.digest(masks.tolist()), np.float32)
save_file(record, FIXTURES / "state/real_models.safetensors")
