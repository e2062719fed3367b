"""Runs a model in ONNX Runtime, on one thread, with its inputs and output bound beforehand."""

from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime as ort
from runner import Runner, writer

NAME = "ONNX Runtime"
VERSION = ort.__version__
LIBRARY = Path(ort.__file__).parent / f"capi/libonnxruntime.so.{VERSION}"
SUFFIX = ".onnx"
QUICKER_TO_START: dict[str, str] = {}

TYPES = {"tensor(float)": np.float32, "tensor(int8)": np.int8, "tensor(uint8)": np.uint8, "tensor(int64)": np.int64}


def settings(file: Path) -> list[str]:
    if file.parent.name.endswith("int8"):
        return ["all optimisations"] if "_u8" in file.stem else ["all optimisations", "signed kernels"]
    return ["all optimisations", "no blocked layout"]


def load(file: Path, setting: str) -> Runner:
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    levels = ort.GraphOptimizationLevel
    blocked = setting != "no blocked layout"
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if blocked else levels.ORT_ENABLE_EXTENDED
    if setting == "signed kernels":
        options.add_session_config_entry("session.qdqisint8allowed", "1")
    session = ort.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    ports, (last,) = session.get_inputs(), session.get_outputs()
    *inputs, y = (aligned(port.shape, TYPES[port.type]) for port in (*ports, last))
    binding = session.io_binding()
    for port, x in zip(ports, inputs, strict=True):
        binding.bind_input(port.name, "cpu", 0, x.dtype, x.shape, x.ctypes.data)
    binding.bind_output(last.name, "cpu", 0, y.dtype, y.shape, y.ctypes.data)
    return Runner(writer(inputs), partial(session.run_with_iobinding, binding), y.copy)


def aligned(shape: list[int], element: type) -> np.ndarray:
    """On a cache line, as the other runtimes' own tensors are."""
    size = int(np.prod(shape)) * np.dtype(element).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(element).reshape(shape)
