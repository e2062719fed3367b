"""Reads the pictures of windows back, and compares them with what the frameworks did."""

import csv
import re
import unittest

from rendering import RECORDED, bounds, main, parse, render, render_all, styled, text

# The recordings' names for the policies.
POLICIES = {
    ("tensorflow", "same"): "TfSame",
    ("tensorflow", "valid"): "TfValid",
    ("caffe", "explicit"): "CaffeDown",
    ("caffe", "ceil"): "CaffeUp",
    ("pytorch", "explicit"): "TorchDown",
    ("pytorch", "ceil"): "TorchUp",
}
KINDS = ("read", "dropped", "pad", "overhang")


def middle(rect):
    left, _, right, _ = bounds(rect)
    return (left + right) // 2


def words(row):
    return [text(element) for element in row.findall("text")]


def read_back(row):
    """The kind of each cell and the taps of each window, by position on the axis."""
    cells = [rect for rect in row.findall("rect") if rect.get("class") in KINDS]
    first = next(i for i, rect in enumerate(cells) if rect.get("class") in ("read", "dropped"))
    position = {middle(rect): i - first for i, rect in enumerate(cells)}
    taps = [[position[int(x)] for x in re.findall(r"M(\d+)", path.get("d"))] for path in styled(row, "tap")]
    return {position[middle(rect)]: rect.get("class") for rect in cells}, taps


def only_row(request):
    (row,) = styled(parse(render(request)), "row")
    return row


def recorded_cases():
    for framework in ("tensorflow", "caffe", "pytorch"):
        with open(RECORDED / f"windows/{framework}.csv") as file:
            rows = [row for row in csv.DictReader(file) if (framework, row["mode"]) in POLICIES]
        rows = [r for r in rows if r["op"] in ("conv", "max_pool") and r["lead_pad"] and r["output"].isdigit()]
        rows = [r for r in rows if int(r["input"]) <= 10 and int(r["output"]) <= 8 and not r["note"]]
        for row in rows[:: len(rows) // 150 + 1]:
            yield POLICIES[framework, row["mode"]], row


class Windows(unittest.TestCase):
    def test_windows_lie_where_the_frameworks_put_them(self):
        cases = list(recorded_cases())
        self.assertEqual({policy for policy, _ in cases}, set(POLICIES.values()))
        numbers = ("input", "kernel", "stride", "dilation", "pad_begin", "pad_end")
        requests = [
            f"svg {case['op'].removeprefix('max_')} {' '.join(case[n] or '0' for n in numbers)} {policy}"
            for policy, case in cases
        ]
        seen = set()
        for (_, case), request, picture in zip(cases, requests, render_all(requests), strict=True):
            size, kernel, stride, dilation = (int(case[n]) for n in numbers[:4])
            starts = [i * stride - int(case["lead_pad"]) for i in range(int(case["output"]))]
            windows = [[start + tap * dilation for tap in range(kernel)] for start in starts]
            dropped = set(range(size)).difference(*windows)
            (row,) = styled(parse(picture), "row")
            cells, taps = read_back(row)
            self.assertEqual(taps, windows, request)
            self.assertEqual({i for i in cells if cells[i] == "dropped"}, dropped, request)
            self.assertEqual(any(w.startswith(f"{len(dropped)} cell") for w in words(row)), bool(dropped), request)
            self.assertEqual(len(styled(row, "empty")), int(case["empty_windows"]), request)
            if case["pad_end"]:
                overhang = range(size + int(case["pad_end"]), windows[-1][-1] + 1)
                self.assertEqual([i for i in cells if cells[i] == "overhang"], list(overhang), request)
            seen.update(cells.values())
        self.assertEqual(seen, set(KINDS))

    def test_all_nine_policies_have_their_inputs_in_line(self):
        rows = styled(parse(render("svg pool 8 3 2 1 1 1")), "row")
        self.assertEqual(len({words(row)[0] for row in rows}), 9)
        self.assertEqual(len({middle(styled(row, "read")[0]) for row in rows}), 1)
        self.assertNotIn("refused", [word for row in rows for word in words(row)])

    def test_a_transposed_convolution_shows_what_is_cropped_and_unreached(self):
        cells, taps = read_back(only_row("svg transposed 3 2 3 1 1 0 TorchDown"))
        self.assertEqual(taps, [[-1, 0], [2, 3], [5, 6]])
        self.assertEqual(
            {i: kind for i, kind in cells.items() if kind != "read"}, {-1: "pad", 1: "dropped", 4: "dropped"}
        )

    def test_a_refusal_says_why(self):
        for request, reason in {
            "pool 7 8 1 1 0 0 TfValid": "the window does not fit",
            "transposed 4 3 2 1 0 0 Causal": "it leaves no output",
            "pool 0 3 1 1 0 0 TfSame": "a number is out of range",
            "pool 5 3 0 1 0 0 TfSame": "a number is out of range",
            "conv 5 3 1 1 -1 0 TorchDown": "a number is out of range",
            f"conv {2**63 - 1} 3 1 1 0 0 TfSame": "a number is too large",
            f"conv {-(2**63)} {-(2**63)} 1 1 0 0 TfSame": "a number is out of range",
        }.items():
            self.assertLessEqual({"refused", reason}, set(words(only_row(f"svg {request}"))), request)

    def test_users_policies(self):
        full, endless = styled(parse(render("svg conv 2 2 1 1 0 0 users")), "row")
        self.assertEqual(read_back(full)[1], [[-1, 0], [0, 1], [1, 2]])
        self.assertIn("a number is too large", words(endless))

    def test_a_long_axis_keeps_its_ends(self):
        row = only_row("svg pool 1000000 3 2 1 0 0 TfValid")
        self.assertLessEqual({"499,999 outputs", "0", "999999", "1 cell dropped"}, set(words(row)))
        titles = [text(title) for title in row.iter("title")]
        self.assertEqual((titles[0], titles[-1]), ("output 0", "output 499998"))

    def test_a_picture_stays_small_and_inside_its_frame(self):
        huge = [f"{2**61} 3 2 1 1 1", f"{2**30} 2 1 {2**27} 0 0", f"5 3 {2**28} 1 {2**28} {2**28}", "9999 2000 1 1 7 7"]
        for picture in render_all(f"svg {op} {numbers}" for op in ("pool", "transposed") for numbers in huge):
            root = parse(picture)
            self.assertLess(len(picture), 200_000)
            for rect in root.iter("rect"):
                left, top, right, bottom = bounds(rect)
                self.assertTrue(0 <= left <= right <= int(root.get("width")) < 5000)
                self.assertTrue(0 <= top <= bottom <= int(root.get("height")) < 1600)


if __name__ == "__main__":
    main()
