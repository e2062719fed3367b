"""Read the programs that check.py compiles.

A file of cases is valid C++. Each case is a namespace, under a comment that says what its error must hold:

    // bad_option: stem stride 0 | ".stride is 0 along H" "Make it at least 1"
    namespace zero_stride {
    ... {.filters = 8, .kernel = 3, .stride = 2});  // faulty line: stride = 2 => stride = 0
    }  // namespace zero_stride

The comment gives the FaultKind, the words that every compiler must print, and then the phrases of the full message,
which clang 14 and nvcc cannot print. The faulty program is the file without its other cases, and with each "=>"
applied to its own line. "// fault: a => b" changes a line that the error need not name.

In place of a FaultKind, `no_kind` is for an error that has none, and `compilers_own` for a slip that the compiler
reports itself.
"""

import re
import shlex
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

CASE = re.compile(
    r"^// (?P<kind>[a-z_]+):(?P<words>.*\n(?://.*\n)*)"
    r"namespace (?P<name>\w+) \{\n(?P<code>(?s:.*?))^\}  // namespace (?P=name)\n",
    re.MULTILINE,
)
CHANGE = re.compile(r"(?P<code>.*)// fault(?:y line)?: (?P<old>.+?) =>(?P<new>.*)")


@dataclass
class Expected:
    words: list[str]
    line: int | None
    kind: str | None = None
    phrases: list[str] = field(default_factory=list)
    compilers_own: bool = False


@dataclass
class Program:
    name: str
    source: str
    expected: Expected | None = None  # None if it must compile.
    slow: bool = False
    whole: str = ""  # The faulty case, for the catalogue.
    changed: str = ""  # Only its marked lines.


def faulty_line(source: str) -> int | None:
    return next((number for number, line in enumerate(source.splitlines(), 1) if "// faulty line" in line), None)


def acceptance_program(path: Path) -> Program:
    source = path.read_text()
    if path.name.startswith("accepts_"):
        return Program(path.stem, source)
    words = source.splitlines()[0].split("must mention:")[1].split()
    return Program(path.stem, source, Expected(words, faulty_line(source)))


def apply_change(line: str) -> str:
    change = CHANGE.fullmatch(line)
    if not change:
        return line
    if change["code"].count(change["old"]) != 1:
        raise ValueError(f"`{change['old']}` must occur once in: {line}")
    return change["code"].replace(change["old"], change["new"].strip()).rstrip()


def only_case(source: str, name: str) -> str:
    """The other cases become blank lines, so that an error's line is the file's own."""
    return CASE.sub(lambda case: case[0] if case["name"] == name else "\n" * case[0].count("\n"), source)


def shown(lines: list[str]) -> str:
    return textwrap.dedent("\n".join(apply_change(line).split("  // fault")[0] for line in lines))


def programs_in(path: Path) -> list[Program]:
    source = path.read_text()
    slow = path.name.startswith("slow_")
    cases = list(CASE.finditer(source))
    if len(cases) != len(re.findall(r"^namespace \w+ \{", source, re.MULTILINE)):
        raise ValueError(f"a namespace in {path} is not a case")
    programs = [Program(f"{path.stem}/corrected", source, slow=slow)]
    for case in cases:
        alone = only_case(source, case["name"])
        words, _, phrases = case["words"].replace("\n//", " ").partition("|")
        kind = None if case["kind"] in {"no_kind", "compilers_own"} else case["kind"]
        expected = Expected(shlex.split(words), faulty_line(alone), kind, shlex.split(phrases))
        expected.compilers_own = case["kind"] == "compilers_own"
        faulty = "\n".join(apply_change(line) for line in alone.split("\n"))
        declaration = re.split(r"^(?:#include|static_assert(?!.*// fault))", case["code"], flags=re.MULTILINE)[0]
        lines = declaration.splitlines()
        marked = [line.strip() for line in case["code"].splitlines() if "// fault" in line]
        programs.append(Program(f"{path.stem}/{case['name']}", faulty, expected, slow, shown(lines), shown(marked)))
    return programs
