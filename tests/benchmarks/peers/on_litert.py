"""Runs a model in LiteRT, on one thread."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import ai_edge_litert
import numpy as np
from runner import Runner

NAME = "LiteRT"
VERSION = ai_edge_litert.__version__
LIBRARY = Path(ai_edge_litert.__file__).with_name("libLiteRt.so")
SUFFIX = ".tflite"
QUICKER_TO_START = {"CompiledModel": "Interpreter"}  # A CompiledModel also loads the GPU's accelerator.


def settings(_file: Path) -> list[str]:
    return ["Interpreter", "Interpreter, latest features", "CompiledModel"]


def load(file: Path, setting: str) -> Runner:
    with no_log():
        if setting.startswith("Interpreter"):
            return interpreter(file, latest="latest" in setting)
        return compiled_model(file)


# Each imports only what it needs, since the time to the first result includes that.
def interpreter(file: Path, latest: bool) -> Runner:
    from ai_edge_litert.interpreter import Interpreter

    model = Interpreter(str(file), num_threads=1, experimental_default_delegate_latest_features=latest)
    model.allocate_tensors()  # This applies XNNPACK.
    (x,), (y,) = model.get_input_details(), model.get_output_details()
    read = partial(model.get_tensor, y["index"])
    return Runner(lambda sample: model.set_tensor(x["index"], *sample), model.invoke, read)


def compiled_model(file: Path) -> Runner:
    from ai_edge_litert.compiled_model import CompiledModel, CpuOptions, HardwareAccelerator, Options

    options = Options(hardware_accelerators=HardwareAccelerator.CPU, cpu_options=CpuOptions(num_threads=1))
    model = CompiledModel.from_file(str(file), environment=environment(), options=options)
    (x,), (y,) = model.create_input_buffers(0), model.create_output_buffers(0)
    output = y.get_tensor_details()
    read = partial(y.read, int(np.prod(output["shape"])), np.dtype(output["dtype"]).type)
    return Runner(lambda sample: x.write(*sample), partial(model.run_by_index, 0, [x], [y]), read)


@cache
def environment() -> object:
    from ai_edge_litert.environment import Environment

    atexit.register(silence_log)  # It logs its own end.
    return Environment.create()


def silence_log() -> None:
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)


@contextmanager
def no_log() -> Iterator[None]:
    """LiteRT logs a dozen lines for each model. Its errors are also exceptions."""
    saved = os.dup(2)
    silence_log()
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
