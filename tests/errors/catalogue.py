"""Keep docs/errors.md equal to what the compiler prints.

There, `<!-- layers/zero_stride -->` is followed by the faulty lines of that case and by its message. With the word
`whole` the case is shown whole, and with `facts` the message is the one of clang 14 and nvcc.
"""

import re
import textwrap
from pathlib import Path

from cases import Program

PAGE = Path(__file__).resolve().parents[2] / "docs/errors.md"
ENTRY = re.compile(
    r"^<!-- (?P<case>\w+/\w+)(?: (?P<form>whole|facts))? -->\n(?P<body>(?:```\w+\n(?s:.*?)^```\n)*)", re.MULTILINE
)


def message(output: str, form: str | None) -> str | None:
    """None if this compiler does not print that form."""
    if form == "facts":
        facts = re.search(r"Facts<(.*?)>>::report", output)
        return facts and re.sub(r"constshape::fact::|(?<=\d)L+", "", facts[1])
    sentence = re.search(r'note: .*?Says<\S*?Literal<\d+>\{"(.*)"\}>::ok', output)
    return sentence and re.sub(r"\\(.)", r"\1", sentence[1])


def body(entry: re.Match[str], program: Program, output: str) -> str:
    said = message(output, entry["form"])
    if said is None:
        return entry["body"]
    code = program.whole if entry["form"] == "whole" else program.changed
    shown = "" if entry["form"] == "facts" else f"```cpp\n{code}\n```\n"
    return f"{shown}```text\n{textwrap.fill(said, 116, break_on_hyphens=False)}\n```\n"


def refreshed(results: dict[str, tuple[Program, str]]) -> str:
    """The page, with what the programs that were compiled gave."""

    def refresh(entry: re.Match[str]) -> str:
        heading = entry[0].removesuffix(entry["body"])
        return heading + body(entry, *results[entry["case"]]) if entry["case"] in results else entry[0]

    return ENTRY.sub(refresh, PAGE.read_text())


def is_current(page: str) -> bool:
    """Line numbers may differ, since they move whenever a case is added."""

    def essence(text: str) -> str:
        return re.sub(r"(app\.cpp:|line[ <])\d+", "", " ".join(text.split()))

    return essence(page) == essence(PAGE.read_text())


def gaps(programs: list[Program]) -> set[str]:
    """The kinds of fault that have no entry, and the entries that have no case."""
    kinds = {program.name: program.expected.kind for program in programs if program.expected}
    shown = {entry["case"] for entry in ENTRY.finditer(PAGE.read_text())}
    unshown = set(kinds.values()) - {kinds.get(name) for name in shown}
    return {kind for kind in unshown if kind} | (shown - kinds.keys())
