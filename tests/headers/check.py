#!/usr/bin/env python3
"""Checks the headers: the order of their folders, what constshape.hpp costs, and with --alone that each stands alone.

usage: check.py CXX [--alone] [FLAG]...
"""

import platform
import re
import subprocess
import sys
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
ROOT = INCLUDE / "constshape"
# A folder includes only those before it, and a back end includes neither another nor the review.
FOLDERS = [
    "config",
    "target",
    "diagnostics",
    "shape",
    "padding",
    "quant",
    "primitives",
    "graph",
    "ops",
    "aliases",
    "hints",
    "plan",
    "stream",
    "weights",
    "io",
    "review",
    "report",
    "backends",
    "compare",
    "profile",
    "runner",
]
HEAVY = {"vector", "string", "memory", "iostream", "ostream", "sstream", "algorithm", "functional", "cuda_runtime.h"}


def includes(header):
    return re.findall(r"^#\s*include <(.*?)>", header.read_text(), re.MULTILINE)


def own_includes(header):
    return [name for name in includes(header) if not name.endswith("_macros.hpp")]


def misplaced_includes():
    for header in ROOT.glob("*/**/*.hpp"):
        ours = header.relative_to(ROOT).parts
        for name in includes(header):
            if not name.startswith("constshape/"):
                continue
            theirs = name.split("/")[1:]
            from_back_end = ours[0] == theirs[0] == "backends" and theirs[1] not in (ours[1], "common")
            to_report = ours[0] == "backends" and theirs[0] in ("review", "report")
            if theirs[0] not in FOLDERS[: FOLDERS.index(ours[0]) + 1] or from_back_end or to_report:
                yield f"{header} may not include {name}"


def heavy_includes():
    seen, waiting = set(), ["constshape/constshape.hpp", "constshape/micro.hpp"]
    while waiting:
        header = waiting.pop()
        for name in set(includes(INCLUDE / header)) - seen:
            seen.add(name)
            if name.startswith("constshape/"):
                waiting.append(name)
            elif name in HEAVY:
                yield f"{header} brings <{name}> into constshape.hpp or micro.hpp"


def dependent_headers(compiler, flags, alone):
    # These need other libraries. tests/cuda and tests/views compile them.
    others = re.compile("cuda|^opencv|^eigen")
    headers = [h for h in ROOT.glob("**/*.hpp" if alone else "*.hpp") if not others.search(str(h.relative_to(ROOT)))]
    # A header that another includes before anything else stands alone there.
    first = {INCLUDE / name for header in headers for name in own_includes(header)[:1]}
    for header in sorted(set(headers) - first):
        if header.parent.name == "int8" and header.parent.parent.name == "cpu":
            if header.name == "neon.hpp" or platform.machine() != "x86_64":
                continue  # tests/vectors compiles these.
            target = ["-march=x86-64-v3"]
        else:
            target = []
        command = [compiler, "-std=c++20", "-fno-exceptions", "-fno-rtti", f"-I{INCLUDE}", *flags, *target]
        command.append("-fsyntax-only")
        source = f"#include <{header.relative_to(INCLUDE)}>\n"
        done = subprocess.run([*command, "-xc++", "-"], input=source, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            yield f"{header} does not compile alone:\n{done.stderr[:1000]}"


def main():
    compiler, *rest = sys.argv[1:]
    flags = [flag for flag in rest if flag != "--alone"]
    problems = [*misplaced_includes(), *heavy_includes(), *dependent_headers(compiler, flags, "--alone" in rest)]
    print("\n".join(problems) or "The headers are in order.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
