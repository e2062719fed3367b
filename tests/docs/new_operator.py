#!/usr/bin/env python3
"""Adds the operator of docs/contributing.md to a copy of the headers, as the page says, and runs its test.

usage: new_operator.py CXX [FLAG]...
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from steps import ROOT, blocks_of


def main():
    compiler, *flags = sys.argv[1:]
    blocks = blocks_of((ROOT / "docs/contributing.md").read_text())
    files = {block.saved_as: block.code for block in blocks if block.saved_as}
    ((listing, line),) = [(block.added_to, block.code) for block in blocks if block.added_to]
    (test,) = [path for path in files if path.startswith("tests/")]
    (folder,) = {Path(path).parent for path in files if path != test}  # The page promises that it takes only one.

    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        shutil.copytree(ROOT / "include", copy / "include")
        (copy / folder).mkdir()
        (copy / test).parent.mkdir(parents=True)
        for path, code in files.items():
            (copy / path).write_text(code)
        (copy / listing).write_text(line + (copy / listing).read_text())
        command = [compiler, "-std=c++20", "-Wall", "-Wextra", "-Werror", "-Iinclude", f"-I{ROOT / 'tests'}", *flags]
        subprocess.run([*command, "-DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN", test, "-o", "test"], cwd=copy, check=True)
        return subprocess.run([copy / "test"], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
