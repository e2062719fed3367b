"""What the tests share. Each is run with the path of the `render` program as its first argument."""

import subprocess
import sys
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORDED = ROOT / "tests/conformance/data"


def render_all(requests):
    """The answers must be UTF-8. render.cpp lists the requests."""
    lines = "".join(f"{request}\n" for request in requests).encode()
    done = subprocess.run([sys.argv[1]], input=lines, stdout=subprocess.PIPE, check=True, timeout=300)
    return done.stdout.decode().split("\0")[:-1]


def render(request):
    (answer,) = render_all([request])
    return answer


def parse(markup):
    """The HTML is well-formed XML too, and this parser forgives nothing."""
    root = ET.fromstring(markup)
    for element in root.iter():
        element.tag = element.tag.split("}")[-1]
    return root


def styled(root, style):
    return [element for element in root.iter() if style in element.get("class", "").split()]


def text(element):
    return "".join(element.itertext())


def bounds(rect):
    x, y, width, height = (int(rect.get(name)) for name in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def main():
    result = unittest.main(argv=sys.argv[:1], exit=False).result
    sys.exit(1 if not result.wasSuccessful() or not result.testsRun else 77 if result.skipped else 0)
