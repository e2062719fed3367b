"""What the tool's tests share. It needs only Python's own library; CMake names the programs in the environment."""

import ast
import json
import math
import os
import resource
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
# For each type of safetensors: NumPy's name for it, and the struct module's.
TYPES = {
    "F16": ("<f2", "e"),
    "F32": ("<f4", "f"),
    "F64": ("<f8", "d"),
    "BOOL": ("|b1", "?"),
    "I8": ("|i1", "b"),
    "U8": ("|u1", "B"),
    "I16": ("<i2", "h"),
    "I32": ("<i4", "i"),
    "I64": ("<i8", "q"),
}


class Array(NamedTuple):
    type: str
    shape: tuple
    data: bytes

    @classmethod
    def of(cls, shape, values, kind="F32"):
        return cls(kind, tuple(shape), struct.pack(f"<{len(values)}{TYPES[kind][1]}", *values))

    @property
    def values(self):
        return [value for (value,) in struct.iter_unpack("<" + TYPES[self.type][1], self.data)]


def read_safetensors(path):
    """Gives the tensors by name, and the metadata."""
    data = Path(path).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    metadata = header.pop("__metadata__", {})
    tensors = {
        name: Array(entry["dtype"], tuple(entry["shape"]), data[start:][slice(*entry["data_offsets"])])
        for name, entry in header.items()
    }
    return tensors, metadata


def read_record(model):
    """Gives the inputs and the outputs that are recorded beside a model."""
    record, _ = read_safetensors(Path(model).with_suffix(".safetensors"))
    return [
        [record[f"{kind}{i}"] for i in range(sum(name.startswith(kind) for name in record))]
        for kind in ("input", "output")
    ]


def write_safetensors(path, tensors, metadata=None):
    header, data = {"__metadata__": metadata} if metadata else {}, b""
    for name, tensor in tensors.items():
        span = [len(data), len(data) + len(tensor.data)]
        header[name] = {"dtype": tensor.type, "shape": tensor.shape, "data_offsets": span}
        data += tensor.data
    text = json.dumps(header).encode()
    Path(path).write_bytes(len(text).to_bytes(8, "little") + text + data)


def write_record(model, inputs, outputs, steps=None):
    """With `steps`, each Array holds so many consecutive steps, stacked along its first axis."""
    record = {f"input{i}": x for i, x in enumerate(inputs)} | {f"output{i}": y for i, y in enumerate(outputs)}
    write_safetensors(Path(model).with_suffix(".safetensors"), record, steps and {"steps": str(steps)})


def read_npy(path):
    data = Path(path).read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    header = ast.literal_eval(data[10:start].decode())
    kind = next(name for name, (dtype, _) in TYPES.items() if dtype == header["descr"])
    return Array(kind, header["shape"], data[start:])


def write_npy(path, tensor):
    header = repr({"descr": TYPES[tensor.type][0], "fortran_order": False, "shape": tensor.shape}).encode() + b"\n"
    Path(path).write_bytes(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + tensor.data)


def run(command, limits=None, timeout=600, folder=None):
    """`limits` maps resources such as resource.RLIMIT_AS to their bounds."""

    def restrict():
        for which, most in (limits or {}).items():
            resource.setrlimit(which, (most, most))

    command = [str(word) for word in command]
    return subprocess.run(
        command,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        preexec_fn=restrict,
        cwd=folder,
        check=False,
    )


class ToolTest(unittest.TestCase):
    """Each test has a scratch folder, `self.folder`."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def expect(self, result, code=0, says=()):
        """Checks the exit code, which may be one of several, and that the output has each phrase."""
        output = result.stdout + result.stderr
        self.assertIn(result.returncode, code if isinstance(code, tuple) else (code,), output)
        for phrase in [says] if isinstance(says, str) else says:
            self.assertIn(phrase, output)
        return result

    def tool(self, *arguments, code=0, says=(), memory=1 << 30):
        """Runs the tool within `memory` bytes of address space and 20 s of CPU time."""
        limits = {resource.RLIMIT_AS: memory, resource.RLIMIT_CPU: 20}
        return self.expect(run([os.environ["CONSTSHAPE_TOOL"], *arguments], limits), code, says)

    def interpret(self, models, tolerance=1e-4):
        """Compares each model with its record, without compiling it. See interpret.cpp."""
        self.expect(run([os.environ["CONSTSHAPE_INTERPRET"], "--tolerance", tolerance, *models]))

    def imported(self, model, *options):
        """Imports the model, and gives the folder."""
        project = Path(tempfile.mkdtemp(dir=self.folder))
        self.tool("import", model, *options, "-o", project)
        return project

    def compile(self, *arguments):
        self.expect(run([os.environ["CXX"], "-std=c++20", *WARNINGS, "-I", ROOT / "include", *arguments]))

    def check_syntax(self, projects):
        """Compiles the network.hpp of each project, in one go, beside Arduino's macros. Each needs its own --name."""
        includes = "".join(f'#include "{project}/network.hpp"\n' for project in projects)
        macros = ROOT / "tests/headers/foreign_macros.hpp"
        self.compile("-fsyntax-only", "-include", macros, self.write("all.cpp", includes))

    def build(self, project, flags=("-O0",)):
        self.compile(*flags, project / "main.cpp", "-o", project / "program")
        return project / "program"

    def infer(self, project, inputs, output_count=1):
        """Runs a built project on Arrays, and gives its outputs."""
        files = [project / f"{i}.npy" for i in range(len(inputs) + output_count)]
        for path, tensor in zip(files, inputs, strict=False):
            write_npy(path, tensor)
        self.expect(run([project / "program", *project.glob("weights.safetensors"), *files]))
        return [read_npy(path) for path in files[len(inputs) :]]

    def assert_close(self, got, expected, tolerance=1e-4):
        self.assertEqual((got.type, got.shape), (expected.type, expected.shape))
        for index, (a, b) in enumerate(zip(got.values, expected.values, strict=True)):
            close = abs(a - b) <= tolerance * (1 + abs(b)) if math.isfinite(b) else str(a) == str(b)
            self.assertTrue(close, f"at index {index}: {a}, recorded as {b}")

    def assert_program_matches(self, model, *options, tolerance=1e-4):
        """Imports, builds and runs a model, and compares it with its record. Gives the project's folder."""
        inputs, outputs = read_record(model)
        project = self.imported(model, *options)
        self.build(project)
        for got, expected in zip(self.infer(project, inputs, len(outputs)), outputs, strict=True):
            self.assert_close(got, expected, tolerance)
        return project
