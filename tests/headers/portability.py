#!/usr/bin/env python3
"""Checks that the headers bear an old standard and foreign macros, and keep their extensions in one place.

usage: portability.py CXX [FLAG]...
"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
ROOT = INCLUDE / "constshape"
PUBLIC = sorted({*ROOT.glob("*.hpp"), ROOT / "runner/separate.hpp"} - {ROOT / "version.hpp"})
CONFIGURATION = ROOT / "config/compiler.hpp"

COMMENT_OR_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"|//.*|/\*(?s:.*?)\*/')
# A reserved name, an attribute with a namespace, assembly, or any pragma but `once`.
EXTENSION = re.compile(r"\b(?!__VA_|__cpp_)(?:__|_[A-Z])\w+|\[\[\w+::\w+|\basm\b|#\s*pragma (?!once)\w+")


def compiled(*flags, source=""):
    command = [sys.argv[1], "-std=c++20", f"-I{INCLUDE}", *sys.argv[2:], *flags]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def extensions_in(code):
    return set(EXTENSION.findall(COMMENT_OR_STRING.sub("", code)))


def preprocessed(source, *flags):
    """What is left of each of the library's files that the source includes."""
    done = compiled("-E", *flags, "-xc++", "-", source=source)
    assert done.returncode == 0, done.stderr
    parts = re.split(r'^# \d+ "(.*)".*\n', done.stdout, flags=re.MULTILINE)
    files = {}
    for name, code in zip(parts[1::2], parts[2::2], strict=True):
        if Path(name).is_relative_to(ROOT):
            files[Path(name)] = files.get(Path(name), "") + code
    return files


class Portability(unittest.TestCase):
    def test_an_old_standard_gives_one_error_that_names_the_flag(self):
        for header in PUBLIC:
            for standard in ["-std=c++17", "-std=gnu++11"]:
                with self.subTest(header=header.name, standard=standard):
                    source = f"#include <{header.relative_to(INCLUDE)}>\nusing Image = constshape::Nhwc<1, 2, 3, 4>;\n"
                    said = compiled(standard, "-fsyntax-only", "-xc++", "-", source=source).stderr
                    self.assertEqual(said.count("error:"), 1, said)
                    self.assertRegex(said, r"error: .*needs C\+\+20.*-std=c\+\+20")

    def test_public_headers_hide_macros_first_and_restore_them_last(self):
        for header in PUBLIC:
            with self.subTest(header=header.name):
                lines = [line for line in header.read_text().splitlines() if line and not line.startswith("//")]
                self.assertEqual(lines[:2], ["#pragma once", "#include <constshape/config/hide_macros.hpp>"])
                self.assertEqual(lines[-1], "#include <constshape/config/restore_macros.hpp>")

    def test_foreign_macros_break_nothing(self):
        for order in ["-UMACROS_LAST", "-DMACROS_LAST"]:
            with self.subTest(order=order):
                done = compiled(order, "-fsyntax-only", "-Wall", "-Wextra", "-Werror", HERE / "with_macros.cpp")
                self.assertEqual(done.returncode, 0, done.stderr[:2000])

    def test_the_checking_half_has_extensions_only_in_the_configuration(self):
        headers = preprocessed("#include <constshape/constshape.hpp>\n")
        found = {header: names for header in headers if (names := extensions_in(header.read_text()))}
        self.assertEqual(list(found), [CONFIGURATION], found)

    def test_no_extension_is_left_in_the_cpu_engine_once_they_are_off(self):
        source = "#include <constshape/cpu.hpp>\n#include <constshape/io.hpp>\n"
        code = "".join(preprocessed(source, "-DCONSTSHAPE_NO_EXTENSIONS").values())
        self.assertIn("namespace constshape::cpu::inline scalar", code)
        # The C library's own macros, such as HUGE_VAL and errno, expand to some.
        of_the_c_library = re.compile(r"__builtin_(huge_val|inf|nan)|__errno")
        self.assertEqual([name for name in extensions_in(code) if not of_the_c_library.match(name)], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
