#!/usr/bin/env python3
"""Looks for spills in the kernels' inner loops: spills.py OBJDUMP OBJECT...

An inner loop is one that multiplies vectors and holds no other loop. It spills if it moves a vector to or from the
stack. Reads x86-64 and aarch64 objects that were built with -O2.
"""

import re
import subprocess
import sys
from collections.abc import Iterator

# The functions that hold a register tile. Winograd's transforms keep an array on the stack on purpose.
TILES = re.compile(r"::(run_tiles?|multiply_tile|run_block|sum_tile)<|::(MatrixVector|Depthwise)Kernel<.*::run\(")
MULTIPLIES = re.compile(r"^(fmla|smlal|sdot|vfmadd|vpmaddwd|(\{vex\} )?vpdpbusd)")
BRANCH = re.compile(r"^(?:j\w+|b|b\.\w+|cbn?z|tbn?z)\s.*?\b([0-9a-f]+) <")
SPILL = re.compile(r"^(ldu?r|stu?r|ldp|stp)\s+[qds]\d+.*\[(sp|x29)\b|^(?=.*%[xyz]mm).*\(%r[sb]p\)")

Code = list[tuple[int, str]]


def functions(objdump: str, path: str) -> Iterator[tuple[str, Code]]:
    text = subprocess.run([objdump, "-dC", "--no-show-raw-insn", path], capture_output=True, text=True, check=True)
    for name, body in re.findall(r"^[0-9a-f]+ <(.*)>:\n((?: .*\n)+)", text.stdout, re.MULTILINE):
        yield (
            name,
            [
                (int(at, 16), instruction)
                for at, instruction in re.findall(r"^ *([0-9a-f]+):\t(.*)", body, re.MULTILINE)
            ],
        )


def inner_loops(code: Code) -> Iterator[list[str]]:
    jumps = ((int(found[1], 16), at) for at, instruction in code if (found := BRANCH.match(instruction)))
    loops = [(start, end) for start, end in jumps if start <= end]
    for start, end in loops:
        body = [instruction for at, instruction in code if start <= at <= end]
        straight = not any(BRANCH.match(instruction) for instruction in body[:-1])
        if straight and any(MULTIPLIES.match(instruction) for instruction in body):
            yield body


def main(objdump: str, *paths: str) -> None:
    loops = spilling = 0
    for path in paths:
        for name, code in functions(objdump, path):
            for body in inner_loops(code) if TILES.search(name) else ():
                loops += 1
                if spills := [instruction for instruction in body if SPILL.match(instruction)]:
                    spilling += 1
                    short = re.sub(r"constshape::(cpu::\w+::)?detail::", "", name.partition("(")[0])
                    print(f"{len(spills)} of {len(body)} instructions, such as `{spills[0]}`, in {short}")
    print(f"{spilling} of {loops} inner loops spill")
    sys.exit(1 if spilling or not loops else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
