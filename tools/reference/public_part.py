"""Copies what a user may name in the headers, for Doxygen to read.

usage: public_part.py INCLUDE_FOLDER OUTPUT_FOLDER

Doxygen alone would show the machinery behind each alias, and would need markup in every header to group the names.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The group of groups.dox for each header: that of the first path which it starts with.
GROUPS = {
    "ops/conv/weights": "weights",
    "ops/custom": "custom",
    "shape/host_device": "custom",
    "ops/conv": "windows",
    "ops/pool": "windows",
    "ops/normalisation": "normalisation",
    "ops/reduce": "normalisation",
    "ops/activation": "activations",
    "ops/arithmetic": "arithmetic",
    "ops/logic": "arithmetic",
    "ops/convert": "arithmetic",
    "ops/recurrent": "streams",
    "ops/state": "streams",
    "stream": "streams",
    "ops": "layers",
    "primitives": "layers",
    "aliases": "aliases",
    "shape": "shapes",
    "padding": "policies",
    "graph/role": "weights",
    "quant": "weights",
    "weights": "weights",
    "io": "files",
    "compare": "files",
    "review": "review",
    "report": "reports",
    "backends/cuda": "cuda",
    "backends/micro": "micro",
    "backends": "cpu",
    "profile/cuda": "cuda",
    "profile": "cpu",
    "runner": "cpu",
    "version": "version",
    "": "networks",
}
# Namespaces that are not for users. The names in `fact` appear only in compiler errors.
INTERNAL = re.compile(r"\b(detail|any_target|fact|boost)\b")
# Internal types whose members a user reaches through a public alias.
ALIASED = {"ValidNetwork": "Network", "ValidStream": "Stream", "ShapeBase": "Shape", "WindowedDim": "Windowed"}
REWRITES = [
    (r"^(?!#)(.*?)(CONSTSHAPE_HOST_DEVICE|CONSTSHAPE_DETAIL_FORMULA|__device__) ", r"\1"),
    (r"^( *using \w+) =[^;]*\b(detail|Report|Checked|InputAt|OutputAt)\b[^;]*;", r"\1 = unspecified;"),
    (r"^( *(?:inline|static) constexpr [\w:* ]+?) =[^;]*(detail::|outline<|Report<|\bvalue\b|\bnode\b)[^;]*;", r"\1;"),
    (r",\s*class = (typename )?(detail::|Report<).*>$", ">"),
    (r"^(.*struct \w+) +: detail::[^{]*\{", r"\1 {"),
    (r"(?s)(\n\}\n/// \\addtogroup \w+\n/// @\{\n).*\bstruct (?:boost|std)::.*", r"\1/// @}"),
    (r"^CONSTSHAPE_DETAIL_\w*SLIPS\((.*,\n|\n)*.*", ""),
    (r"^// Outside the class.*\n(.+\n)+", ""),
    (r" = detail::code\(axis\(\"\w+\"\)\)", ""),
]


def public_lines(text: str, group: str) -> Iterator[str]:
    """The lines outside the internal namespaces, with each namespace's contents put in the group."""
    start, end = f"/// \\addtogroup {group}\n/// @{{\n", "\n/// @}"
    namespaces: list[str] = []
    in_aliased = False
    yield start
    for line in text.replace("::inline CONSTSHAPE_DETAIL_ISA", "").splitlines():
        hidden = any(INTERNAL.search(name) for name in namespaces)
        if opening := re.fullmatch(r"(inline )?namespace (\S+) \{", line):
            namespaces.append("" if opening[1] else opening[2])
            if not hidden and not opening[1] and not INTERNAL.search(opening[2]):
                yield f"{end}\n{line}\n{start}"
        elif line.startswith("}  // namespace"):
            if namespaces.pop() and not hidden:
                yield f"{end}\n}}\n{start}"
        elif (struct := re.match(r"struct (\w+).*\{$", line)) and struct[1] in ALIASED:
            in_aliased = True
            yield f"/// The members that the alias of this name gives.\nstruct {ALIASED[struct[1]]} {{"
        elif (not hidden or in_aliased) and not line.startswith(("#include", "#undef")):
            in_aliased = in_aliased and line != "};"
            yield line
    yield end


def with_shared_comments(text: str) -> Iterator[str]:
    """A comment also documents each declaration below it that it names in backquotes, up to the next comment."""
    comment: list[str] = []
    previous = ""
    for line in text.splitlines():
        if line.lstrip().startswith("///"):
            comment = [*comment, line] if previous.lstrip().startswith("///") else [line]
        elif re.fullmatch(r" *template <.*>", line):
            yield line
            continue
        elif not previous.lstrip().startswith("///") and "///<" not in line and "SourceLine at" not in line:
            declared = re.match(r"(?:  )?(?=\S)(?:.*\b(?:using|struct|define) (\w+)|.*? &?(\w+)(?:\(| =|;))", line)
            if declared and f"`{declared[1] or declared[2]}`" in "".join(comment):
                yield from comment
        previous = line
        yield line


def main() -> None:
    source, output = (Path(folder, "constshape") for folder in sys.argv[1:])
    for header in sorted(source.rglob("*.hpp")):
        path = header.relative_to(source)
        group = next(group for start, group in GROUPS.items() if path.as_posix().startswith(start))
        text = "\n".join(public_lines(header.read_text("utf-8"), group))
        for pattern, replacement in REWRITES:
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
        (output / path).parent.mkdir(parents=True, exist_ok=True)
        (output / path).write_text("\n".join(with_shared_comments(text)) + "\n", "utf-8")


if __name__ == "__main__":
    main()
