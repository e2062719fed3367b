"""What the figures were measured on."""

import ctypes
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from builds import Builder
from contestants import PEERS, TRANSFORMER_PEERS


class Core:
    """A library that was built from peak.cpp."""

    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library))
        self.library.instruction_set.restype = ctypes.c_char_p
        self.library.float_peak.restype = self.library.int8_peak.restype = ctypes.c_double
        self.instruction_set: str = self.library.instruction_set().decode()

    def peak_macs_per_second(self, is_int8: bool) -> float:
        measure = self.library.int8_peak if is_int8 else self.library.float_peak
        return float(median(measure() for _ in range(5)))


@contextmanager
def on_one_core() -> Iterator[None]:
    """For this process and those that it starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def describe(core: Core, builder: Builder) -> str:
    name = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (
        f"- Processor: {name[1] if name else platform.machine()}, with kernels for {core.instruction_set}\n"
        f"- Compiler: {builder.version}, `{' '.join(builder.flags)}`\n"
        f"- Peers: {', '.join(f'{peer.NAME} {peer.VERSION}' for peer in dict.fromkeys(PEERS + TRANSFORMER_PEERS))}"
    )
