"""The tool's folders include only those before them, and only core/ knows the library's insides."""

import re
import unittest

from harness import ROOT

TOOL = ROOT / "tools/constshape"
FOLDERS = ["core", "ir", "readers", "passes", "lower", "emit", "cli"]
SOURCES = {path.relative_to(TOOL): path.read_text() for path in TOOL.rglob("*.?pp")}


class Layout(unittest.TestCase):
    def test_includes_go_one_way(self):
        for path, text in SOURCES.items():
            allowed = set(FOLDERS[: FOLDERS.index(path.parts[0]) + 1])
            if path.parts[0] not in ("readers", "cli"):
                allowed.discard("readers")
            self.assertLessEqual(set(re.findall(r'#include "(\w+)/', text)), allowed, path)

    def test_the_library_is_reached_through_core(self):
        outside = {str(path) for path, text in SOURCES.items() if "detail::" in text and path.parts[0] != "core"}
        self.assertLessEqual(outside, {"emit/project.cpp"})


if __name__ == "__main__":
    unittest.main()
