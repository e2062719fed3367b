#!/usr/bin/env python3
"""Check that each fault gives one short compiler error, and that its corrected form compiles.

In tests/acceptance, accepts_*.cpp must compile and rejects_*.cpp must not. Each file in tests/errors/cases must
compile as it stands, and cases.py makes its faulty programs. A faulty program must give exactly one error, in at most
25 lines and 2,500 bytes, that holds the expected words and the faulty line.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import catalogue
from cases import Expected, Program, acceptance_program, programs_in

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
MAX_LINES, MAX_BYTES = 25, 2500
MAX_LINES_OF_TWO = 35  # The compiler's own error, and one of ours.
ERROR = re.compile(r"^.*\berror(?: #[\w-]+)?: .*$", re.MULTILINE)


@dataclass
class Compiler:
    command: list[str]
    folders: list[Path]
    library: Path
    scratch: Path
    precompiled: dict[str, Path] = field(default_factory=dict)

    def run(self, folder: Path, *arguments: str) -> tuple[bool, str]:
        """Paths are short and relative, so that the length of an error does not depend on where the project is."""
        (folder / "include").symlink_to(self.library)
        (folder / "cases").symlink_to(HERE / "cases")
        folders = [f"-I{each}" for each in ["include", "cases", *self.folders]]
        standard = [] if any(flag.startswith("-std=") for flag in self.command) else ["-std=c++20"]
        command = [*self.command, *standard, *folders, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)
        return done.returncode == 0, done.stdout + done.stderr

    def precompile(self, header: str) -> None:
        """Most of a case's time goes on its first header. Only clang prints the same errors if that is precompiled."""
        if "clang" not in Path(self.command[0]).name:
            return
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        if self.run(folder, "-xc++-header", f"include/{header}", "-o", "first.pch")[0]:
            self.precompiled[header] = folder

    def compile(self, program: Program) -> tuple[bool, str]:
        mode = ["-x", "cu", "-ptx"] if "nvcc" in Path(self.command[0]).name else ["-fsyntax-only"]
        precompiled = self.precompiled.get(first_header(program))
        if precompiled:
            mode += ["-include-pch", str(precompiled / "first.pch")]
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            Path(folder, "app.cpp").write_text(program.source)
            compiled, output = self.run(Path(folder), *mode, "app.cpp")
        return compiled, output.replace(f"{precompiled}/", "") if precompiled else output


def first_header(program: Program) -> str:
    """Of a faulty program, if nothing but comments comes before it."""
    found = re.match(r"(?://.*\n|\n)*#include <(constshape/.*)>", program.source)
    return found[1] if found and program.expected else ""


def own_words(output: str, source: str) -> str:
    """What the compiler says, without the lines that it echoes, and with strings that it spells in pieces joined."""
    echoed = [line.strip() for line in source.splitlines() if len(line.strip()) > 8]
    text = "\n".join(line for line in output.splitlines() if not any(echo in line for echo in echoed))
    text = re.sub(r"(?:'.'(?:, )?){2,}", lambda run: "".join(re.findall(r"'(.)'", run.group())), text)
    text = re.sub(r'"\}, Literal<\d+>\{"', "", text)
    return re.sub(r"include/\S+?(:\d+(:\d+)?|\(\d+\))|Literal<\d+>", "", text)


def names_line(text: str, line: int) -> bool:
    return re.search(rf"app\.cpp[:(]{line}\b|::line<{line}L*>|line {line} of app\.cpp", text) is not None


def acceptable_lines(line: int, source: str, text: str) -> list[int]:
    """For a call on several lines, nvcc's __builtin_LINE can give the last of them. The others give the first."""
    if "detected during:" not in text:
        return [line]
    return [line, next(number for number, code in enumerate(source.splitlines(), 1) if number >= line and ";" in code)]


def missing_words(expected: Expected, source: str, text: str) -> list[str]:
    words = list(expected.words)
    if expected.kind:
        words.append(f"FaultKind::{expected.kind}")
    if "Facts<" not in text:
        words += expected.phrases
    missing = [word for word in words if not re.search(rf"(?<!\d){re.escape(word)}(?!\d)", text)]
    if expected.line and not any(names_line(text, line) for line in acceptable_lines(expected.line, source, text)):
        missing.append(f"line {expected.line}")
    return missing


def misleads(expected: Expected, compiled: bool, output: str) -> str | None:
    """The compiler's own error comes first, at the faulty line. One of ours may follow, if it points back to that."""
    if compiled:  # Clang takes options in any order.
        return None if "-Wreorder-init-list" in output else "compiles"
    line = expected.line or 0
    first, *others = ERROR.findall(output)
    at_line = names_line(output if "is misspelt" in first else first, line)
    if not at_line or not all(word in output for word in expected.words):
        return "does not start at the faulty line"
    ours = [error for error in others if error.startswith("include/") and "is misspelt" not in error]
    if len(ours) > 1 or not all("mend that alone" in error or "out of order" in error for error in ours):
        return "goes on to a misleading error"
    return f"prints {len(output.splitlines())} lines" if output.count("\n") > MAX_LINES_OF_TWO else None


def problem(program: Program, compiled: bool, output: str) -> str | None:
    if program.expected is None:
        return None if compiled else "does not compile"
    if program.expected.compilers_own:
        return misleads(program.expected, compiled, output)
    if compiled:
        return "compiles"
    if (errors := len(ERROR.findall(output))) != 1:
        return f"gives {errors} errors"
    if output.count("\n") > MAX_LINES or len(output.encode()) > MAX_BYTES:
        return f"prints {len(output.splitlines())} lines and {len(output.encode())} bytes"
    missing = missing_words(program.expected, program.source, own_words(output, program.source))
    return f"does not mention {missing}" if missing else None


def kinds_with_no_case(programs: list[Program]) -> set[str]:
    header = (INCLUDE / "constshape/diagnostics/fault.hpp").read_text()
    enumerators = header.split("enum class FaultKind")[1].split("}")[0]
    covered = {program.expected.kind for program in programs if program.expected}
    return set(re.findall(r"^ *(\w+),", enumerators, re.MULTILINE)) - covered - {"none"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", required=True, help="such as g++-12, nvcc or 'clang++-19 -std=c++2c'")
    parser.add_argument("-I", "--include", action="append", default=[], type=Path, help="another include folder")
    parser.add_argument("--library", default=INCLUDE, type=Path, help="a folder to use in place of include/")
    parser.add_argument("--full", action="store_true", help="add the slow cases, which have thousands of layers")
    parser.add_argument("--cases", type=Path, help="run this file of cases instead")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each error")
    parser.add_argument("--write-catalogue", action="store_true", help="refresh docs/errors.md from this compiler")
    parser.add_argument("pattern", nargs="?", default="", help="run only the programs whose names match this")
    args = parser.parse_args()

    programs = [acceptance_program(path) for path in sorted((HERE.parent / "acceptance").glob("*.cpp"))]
    programs += [program for path in sorted((HERE / "cases").glob("*.cpp")) for program in programs_in(path)]
    if untested := kinds_with_no_case(programs):
        sys.exit(f"no case gives {sorted(untested)}")
    if not args.pattern and (gaps := catalogue.gaps(programs)):
        sys.exit(f"docs/errors.md and the cases differ in {sorted(gaps)}")
    if args.cases:
        programs = programs_in(args.cases)
    matching = [program for program in programs if re.search(args.pattern, program.name)]
    chosen = [program for program in matching if args.full or not program.slow]

    failures = 0
    results = {}
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        folders = [folder.resolve() for folder in args.include]
        compiler = Compiler(shlex.split(args.compiler), folders, args.library.resolve(), Path(scratch).resolve())
        list(pool.map(compiler.precompile, set(map(first_header, chosen)) - {""}))
        for program, (compiled, output) in zip(chosen, pool.map(compiler.compile, chosen), strict=True):
            why = problem(program, compiled, output)
            failures += why is not None
            results[program.name] = (program, output)
            if why or args.show:
                print(f"{'FAILED ' if why else ''}{program.name} {why or ''}\n{output[: 2 * MAX_BYTES]}", flush=True)
    page = catalogue.refreshed(results)
    if args.write_catalogue:
        catalogue.PAGE.write_text(page)
    elif not catalogue.is_current(page):
        failures += 1
        print("FAILED docs/errors.md is not what the compiler prints. Run this with --write-catalogue.")
    skipped = len(matching) - len(chosen)
    print(f"{args.compiler}: {len(chosen) - failures} passed, {failures} failed, {skipped} skipped (see --full)")
    return 1 if failures or not chosen else 0


if __name__ == "__main__":
    sys.exit(main())
