"""Measures the pictures of the HTML report, for real networks and for random ones."""

import json
import re
import unittest
from itertools import combinations, pairwise

from rendering import bounds, main, parse, render_all, styled, text

NESTED = ["digits", "identity", "unet", "googlenet", "resnet50", "inception_v3"]
NETWORKS = [*NESTED, "oddities", "transformer", *(f"random {seed}" for seed in range(25))]


def corners(wire):
    """The ends of each piece of a wire. A piece is straight down, or a bend that lies between its ends."""
    points = []
    for command, numbers in re.findall(r"([MVC])([-\d ]+)", wire.get("d")):
        *_, x, y = [points[-1][0] if command == "V" else 0, *map(int, numbers.split())]
        points.append((x, y))
    return points


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.sources = dict(zip(NETWORKS, render_all(f"html {name}" for name in NETWORKS), strict=True))
        cls.pages = {name: parse(source) for name, source in cls.sources.items()}
        cls.facts = dict(zip(NETWORKS, map(json.loads, render_all(f"json {name}" for name in NETWORKS)), strict=True))

    def boxes(self, name):
        links = styled(self.pages[name], "graph")[0].findall("a")
        return {int(link.get("id").removeprefix("box-")): bounds(link.find("rect")) for link in links}

    def wires(self, name):
        return [corners(wire) for wire in styled(self.pages[name], "wire")]

    def test_it_needs_nothing_else(self):
        for name, page in self.pages.items():
            self.assertIsNone(re.search(r"<script|<link|<img|src=|url\(|@import|\$[a-z]", self.sources[name]), name)
            ids = [element.get("id") for element in page.iter() if element.get("id")]
            self.assertEqual(len(ids), len(set(ids)), name)
            self.assertLessEqual({link.get("href") for link in page.iter("a")}, {f"#{id}" for id in ids}, name)

    def test_the_wires_are_the_networks_edges(self):
        for name in NETWORKS:
            boxes, layers = self.boxes(name), self.facts[name]["layers"]
            box_of, expected = {}, []
            for index, layer in enumerate(layers):
                box_of[index] = index if index in boxes else box_of[layer["inputs"][0]]
                expected += [(box_of[source], index) for source in layer["inputs"] if index in boxes]
                self.assertTrue(index in boxes or len(layer["inputs"]) == 1, name)

            def box_at(x, y, boxes=boxes):
                return next(index for index, box in boxes.items() if overlap(box, (x, y - 1, x + 1, y + 8)))

            drawn = [(box_at(*wire[0]), box_at(*wire[-1])) for wire in self.wires(name)]
            self.assertEqual(sorted(drawn), sorted(expected), name)

    def test_nothing_covers_a_box(self):
        for name in NETWORKS:
            boxes = self.boxes(name).values()
            self.assertFalse(any(overlap(a, b) for a, b in combinations(boxes, 2)), name)
            width = int(styled(self.pages[name], "graph")[0].get("width"))
            for (x0, y0), (x1, y1) in {piece for wire in self.wires(name) for piece in pairwise(wire)}:
                self.assertTrue(0 < x1 < width, name)
                self.assertFalse(any(overlap(box, (min(x0, x1) - 4, y0, max(x0, x1) + 4, y1)) for box in boxes), name)

    def test_nested_branches_do_not_cross(self):
        for name in NESTED:
            pieces = {piece for wire in self.wires(name) for piece in pairwise(wire)}
            for (a, a_end), (b, b_end) in combinations(pieces, 2):
                if a[1] == b[1] and a_end[1] == b_end[1]:
                    self.assertGreaterEqual((a[0] - b[0]) * (a_end[0] - b_end[0]), 0, name)

    def test_googlenet_has_four_branches_abreast(self):
        boxes = self.boxes("googlenet")
        self.assertEqual(len({box[0] for box in boxes.values()}), 5)  # And the trunk.
        named = {layer["name"]: layer["index"] for layer in self.facts["googlenet"]["layers"]}
        row = [boxes[named[f"inception_4a/{part}"]] for part in ("1x1", "3x3_reduce", "5x5_reduce")]
        self.assertEqual(row, sorted(row))
        self.assertEqual(len({box[1] for box in row}), 1)

    def test_the_arenas_blocks_add_up_to_its_bars_but_for_what_they_share(self):
        def size(rect):
            return int(re.search(r": ([\d,]+) byte", text(rect))[1].replace(",", ""))

        for name, page in self.pages.items():
            bars, blocks = (chart.findall("rect") for chart in styled(page, "arena"))
            for bar in bars:
                x = bounds(bar)[0]
                live = [-(-size(block) // 4) * 4 for block in blocks if bounds(block)[0] <= x < bounds(block)[2]]
                # Only the output and one input can share memory, and at most the smaller of them.
                shared = sorted([0, *live])[-2]
                self.assertLessEqual(size(bar), sum(live), name)
                self.assertGreaterEqual(size(bar), sum(live) - shared, name)
            totals = self.facts[name]["totals"]
            self.assertEqual({size(bar) for bar in styled(page, "peak")}, {totals["peak_bytes"]}, name)
            ends = [int(text(block).rpartition(" at ")[2].replace(",", "")) + size(block) for block in blocks]
            self.assertIn(totals["arena_bytes"] - max(ends), range(64), name)  # Alignment.
            self.assertEqual(max(map(size, bars)), totals["peak_bytes"], name)

    def test_every_layer_and_finding_is_there(self):
        for name, page in self.pages.items():
            facts = self.facts[name]
            self.assertEqual(len(styled(page, "layers")[0].findall("tbody/tr")), len(facts["layers"]), name)
            items = page.findall(".//details/ul/li")
            self.assertEqual(len(items), len(facts["findings"]), name)
            for finding in facts["findings"]:
                link = f"#layer-{finding['layer']}"
                self.assertTrue(
                    any(finding["reason"] in text(i) and i.find("code/a").get("href") == link for i in items)
                )

    def test_the_costliest_layers_come_first(self):
        macs, weights = (table.findall("tbody/tr") for table in styled(self.pages["googlenet"], "ranking"))
        # 56 * 56 * 64 * 192 * 9 of 1,582,671,872 MACs, and 1,025,000 of 6,998,552 floats.
        self.assertEqual([text(cell) for cell in macs[0]], ["conv2", "", "347 M", "21.9%"])
        self.assertEqual([text(cell) for cell in weights[0]], ["classifier", "", "3.91 MiB", "14.6%"])
        self.assertAlmostEqual(sum(float(text(row[3]).removesuffix("%")) for row in macs), 100, delta=0.5)


if __name__ == "__main__":
    main()
