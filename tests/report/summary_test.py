"""The summary's figures, against Caffe's and against arithmetic."""

import csv
import json
import re
import unittest

from rendering import RECORDED, ROOT, main, render

# Programs rely on these. Add to them, but never take one away.
KEYS = {
    "document": "format version totals inputs outputs layers findings",
    "totals": "layers parameters statistics weight_bytes macs arena_bytes state_bytes peak_bytes peak_layer",
    "layer": "index name sort source inputs axes shape element policy windows receptive_fields parameters statistics "
    "shares_weights weight_bytes macs output_bytes live_bytes",
    "window": "axis kernel stride dilation pad_before pad_after",
    "field": "input axis size stride offset exact",
    "finding": "kind severity layer axis reason",
}


def text_rows(network):
    """Cells are at least two spaces apart."""
    return [re.split(r"  +", row.strip()) for row in render(f"text {network}").split("\n\n")[0].split("\n")]


class Summary(unittest.TestCase):
    def test_the_json_has_its_keys_and_the_manual_lists_them(self):
        document = json.loads(render("json digits"))
        layer = document["layers"][1]
        objects = [document, document["totals"], layer, layer["windows"][0], layer["receptive_fields"][0]]
        manual = (ROOT / "docs/reports.md").read_text()
        for keys, value in zip(KEYS.values(), [*objects, document["findings"][0]], strict=True):
            self.assertEqual(list(value), keys.split())
            self.assertEqual([key for key in value if f"`{key}`" not in manual], [])
        self.assertEqual((document["format"], document["version"]), ("constshape summary", 1))

    def test_googlenet_is_as_caffe_saw_it(self):
        document = json.loads(render("json googlenet"))
        layers = {layer["name"]: layer for layer in document["layers"]}
        with open(RECORDED / "networks/caffe_googlenet_224x224.csv") as file:
            rows = [row for row in csv.DictReader(file) if row["parameter_count"] != "0"]
        self.assertEqual(len(rows), 58)
        for row in rows:
            self.assertEqual("x".join(map(str, layers[row["layer"]]["shape"])), row["output_shape"])
            self.assertEqual(layers[row["layer"]]["parameters"], int(row["parameter_count"]))
        self.assertEqual(document["totals"]["weight_bytes"], 4 * sum(int(row["parameter_count"]) for row in rows))

    def test_products_and_attention_have_their_macs(self):
        document = json.loads(render("json transformer"))
        macs = {layer["name"]: layer["macs"] for layer in document["layers"]}
        self.assertEqual((macs["full.attention"], macs["likeness"]), (2 * 22 * 22 * 24, 22 * 22 * 24))
        self.assertEqual(document["totals"]["macs"], 2 * 22 * 12 * 24 * 24 + 5 * 22 * 22 * 24)
        self.assertRegex(render("text transformer"), r"full\.attention .* 23,232 ")
        self.assertIn("23,232 MACs", render("html transformer"))

    def test_two_inputs_and_shared_weights(self):
        document = json.loads(render("json oddities"))
        shared, distance = document["layers"][4], document["layers"][7]
        self.assertEqual((document["inputs"], document["outputs"]), ([0, 1], [9, 3]))
        self.assertEqual((shared["shares_weights"], shared["parameters"], shared["macs"]), (True, 0, 56 * 72 * 8 * 45))
        self.assertEqual([list(w.values()) for w in shared["windows"]], [["H", 3, 1, 1, 1, 1], ["W", 5, 1, 1, 2, 2]])
        fields = [(f["input"], f["axis"], f["size"], f["stride"], f["offset"]) for f in distance["receptive_fields"]]
        self.assertEqual(fields, [(0, "H", 3, 2, -1), (0, "W", 5, 2, -2), (1, "H", 3, 2, -1), (1, "W", 5, 2, -2)])
        warnings = {(f["kind"], f["layer"]) for f in document["findings"] if f["severity"] == "warning"}
        self.assertEqual(warnings, {("empty_window", 3), ("empty_window", 5), ("unused_layer", 6)})

    def test_the_texts_cells(self):
        rows = text_rows("oddities")
        shared = "4|tower|conv|1|NCHW 1x8x56x72|3x5|CaffeDown 1+1, 2+2|3x5|1|-1,-2|shared|1,451,520"
        unused = "6|forgotten|conv|NCHW 1x4x29x37|3x3 d2|TfSame 2+2|11x13|2|-5,-6|292|309,024"
        self.assertEqual(["|".join(rows[5][:-1]), "|".join(rows[7])], [shared, unused])
        self.assertEqual(rows[8][:4], ["7", "distance", "sub", "3,5"])
        self.assertEqual(rows[-1], ["total", "660", "3,212,064"])
        self.assertEqual(text_rows("identity")[1][:3], ["0", "input", "3 int8"])

    def test_every_warning_is_listed_and_notes_once_a_kind(self):
        summary = render("text oddities")
        self.assertEqual(summary.count("  warning "), 5)
        self.assertRegex(summary, r"note skipped_cells at max_pool #3: .* Also at max_pool #5\.\n")
        self.assertEqual(summary.count("skipped_cells"), 1)


if __name__ == "__main__":
    main()
