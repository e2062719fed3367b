"""The command line: its options, exit codes, and what it does to files."""

import json
import os
import resource
import unittest
from pathlib import Path

from harness import ToolTest, run

FIXTURES = Path(__file__).parent / "caffe/fixtures"
MODEL = FIXTURES / "classifier.prototxt"
TRAINED = (MODEL, "--weights", MODEL.with_suffix(".caffemodel"))
FILES = ["CMakeLists.txt", "main.cpp", "network.hpp", "weights.safetensors"]
BRANCHES = """input: "x" input_shape { dim: 1 dim: 1 dim: 8 dim: 8 }
layer { type: "Convolution" bottom: "x" top: "a" convolution_param { num_output: 1 kernel_size: 3 stride: 2 } }
layer { name: "pool" type: "Pooling" bottom: "x" top: "b" pooling_param { kernel_size: 3 stride: 2 } }
layer { name: "<join>" type: "Concat" bottom: "a" bottom: "b" top: "c" }"""


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


class Check(ToolTest):
    def test_usage(self):
        self.tool("--help", says=["check", "import", "Exit codes"])
        self.tool("--version", says="constshape ")
        for words in [
            (),
            ("verify", MODEL),
            ("check",),
            ("check", MODEL, "--fast"),
            ("check", MODEL, MODEL),
            ("import", MODEL),
        ]:
            self.tool(*words, code=2)

    def test_a_valid_model_gives_the_summary_and_the_findings(self):
        self.tool("check", MODEL, says=["pool1", "NCHW 1x4x6x5", "CaffeUp", "arena:", "note rounding_differs at pool1"])

    def test_a_fault_gives_its_ways_out(self):
        model = self.write("net.prototxt", BRANCHES)
        self.tool(
            "check", model, code=1, says=["`<join>` (net.prototxt:4)", "along H", "CaffeDown gives 3x3", "7x7 and 9x9"]
        )
        self.tool("check", model, "--input-shape", "1x1x9x9")
        self.tool("check", model, "--input-shape", "1x1x1x1", code=1, says=["smallest input size", "as 1x1x8x8"])
        self.tool("check", *TRAINED, "--input-shape", "1x3x14x11", code=1, says=["`fc`", "5x180", "5x210", "13x11"])

    def test_json_and_html(self):
        for words in [(MODEL, "--json"), ("--json", MODEL), (MODEL, "--json", "-")]:
            self.assertEqual(json.loads(self.tool("check", *words).stdout)["totals"]["parameters"], 1071)
        reports = ("--json", self.folder / "a.json", "--html", self.folder / "a.html")
        self.tool("check", MODEL, *reports, says="arena:")
        self.assertEqual(json.loads(reports[1].read_text())["format"], "constshape summary")
        self.assertIn("<svg", reports[3].read_text())

        faulty = self.write("net.prototxt", BRANCHES)
        self.tool("check", faulty, *reports, code=2, says="--force")
        self.tool("check", faulty, *reports, "--force", code=1)
        self.assertEqual(json.loads(reports[1].read_text())["layer"], "<join>")
        self.assertIn("&#60;join&#62;", reports[3].read_text())

    def test_reports_are_written_together_or_not_at_all(self):
        report, nowhere = self.folder / "a.json", self.folder / "missing" / "a.html"
        self.tool("check", MODEL, "--json", report, "--html", nowhere, code=2, says="cannot create")
        self.assertEqual(listing(self.folder), [])
        report.write_text("old")
        self.tool("check", MODEL, "--json", report, "--html", nowhere, "--force", code=2, says="cannot create")
        self.assertEqual(listing(self.folder), ["a.json"])
        self.assertEqual(report.read_text(), "old")

    def test_a_report_never_replaces_the_model(self):
        model = self.write("net.prototxt", BRANCHES)
        self.tool("check", model, "--json", f"{self.folder}/./net.prototxt", "--force", code=2, says="own file")
        self.assertEqual(model.read_text(), BRANCHES)

    def test_reports_never_replace_each_other(self):
        report = self.folder / "report"
        (self.folder / "link").symlink_to("report")
        (self.folder / "here").symlink_to(".")
        for again in (f"{self.folder}/./report", self.folder / "link", self.folder / "here/report"):
            self.tool("check", MODEL, "--json", report, "--html", again, "--force", code=2, says="the same file")
            self.assertFalse(report.exists())
        self.tool("check", MODEL, "--json", "/dev/null", "--html", "/dev/stdout", says="<svg")

    def test_the_standard_output_counts_as_an_output(self):
        model, report = self.write("net.prototxt", BRANCHES), self.folder / "report"
        for target, words, says in [(model, (), "own file"), (report, ("--json", report, "--force"), "the same file")]:
            command = [os.environ["CONSTSHAPE_TOOL"], "check", model, *words]
            self.expect(run(["sh", "-c", '"$@" >>"$0"', target, *command]), 2, says)
        self.assertEqual(model.read_text(), BRANCHES)

    def test_input_shapes(self):
        model = self.write(
            "two.prototxt", 'input: "a" input: "b=" layer { type: "Concat" bottom: "a" bottom: "b=" top: "c" }'
        )
        for first, second in [("1x2", "1x3"), ("b==1,3", "[1, 2]"), ("b==1X3", "a=1\u00d72")]:
            summary = json.loads(
                self.tool("check", "--input-shape", first, "--input-shape", second, model, "--json").stdout
            )
            self.assertEqual([entry["shape"] for entry in summary["layers"]], [[1, 2], [1, 3], [1, 5]])
        self.tool("check", model, "--input-shape", "1x2", code=2, says='"b=" has no shape')
        self.tool("check", MODEL, "--input-shape", "image=1x3x9x9", code=2, says='only input is "data"')
        self.tool("check", MODEL, "--input-shape", "3x9x9", code=2, says=["has 3 axes", "1x3x12x11"])
        for text in ["", "x", "1x", "1xx3", "0x3", "1x-3", "1x2.5", "1x99999999999999999999"]:
            self.tool("check", MODEL, "--input-shape", text, code=2, says="is not a shape")

    def test_other_files_are_named_for_what_they_are(self):
        self.tool("check", self.folder / "none.onnx", code=2, says=["none.onnx", "No such file"])
        self.tool("check", self.folder, code=2, says="directory")
        self.tool("check", TRAINED[2], code=2, says="--weights")
        os.mkfifo(self.folder / "pipe")
        self.tool("check", self.folder / "pipe", code=2, says="not a regular file")
        for name, content, says in [
            ("a.onnx", b"", "empty"),
            ("a.onnx", b"<!DOCTYPE html>", "download probably failed"),
            ("a.onnx", b"version https://git-lfs", "git lfs pull"),
            ("a.h5", b"\x89HDF\r\n\x1a\n\0", "export the model"),
            ("a.tflite", b"\0" * 16, "TFL3"),
            ("a.bin", b"\1\2\3", "not an ONNX file"),
        ]:
            self.tool("check", self.write(name, content), code=2, says=says)
        self.tool("check", self.write("a.onnx", b"\x08\x01"), *TRAINED[1:], code=2, says="is for a Caffe prototxt")


class Import(ToolTest):
    def test_it_never_replaces_the_model(self):
        weights = self.write("weights.safetensors", TRAINED[2].read_bytes())
        self.tool("import", MODEL, "--weights", weights, "-o", self.folder, "--force", code=2, says="own file")
        self.assertEqual(weights.read_bytes(), TRAINED[2].read_bytes())

    def test_a_way_through_a_new_folder_still_needs_force(self):
        mine = self.write("main.cpp", "mine")
        self.tool("import", *TRAINED, "-o", f"{self.folder}/new/..", code=2, says="--force")
        self.assertEqual((listing(self.folder), mine.read_text()), (["main.cpp"], "mine"))

    def test_files_that_exist_need_force(self):
        mine = self.write("main.cpp", "mine")
        self.write("notes.txt", "mine")
        self.tool("import", *TRAINED, "-o", self.folder, code=2, says=["main.cpp exists", "--force"])
        self.assertEqual((listing(self.folder), mine.read_text()), (["main.cpp", "notes.txt"], "mine"))
        self.tool("import", *TRAINED, "-o", self.folder, "--force")
        self.assertEqual(listing(self.folder), sorted([*FILES, "notes.txt"]))
        self.assertIn("int main", mine.read_text())

    def test_force_replaces_a_link_and_not_its_target(self):
        target = self.write("elsewhere", "mine")
        (self.folder / "main.cpp").symlink_to(target)
        self.tool("import", *TRAINED, "-o", self.folder, "--force")
        self.assertEqual(target.read_text(), "mine")

    def test_a_failure_leaves_everything_as_it_was(self):
        project = self.imported(*TRAINED)
        before = {path.name: path.read_bytes() for path in project.iterdir()}
        text = 'input: "x" input_shape { dim: 1 dim: 1 } layer { type: "ReLU" bottom: "x" top: "y" }'
        tiny = self.write("tiny.prototxt", text)
        for folder in (project, self.folder / "new/deep"):
            command = ["import", *TRAINED, "--name", "other", "-o", folder, "--force"]
            self.tool(*command, "--input-shape", "1x4x12x11", code=1, says="`conv1`")
            # All the files of a tiny model fit but the last.
            command = [os.environ["CONSTSHAPE_TOOL"], "import", tiny, "-o", folder, "--force"]
            full = run(command, {resource.RLIMIT_FSIZE: len(before["CMakeLists.txt"]) - 9})
            self.expect(full, 2, ["cannot write", "CMakeLists.txt"])
        tiny.unlink()
        self.assertEqual({path.name: path.read_bytes() for path in project.iterdir()}, before)
        self.assertEqual(listing(self.folder), [project.name])
        self.tool("import", *TRAINED, "-o", project / "main.cpp", code=2, says="cannot create the folder")

    def test_the_name(self):
        self.assertIn("namespace lenet5 {", (self.imported(*TRAINED, "--name", "lenet5") / "network.hpp").read_text())
        for name in ["", "5x", "my-net", "a::b", "class", "std", "main", "time", "size_t"]:
            self.tool("import", *TRAINED, "--name", name, "-o", self.folder / "out", code=2, says="--name")

    def test_the_header_reads_as_if_written_by_hand(self):
        self.assertIn(
            """
  x = cs::max_pool("pool1", x, cs::CaffeUp{}, {.kernel = 3, .stride = 2});

  auto y = cs::depthwise_conv("branch/a", x, cs::CaffeDown{}, {.kernel = 3, .pad = 1});
  x = cs::add("sum", x, y);

  const auto branch_b_out = cs::conv("branch/b", x, cs::CaffeDown{}, {.filters = 2, .kernel = 1});
  const auto branch_c_out = cs::avg_pool("branch/c", x, cs::CaffeUp{}, {.kernel = 3, .stride = 1, .pad = 1});
  x = cs::flatten(cs::concat("mixed", {branch_b_out, branch_c_out}, cs::Axis::C));
  x = cs::dense("fc", x, {.units = 5});
  return cs::softmax("prob", x, cs::Axis::C);
}

using Net = cs::Network<network, cs::Nchw<1, 3, 12, 11>>;

static_assert(cs::expect_shape<Net::Output, cs::Nc<1, 5>>);
""",
            (self.imported(*TRAINED) / "network.hpp").read_text(),
        )


if __name__ == "__main__":
    unittest.main()
