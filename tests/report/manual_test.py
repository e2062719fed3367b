"""The manual's pictures and its summary are the library's own. To renew them: manual_test.py RENDER --update"""

import re
import sys
import unittest

from rendering import ROOT, main, render

PICTURES = {
    "policies.svg": "pool 8 3 2 1 1 1",
    "too_large.svg": "pool 7 8 1 1 0 0 TfValid TfSame",
    "transposed.svg": "transposed 4 3 2 1 1 1 TfSame TfValid TorchDown OnnxSameLower Causal",
    "empty_window.svg": "pool 56 1 2 1 0 0 CaffeUp TorchUp",
}


def current_files():
    files = {ROOT / "docs/pictures" / name: render(f"svg {request}") for name, request in PICTURES.items()}
    page = ROOT / "docs/reports.md"
    summary = f"```text\n{render('text digits')}```"
    files[page], blocks = re.subn(r"```text\n.*?```", lambda _: summary, page.read_text("utf-8"), flags=re.DOTALL)
    assert blocks == 1
    return files


class Manual(unittest.TestCase):
    def test_it_is_current(self):
        for path, content in current_files().items():
            self.assertTrue(path.read_text("utf-8") == content, f"{path} is out of date. {__doc__}")


if __name__ == "__main__":
    if "--update" in sys.argv:
        for file, new in current_files().items():
            file.write_text(new, "utf-8")
    main()
