#!/usr/bin/env python3
"""Builds the reference, and checks that it describes every public name and gives each option's default.

One comment serves all the overloads of a name. An enumerator may instead be named, in backquotes, by its enum's.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
# These mean what they do in the standard library.
STANDARD = re.compile(r"operator\W.*|~.*|begin|end|data|size|empty|push_back|c_str")
# An initialiser that only marks an option as left out.
NO_VALUE = re.compile(r"|\{\}|= unset")
SAYS_DEFAULT = re.compile(r"[Rr]equired|[Ll]eft out")

PLANTED = """
namespace constshape {
struct PlantedType {};
/// Has options.
struct PlantedOptions {
  int bare = 1;
  int vague = unset;  ///< Says nothing of a default.
  int sound = unset;  ///< Required.
};
/// Names only `first`.
enum class PlantedEnum { first, second };
/// Names `planted_one` and `planted_two`.
int planted_one();
int planted_two();
int planted_three();
template <class T>
using PlantedAlias = detail::Hidden<T>;
namespace detail {
int planted_detail();
}  // namespace detail
}  // namespace constshape
#define CONSTSHAPE_PLANTED 1
"""
PLANTED_GAPS = {
    "constshape::PlantedType has no comment",
    "constshape::PlantedOptions::bare has no comment",
    "constshape::PlantedOptions::vague does not say that it is required, or what it is if left out",
    "constshape::PlantedEnum::second has no comment",
    "constshape::planted_three has no comment",
    "constshape::PlantedAlias has no comment",
    "CONSTSHAPE_PLANTED has no comment",
}


def text_of(element, *tags):
    return "".join("".join(part.itertext()) for tag in tags for part in element.findall(tag)).strip()


def comment(element):
    return text_of(element, "briefdescription", "detaileddescription")


def entries(xml):
    """Gives each public name, and whether this declaration of it is described."""
    for file in sorted(xml.glob("*.xml")):
        for compound in ElementTree.parse(file).iterfind("compounddef"):
            kind, scope = compound.get("kind"), compound.findtext("compoundname")
            if kind in ("class", "struct", "concept") and compound.get("prot") != "private":
                yield scope, compound, bool(comment(compound))
            for member in compound.iterfind("sectiondef/memberdef[@prot='public']"):
                name = member.findtext("name")
                is_function = member.get("kind") in ("function", "friend")
                if is_function and (STANDARD.fullmatch(name) or name == scope.split("::")[-1]):
                    continue
                # `PaddingPolicy` describes these of each policy. The `name` of an option type is for error messages.
                if member.get("static") == "yes" and name in ("name", "place"):
                    continue
                if member.get("kind") == "friend":  # It is declared outside the class too.
                    continue
                name = member.findtext("qualifiedname") or name
                yield name, member, bool(comment(member))
                quoted = {"".join(code.itertext()) for code in member.iterfind("./*/para//computeroutput")}
                for value in member.iterfind("enumvalue"):
                    label = value.findtext("name")
                    yield f"{name}::{label}", value, bool(comment(value)) or label in quoted


def gaps(include):
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([ROOT / "tools/reference/build.sh", scratch, include], check=True, stdout=subprocess.DEVNULL)
        found = list(entries(Path(scratch, "xml")))
    # A type and a function, or an alias and the members behind it, may have one name. Each needs its own comment.
    described = {(name, element.get("kind")) for name, element, is_described in found if is_described}
    problems = {f"{name} has no comment" for name, element, _ in found if (name, element.get("kind")) not in described}
    for name, element, is_described in found:
        is_option = re.search(r"Options::\w+$", name) and element.get("kind") == "variable"
        has_value = not NO_VALUE.fullmatch(text_of(element, "initializer"))
        if is_option and is_described and not has_value and not SAYS_DEFAULT.search(comment(element)):
            problems.add(f"{name} does not say that it is required, or what it is if left out")
    return problems, {name for name, _, _ in found}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        include = shutil.copytree(ROOT / "include", Path(scratch, "include"))
        Path(include, "constshape/planted.hpp").write_text(PLANTED)
        problems, names = gaps(include)
    # The planted gaps show that the check can fail, and the manual that no name was lost on the way to Doxygen.
    found = sorted(problems - PLANTED_GAPS) + [f"the check missed that {gap}" for gap in PLANTED_GAPS - problems]
    pages = [ROOT / "README.md", *(page for page in ROOT.glob("docs/*.md") if page.name != "contributing.md")]
    used = {name for page in pages for name in re.findall(r"\bcs::(\w+(?:::\w+)?)", page.read_text())}
    scopes = {name.rsplit("::", 1)[0] for name in names}
    found += [f"the reference lacks {name}" for name in sorted(used) if f"constshape::{name}" not in names | scopes]
    print("\n".join(found) or f"The reference has all {len(names)} public names.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
