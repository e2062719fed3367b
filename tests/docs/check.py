#!/usr/bin/env python3
"""Compiles the C++ of the README and the docs, and checks their links.

usage: check.py CXX [FLAG]...

A page's blocks make one program. A block that starts with the line REFUSED must fail, and with g++ the error must hold
the text block that follows it.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REFUSED = "// This does not compile."
PRELUDE = """
#include <constshape/compare.hpp>
#include <constshape/cpu.hpp>
#include <constshape/io.hpp>
namespace cs = constshape;
"""


def with_prelude(command, folder):
    """Every page starts with the same headers, so they are compiled once."""
    header = Path(folder, "prelude.hpp")
    header.write_text(PRELUDE)
    subprocess.run([*command, "-xc++-header", str(header), "-o", f"{header}.gch"], check=True)
    return [*command, "-include", str(header), "-fsyntax-only"]


def compile_text(command, text):
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "app.cpp")
        source.write_text('#line 1 "app.cpp"\n' + text)
        done = subprocess.run([*command, str(source)], capture_output=True, text=True, check=False)
    return done.returncode == 0, done.stderr


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """Those of its headings, as GitHub spells them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def problems(page, command, prints_sentences):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link to {path}#{anchor} is broken"
    if page.name == "cuda.md":  # Its code needs nvcc.
        return
    if page.name == "errors.md":  # Its code is that of tests/errors.
        return

    blocks = re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    program = "".join(code for language, code in blocks if language == "cpp" and not code.startswith(REFUSED))
    if program:
        compiled, errors = compile_text(command, program)
        if not compiled:
            yield errors[:3000]
    for (_, code), (_, shown) in zip(blocks, blocks[1:], strict=False):
        if code.startswith(REFUSED):
            compiled, errors = compile_text(command, code)
            if compiled or (prints_sentences and " ".join(shown.split()) not in errors):
                yield f"the error is not the one shown:\n{errors}"


def main():
    compiler, *flags = sys.argv[1:]
    command = [compiler, "-std=c++20", f"-I{ROOT / 'include'}", *flags]
    version = subprocess.run([compiler, "--version"], capture_output=True, text=True, check=True).stdout
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
    with tempfile.TemporaryDirectory() as scratch:
        command = with_prelude(command, scratch)
        found = [f"{page.name}: {why}" for page in pages for why in problems(page, command, "clang" not in version)]
    print("\n".join(found) or f"All {len(pages)} pages are in order.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
