"""Imports models and compiles them. Each product is named after a digest of all that it was made from."""

import hashlib
import json
import os
import shlex
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from models import Model
from processes import HERE, ROOT, cpu_seconds, note, run

# With default visibility, the libraries of different networks would share their templates' static data.
LIBRARY = ["-shared", "-fPIC", "-fvisibility=hidden"]

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Project:
    """What `constshape import` wrote."""

    folder: Path

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    @property
    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def macs(self) -> int:
        return int(self.summary["totals"]["macs"])


@dataclass(frozen=True)
class Binary:
    path: Path
    build_seconds: float


def digest(parts: Iterable[Path | str]) -> str:
    hashes = (hashlib.sha256(part.read_bytes() if isinstance(part, Path) else part.encode()) for part in parts)
    return hashlib.sha256(b"".join(one.digest() for one in hashes)).hexdigest()[:16]


def on_all_cores(make: Callable[[T], U], items: Iterable[T]) -> list[U]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(make, items))


def build_tool(work: Path) -> Path:
    note("Building the tool")
    folder = work / "tool"
    parts = ["-DCONSTSHAPE_BUILD_TOOL=ON", "-DCONSTSHAPE_BUILD_TESTS=OFF", "-DCONSTSHAPE_BUILD_EXAMPLES=OFF"]
    run(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *parts])
    run(["cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0)))])
    return folder / "tools/constshape/constshape"


class Builder:
    def __init__(self, work: Path, tool: Path, flags: str) -> None:
        self.work, self.tool = work, tool
        self.compiler = shlex.split(os.environ.get("CXX") or "g++")
        self.flags = ["-std=c++20", *shlex.split(flags)]
        self.version = run([*self.compiler, "--version"]).splitlines()[0]
        target = run([*self.compiler, *self.flags, "-dM", "-E", "-x", "c++", os.devnull])  # What `native` means here.
        self.context = digest([self.version, *sorted(target.splitlines()), *sorted(ROOT.glob("include/**/*.hpp"))])

    def project(self, model: Model, *options: str) -> Project:
        def make(folder: Path) -> None:
            run([self.tool, "import", model.source, *options, "-o", folder])
            run([self.tool, "check", model.source, *options, "--json", folder / "summary.json"])

        return Project(self.cached(f"projects/{model.name}-{digest([self.tool, model.source, *options])}", make))

    def program(self, model: Model, project: Project, *flags: str) -> Binary:
        return self.compile(f"{model.name}-program", project.folder / "main.cpp", ["-s", *flags], project)

    def engine(self, model: Model) -> Path:
        flags = [*LIBRARY, "-DBENCHMARK_NET=model::Net"]
        return self.compile(f"{model.name}-engine", HERE / "engine.cpp", flags, self.project(model)).path

    def peak(self) -> Path:
        return self.compile("peak", HERE / "peak.cpp", LIBRARY).path

    def compile(self, name: str, source: Path, flags: list[str], project: Project | None = None) -> Binary:
        flags = [*self.flags, *flags]
        headers = [project.folder / "network.hpp"] if project else []

        def make(folder: Path) -> None:
            note(f"Building {name}")
            includes = [f"-I{ROOT}/include", *(f"-I{header.parent}" for header in headers)]
            seconds = cpu_seconds([*self.compiler, *flags, *includes, source, "-o", folder / name])
            (folder / "seconds").write_text(str(seconds))

        folder = self.cached(f"binaries/{name}-{digest([self.context, source, *headers, *flags])}", make)
        return Binary(folder / name, float((folder / "seconds").read_text()))

    def cached(self, name: str, make: Callable[[Path], None]) -> Path:
        """A folder that is whole if it exists."""
        folder = self.work / name
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.work) as parent:
                staging = Path(parent, "staging")
                staging.mkdir()
                make(staging)
                staging.rename(folder)
        return folder
