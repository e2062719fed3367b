"""Names stay text in every format, whatever bytes they hold."""

import ctypes
import json
import locale
import random
import re
import shutil
import subprocess
import unicodedata
import unittest
from html.parser import HTMLParser

from rendering import main, parse, render, render_all, styled, text

MARKUP = [
    *["<script>alert(1)</script>", "</title></svg><img src=x>", '" onload="x', "'", "&amp; &#65;", "]]>", "<!--"],
    *["a|b", "|", "a\\|b", "a\\\\|", "`", "``a`", "`|`", "\\", "*a* _b_ ~~c~~", "[a](b)", "# a", "$x$", "$ink"],
    *["www.example.com", "me@example.com", " a", "a ", " a ", "   ", " | ", "a  b"],
]
UNPRINTABLE = ["a\nb", "\r\n\r\n", "\t", "\x1b[2J", "\x7f\x85", "\u2028", "\u202eabc", "\ufffe\uffff"]
WIDE = [
    "卷积层",
    "e\u0301e\u0301",
    "свёртка",
    "합성곱",
    "\u1112\u1161\u11b8",
    "🙂",
    "สวัสดี",
    "ｶﾀｶﾅ",
    "層" * 85,
    "x" * 255,
]
BROKEN = [b"\xff", b"a\xc3", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82<", b"\x80" * 255]


def mixtures():
    dice = random.Random(1)
    pieces = [bytes([byte]) for byte in b" `|\\<>&\"'*_[]()!#a\n\xc3\xa9"]
    return [b"".join(dice.choices(pieces, k=dice.randint(2, 9))) for _ in range(150)]


NAMES = list(dict.fromkeys([name.encode() for name in MARKUP + UNPRINTABLE + WIDE] + BROKEN + mixtures()))
POLICY = "<b>Full|&`*"


def request(form, names):
    return f"{form} named {' '.join(name.hex() for name in names)}"


def shown(name):
    def fit(char):
        spoils = unicodedata.category(char) in ("Cc", "Zl") or char in "\u202e\ufffe\uffff"
        return "".join(f"\\x{byte:02x}" for byte in char.encode()) if spoils else char

    return "".join(map(fit, name.decode(errors="backslashreplace")))


def tags(page):
    """Each tag and the names of its attributes, as an HTML parser sees them."""
    found = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.update((tag, key) for key, _ in [("", ""), *attributes])
    parser.feed(page)
    return found


def terminal_width(string):
    libc = ctypes.CDLL(None)
    return libc.wcswidth(ctypes.c_wchar_p(string), ctypes.c_size_t(len(string)))


class Names(unittest.TestCase):
    def test_json_has_them_exactly(self):
        layers = json.loads(render(request("json", NAMES)))["layers"][1:]
        self.assertEqual([layer["name"] for layer in layers], [n.decode(errors="backslashreplace") for n in NAMES])
        self.assertEqual(layers[0]["policy"], POLICY)

    def test_text_is_aligned_as_the_c_library_measures_it(self):
        try:
            locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
        except locale.Error:
            self.skipTest("there is no C.UTF-8 locale")
        heading, _, *rows = render(request("text", NAMES)).split("\n\n")[0].split("\n")
        self.assertEqual(len(rows), len(NAMES) + 1)
        for name, row in zip(NAMES, rows, strict=False):
            self.assertTrue(row[heading.index("layer") :].startswith(shown(name)), row)
            self.assertEqual(terminal_width(row[: row.rindex("  conv  ") + 2]), heading.index("sort"), row)

    def test_no_format_holds_a_control_character(self):
        for answer in render_all(request(form, NAMES) for form in ("text", "markdown", "json", "html")):
            self.assertIsNone(re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e]", answer))

    def test_html_gains_no_tag_or_attribute(self):
        usual = tags(render(request("html", [b"a", b"b"])))
        for name, page in zip(NAMES, render_all(request("html", [name, b"b"]) for name in NAMES), strict=True):
            self.assertEqual(tags(page), usual, name)
            root = parse(page)
            self.assertEqual([text(root.find(path)) for path in ("head/title", ".//h1")], [shown(name)] * 2)
            self.assertEqual(text(styled(root, "name")[2]), shown(name))
            self.assertEqual(text(root.find(".//details//a")), shown(name))
            self.assertIn(shown(name), text(styled(root, "graph")[0].findall("a/title")[1]))

    def test_a_users_policy_is_text_in_svg(self):
        self.assertIn(POLICY, [text(label) for label in styled(parse(render("svg pool 4 2 2 1 0 0 users")), "bold")])

    @unittest.skipUnless(shutil.which("cmark-gfm"), "cmark-gfm is not installed")
    def test_githubs_parser_shows_them_as_they_are(self):
        groups = [NAMES[i : i + 6] for i in range(0, len(NAMES), 6)]  # No more than six outputs are listed.
        markdown = "\n".join(render_all(request("markdown", group) for group in groups))
        command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
        html = subprocess.run(command, input=markdown.encode(), capture_output=True, check=True).stdout.decode()
        root = parse(f"<body>{html}</body>")
        expected = {"body", "table", "thead", "tbody", "tr", "th", "td", "code", "ul", "li"}
        self.assertEqual({element.tag for element in root.iter()}, expected)
        for group, table, totals in zip(groups, root.findall("table"), root.findall("ul"), strict=True):
            rows = table.findall("tbody/tr")[1:-1]
            self.assertEqual([text(row[1]) for row in rows], [shown(name) for name in group])
            self.assertIn(POLICY, [text(cell) for cell in rows[0]])
            self.assertEqual(text(totals[0]), "outputs: " + ", ".join(map(shown, group)))
            self.assertIn(f" at {shown(group[0])}: ", text(totals.find("li/ul/li")))


if __name__ == "__main__":
    main()
