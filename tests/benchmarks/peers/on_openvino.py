"""Runs a model in OpenVINO, on one thread, in the tensors that its request owns."""

from functools import partial
from pathlib import Path

import openvino as ov
from runner import Runner, writer

NAME = "OpenVINO"
VERSION = ov.__version__.partition("-")[0]
SUFFIX = ".onnx"

ONE_THREAD = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
FLOAT = {"INFERENCE_PRECISION_HINT": "f32"}
SETTINGS = {
    "default precision": {},  # bfloat16, where the processor has it.
    "f32": FLOAT,
    "f32, no snippets": FLOAT | {"SNIPPETS_MODE": "DISABLE"},  # Snippets are the fused kernels that it generates.
}


def settings(_file: Path) -> list[str]:
    return list(SETTINGS)


def load(file: Path, setting: str) -> Runner:
    core = ov.Core()
    request = core.compile_model(core.read_model(file), "CPU", ONE_THREAD | SETTINGS[setting]).create_infer_request()
    write = writer([tensor.data for tensor in request.input_tensors])
    return Runner(write, partial(request.infer, share_outputs=True), lambda: request.get_output_tensor().data.copy())
