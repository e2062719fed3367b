#!/usr/bin/env python3
"""Checks what tools/single_header.py writes. With --full, every acceptance program and lesson is compiled against it.

usage: single_header.py CXX BOOST_FOLDER [--full]
"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
COMPILER, BOOST = sys.argv[1:3]
MAX_BYTES = 900_000  # Compiler Explorer's built-in limit on a request is 1 MB, and it also holds the user's program.
only_in_full = unittest.skipUnless("--full" in sys.argv, "needs --full")


def run(*command, source=None):
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def generated(*arguments):
    return subprocess.check_output([sys.executable, PROJECT / "tools/single_header.py", *arguments], text=True)


class SingleHeader(unittest.TestCase):
    def library_of(self, *names):
        """A folder to use in place of include/, in which each of these headers is a single one."""
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        folder = Path(scratch.name, "constshape")
        folder.mkdir()
        for name in names:
            (folder / name).write_text(generated(name))
        return scratch.name

    def test_it_can_be_pasted_above_a_program_and_needs_no_boost(self):
        header = generated("--hana", BOOST)
        self.assertLess(len(header.encode()), MAX_BYTES)
        self.assertNotRegex(header, r"include [<\"](boost|constshape)/")
        program = (PROJECT / "tests/acceptance/accepts_networks.cpp").read_text()
        source = header + program.replace("#include <constshape/constshape.hpp>", "")
        done = run(COMPILER, "-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-xc++", "-", source=source)
        self.assertEqual(done.returncode, 0, done.stderr[:2000])

    @only_in_full
    def test_the_acceptance_programs_compile_or_give_one_short_error(self):
        options = [f"--compiler='{COMPILER}'", f"--include={BOOST}", f"--library={self.library_of('constshape.hpp')}"]
        done = run(sys.executable, "-B", PROJECT / "tests/errors/check.py", *options, "accepts_|rejects_")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @only_in_full
    def test_each_lesson_compiles_and_its_mistake_is_one_short_error(self):
        library = self.library_of("constshape.hpp", "summary.hpp")
        lessons = sorted((PROJECT / "examples/lessons").glob("*.cpp"))
        self.assertTrue(lessons)
        for lesson in lessons:
            with self.subTest(lesson=lesson.name):
                command = [COMPILER, "-std=c++20", f"-I{library}", f"-I{BOOST}", "-fsyntax-only", lesson]
                done = run(*command)
                self.assertEqual(done.returncode, 0, done.stderr[:2000])
                said = run(*command, "-DMISTAKE").stderr
                self.assertEqual(said.count("error: "), 1, said)
                self.assertIn("constshape: ", said)
                self.assertLessEqual(said.count("\n"), 25, said)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
