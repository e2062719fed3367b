"""Prototxts as people save them, caffemodels of every generation, and damaged ones of both."""

import random
import re
import struct
import unittest
from pathlib import Path

from caffe.wire import blob, field, saved_layer
from harness import Array, ToolTest, write_safetensors

FIXTURES = Path(__file__).parent / "fixtures"
CLEAN = (FIXTURES / "classifier.prototxt").read_text()
WEIGHTS = FIXTURES / "classifier.caffemodel"


def quoted(opening, closing, text=CLEAN):
    return re.sub(r'"(.*?)"', rf"{opening}\1{closing}", text)


class Prototxts(ToolTest):
    def test_mangled_text_reads_as_the_clean_one(self):
        variants = {
            "CRLF": CLEAN.replace("\n", "\r\n"),
            "CR after comments": CLEAN.replace("\n", " # it's a \u201ccomment {\r"),
            "C++ comments": CLEAN.replace("\n", " // }\n"),
            "byte-order mark": "\ufeff" + CLEAN,
            "one line": CLEAN.replace("\n", " "),
            "non-breaking spaces": CLEAN.replace(" ", "\u00a0"),
            "other spaces": CLEAN.replace(" ", "\u2003\t\u200b"),
            "curly quotes": quoted("\u201c", "\u201d"),
            "primes": quoted("\u201d", "\u2033"),
            "single quotes": quoted("'", "'"),
            "curly single quotes": quoted("\u2018", "\u2019"),
            "code fence": f"```\n{CLEAN}```\n",
            "code fence with a language": f"```protobuf \r\n{CLEAN}```",
            "code fence on one line": "```" + CLEAN.replace("\n", " ") + "```",
            "colons and angles": CLEAN.replace("{", ": <").replace("}", ">"),
        }
        expected = self.tool("check", FIXTURES / "classifier.prototxt").stdout
        for name, text in variants.items():
            with self.subTest(name):
                self.assertEqual(
                    self.tool("check", self.write("pasted.txt", text), "--weights", WEIGHTS).stdout, expected
                )

    def test_another_encoding_is_named_as_the_cause(self):
        for name, text, line in [
            ("pasted.txt", CLEAN.encode("utf-16"), 1),
            ("pasted.txt", ("\ufeff" + CLEAN).encode("utf-16-be"), 1),
            ("net.prototxt", CLEAN.encode("utf-16-le"), 1),
            ("net.prototxt", CLEAN.replace('"data"', "\u201cdata\u201d").encode("cp1252"), 2),
        ]:
            self.tool(
                "check", self.write(name, text), code=2, says=[f"line {line}: the file is not in UTF-8", "UTF-16"]
            )

    def test_an_error_gives_its_line(self):
        for old, new, says in [
            ("eps: 0.001 }", "eps: 0.001", ["line 8", "never closed"]),
            ("eps: 0.001 }", "eps: 0.001 } }", ["line 8", "closes nothing"]),
            ("eps: 0.001", "eps: small", ["line 8", "small"]),
            ("eps: 0.001", "eps: 1 eps: 2", ["line 8", "multiple times"]),
            ("eps: 0.001", "epsilon: 0.001", ["line 8", '"epsilon" is unknown']),
            ("eps: 0.001", "eps: 0.001 \u2026", ["line 8", "\u2026"]),
            ("eps: 0.001 } }", 'eps: 0.001 } top: "a }', ["line 8", "closing quotation mark"]),
            ("pool: MAX", "pool: max", ["line 11", "max"]),
            ("input_dim: 3", "input_dims: 3", ["line 4", '"input_dims"']),
            ('name: "net"', 'net: "train.prototxt"', ["line 1", "solver"]),
        ]:
            for ending in ("\n", "\r\n"):
                with self.subTest(new):
                    text = CLEAN.replace(old, new).replace("\n", ending)
                    self.tool("check", self.write("net.prototxt", text), code=2, says=says)

    def test_absurd_files_are_refused_in_little_memory(self):
        chain = "".join(f'layer {{ name: "{i}" type: "ReLU" bottom: "x" top: "x" }}\n' for i in range(9000))
        pool = 'layer { type: "Pooling" bottom: "x" top: "y" pooling_param { kernel_h: 250000000 kernel_w: 1 } }'
        for text, says in [
            ('input: "x" input_shape { dim: [1, 1, 500000000, 1] }' + pool, "absurdly long"),
            ("a {" * 100_000 + "}" * 100_000, "deep"),
            ("layer{}" * 1_000_000, "too many layers"),
            ("#" * 9_000_000, "8 MB"),
            ('input: "x" input_shape { dim: 1 }' + chain, "limit of 8192"),
            (CLEAN.replace("input_dim: 1\n", "input_dim: 9000000000000000000\n"), "overflows"),
            (CLEAN.replace("num_output: 5", "num_output: 4000000000"), "at most"),
        ]:
            with self.subTest(says):
                self.tool("check", self.write("net.prototxt", text), code=2, says=says, memory=256 << 20)


class Caffemodels(ToolTest):
    def case(self, name, layers, caffemodel, expected):
        """The input is 1 and 2, on two channels."""
        self.write(f"{name}.caffemodel", caffemodel)
        record = {"input0": Array.of((1, 2), [1, 2]), "output0": Array.of((1, len(expected)), expected)}
        write_safetensors(self.folder / f"{name}.safetensors", record)
        return self.write(f"{name}.prototxt", 'input: "x" input_shape { dim: 1 dim: 2 }' + layers)

    def test_every_way_to_store_a_blob(self):
        dense = """layer { name: "fc" type: "InnerProduct" bottom: "x" top: "y"
                           inner_product_param { num_output: 1 bias_term: false } }"""
        four_axes = field(1, 1) + field(2, 1) + field(3, 1) + field(4, 2) + field(5, struct.pack("<2f", 3, 4))
        files = [
            saved_layer(b"fc", blob([3, 4], [1, 2], "d")),
            *(saved_layer(b"fc", blob([3, 4], [1, 2], kind, raw_type)) for raw_type, kind in enumerate("dfe")),
            field(2, field(4, b"fc") + field(5, 14) + field(6, four_axes)),
            field(2, field(1, field(1, b"fc") + field(50, four_axes))),
        ]
        self.interpret([self.case(str(i), dense, caffemodel, [11]) for i, caffemodel in enumerate(files)])

    def test_nvcaffes_batch_norm(self):
        norm = 'layer { name: "bn" type: "BatchNorm" bottom: "x" top: "y" batch_norm_param { %s } }'
        mean, variance, counter, scale, bias = map(blob, ([5, -1], [4, 9], [7], [3, 2], [1, 0]))
        new = saved_layer(b"bn", mean, variance, counter, scale, bias)
        old = saved_layer(b"bn", scale, bias, mean, variance, counter)
        self.interpret(
            [
                self.case("new", norm % "scale_bias: true use_global_stats: false", new, [-5, 2]),
                self.case("old", norm % 'scale_filler { type: "constant" value: 1 }', old, [-5, 2]),
            ]
        )

    def test_a_batch_norm_of_one_axis_has_one_channel(self):
        """The saved sums are twice the mean of 1 and the variance of 4."""
        self.write("bn.caffemodel", saved_layer(b"bn", blob([2]), blob([8]), blob([2])))
        record = {"input0": Array.of((3,), [1, 3, -3]), "output0": Array.of((3,), [0, 1, -2])}
        write_safetensors(self.folder / "bn.safetensors", record)
        text = 'input: "x" input_shape { dim: 3 } layer { name: "bn" type: "BatchNorm" bottom: "x" top: "y" }'
        self.interpret([self.write("bn.prototxt", text)])

    def test_weights_under_a_shared_or_repeated_name(self):
        scales = "".join(
            f'layer {{ name: "%s" type: "Scale" bottom: "x" top: "x" param {{ name: "{p}" }} }}' for p in "wvw"
        )
        caffemodel = saved_layer(b"a", blob([2, 3])) + saved_layer(b"a", blob([5, 7]))
        self.interpret([self.case("shared", scales % ("a", "a", "absent"), caffemodel, [20, 126])])

    def test_weights_that_do_not_belong(self):
        def refused(text, weights, code, *says):
            model = self.write("net.prototxt", text)
            self.tool(
                "import",
                model,
                *(["--weights", weights] if weights else []),
                "-o",
                self.folder / "a/b",
                code=code,
                says=says,
            )
            self.assertFalse((self.folder / "a").exists())

        refused(CLEAN, None, 2, '"conv1" has weights', "--weights")
        refused(CLEAN, self.folder / "none", 2, "none", "No such file")
        refused(CLEAN, FIXTURES / "old_layers.caffemodel", 2, '"conv1"', "no weights under this name")
        refused(CLEAN, FIXTURES / "classifier.prototxt", 2, "no caffemodel")
        refused(CLEAN, self.write("cut", WEIGHTS.read_bytes()[:-200]), 2, "cut short")
        refused(CLEAN, self.write("lfs", "version https://git-lfs.github.com/spec/v1"), 2, "git lfs pull")
        refused(CLEAN, self.write("huge", saved_layer(b"conv1", blob([1], [1 << 40]))), 2, "holds 4 bytes")
        refused(CLEAN.replace(" bias_term: false", ""), WEIGHTS, 2, "needs 2 blobs", "has 1")
        refused(CLEAN.replace("num_output: 2", "num_output: 3"), WEIGHTS, 1, "`branch/b`", "2x4x1x1", "3x4x1x1")
        scale = 'input: "x" input_shape { dim: 1 dim: 2 } layer { name: "s" type: "Scale" bottom: "x" top: "x" }'
        refused(scale, self.write("nan", saved_layer(b"s", blob([1, float("nan")]))), 2, '"s" is not finite')

    def test_damage_never_crashes(self):
        dice = random.Random(1)
        for _ in range(60):
            files = {"net.prototxt": bytearray(CLEAN.encode()), "net.caffemodel": bytearray(WEIGHTS.read_bytes())}
            victim = files[dice.choice(sorted(files))]
            victim[dice.randrange(1200)] = dice.choice(b"\x00\xff\x7f09-{ ")
            model, weights = (self.write(name, bytes(content)) for name, content in files.items())
            self.tool("import", model, "--weights", weights, "-o", self.folder / "out", "--force", code=(0, 1, 2))


if __name__ == "__main__":
    unittest.main()
