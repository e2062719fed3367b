#!/usr/bin/env python3
"""Follows docs/tutorial.md in an empty folder, from its second step on, with the active Python environment.

usage: tutorial.py [--with-pytorch]

A command must print the text block that follows it, where "..." stands for any lines. It must fail if, and only if,
the page speaks of an error there. Without --with-pytorch no `python` command is run: the files in tutorial/ stand in
for the training, and this script compares the scores.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from steps import ROOT, blocks_of

sys.path.insert(0, str(ROOT / "tests/tool"))
from harness import read_npy  # noqa: E402


def squeezed(text):
    return " ".join(text.split())


def follow(page, folder, with_pytorch):
    blocks = blocks_of(page)
    exports = ""  # Each block has a shell of its own, where the reader has one for all.
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if block.saved_as:
            (folder / block.saved_as).write_text(block.code)
        if block.language != "sh" or (block.code.startswith("python ") and not with_pytorch):
            continue
        shown = following.code if following and following.language == "text" else ""
        must_fail = bool(shown) and "error" in following.lead + shown
        done = subprocess.run(
            ["bash", "-ec", exports + block.code], cwd=folder, capture_output=True, text=True, check=False
        )
        exports += "".join(re.findall(r"^export .*\n", block.code, re.MULTILINE))
        printed = done.stdout + done.stderr
        pattern = ".*".join(re.escape(squeezed(part)) for part in shown.split("\n...\n"))
        if (done.returncode != 0) != must_fail or not re.search(pattern, squeezed(printed)):
            sys.exit(f"{block.code}exited with {done.returncode}, and printed:\n{printed}\nThe page shows:\n{shown}")


def main():
    page = (ROOT / "docs/tutorial.md").read_text()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "tutorial")
        with_pytorch = "--with-pytorch" in sys.argv
        if with_pytorch:
            folder.mkdir()
        else:
            shutil.copytree(Path(__file__).with_suffix(""), folder)
        follow(page[page.index("\n## 2.") :], folder, with_pytorch)
        got, expected = (read_npy(folder / name).values for name in ("output.npy", "expected.npy"))
    if not all(abs(a - b) <= 1e-4 for a, b in zip(got, expected, strict=True)):
        sys.exit(f"The program gave {got}, and PyTorch {expected}.")
    print("The tutorial works.")


if __name__ == "__main__":
    main()
