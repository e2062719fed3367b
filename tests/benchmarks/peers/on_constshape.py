"""Runs a model in a library that was built from engine.cpp."""

import ctypes
import sys
import weakref
from functools import partial
from pathlib import Path

import numpy as np
from models import Model, input_for
from runner import Runner, writer


class Engine:
    def __init__(self, library: Path, weights: Path, model: Model) -> None:
        self.library = ctypes.CDLL(str(library))
        for function in (self.library.engine_open, self.library.engine_input, self.library.engine_output):
            function.restype = ctypes.c_void_p
        self.library.engine_arena_bytes.restype = ctypes.c_int64
        self.arena_bytes: int = self.library.engine_arena_bytes()
        self.handle = ctypes.c_void_p(self.library.engine_open(bytes(weights)))
        if not self.handle:
            sys.exit(f"error: {weights} could not be loaded")
        weakref.finalize(self, self.library.engine_close, self.handle)
        self.inputs = [
            array_at(self.library.engine_input(self.handle, index), x.astype(np.int32) if x.dtype == np.int64 else x)
            for index, x in enumerate(input_for(model.source, model.samples[0]))
        ]
        self.output = array_at(self.library.engine_output(self.handle), model.expected[0])

    def runner(self) -> Runner:
        return Runner(writer(self.inputs), partial(self.library.engine_run, self.handle), self.output.copy)

    def idler(self) -> Runner:
        return Runner(lambda _: None, partial(self.library.engine_idle, self.handle), self.output.copy)


def array_at(address: int, like: np.ndarray) -> np.ndarray:
    return np.frombuffer((ctypes.c_byte * like.nbytes).from_address(address), like.dtype).reshape(like.shape)
