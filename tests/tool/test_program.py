"""The generated program, built and run."""

import os
import re
import tempfile
import unittest
from pathlib import Path

from caffe.wire import blob, saved_layer
from harness import ROOT, Array, ToolTest, read_npy, read_safetensors, run, write_npy, write_safetensors
from onnx import wire

FIXTURES = Path(__file__).parent / "caffe/fixtures"
MODEL = FIXTURES / "classifier.prototxt"
TRAINED = (MODEL, "--weights", MODEL.with_suffix(".caffemodel"))
MASKING = """
#include <constshape/runner.hpp>
namespace cs = constshape;
constexpr auto masking(cs::Tensor mask, cs::Tensor x) {
  return cs::outputs(cs::select(mask, x, cs::mul(x, -1.0F)), cs::logical_not(mask));
}
int main(int argc, char** argv) {
  using Net = cs::Network<masking, cs::Of<bool, cs::Nc<1, 2>>, cs::Nc<1, 2>>;
  return cs::cpu::run_command_line<Net, cs::cpu::NoWinograd>(argc, argv, "masking", {{"mask", "BOOL"}, {"x", "F32"}},
                                                             {{"y", "F32"}, {"inverse", "BOOL"}});
}
"""


def octal(name):
    return '"' + "".join(f"\\{byte:03o}" for byte in name) + '"'


class Quick(ToolTest):
    def test_a_classifier(self):
        project = self.assert_program_matches(*TRAINED)
        record, _ = read_safetensors(MODEL.with_suffix(".safetensors"))
        image, scores = record["input0"], record["output0"]
        weights, given, result = project / "weights.safetensors", self.folder / "in.npy", self.folder / "out.npy"

        def program(*words, **expected):
            return self.expect(run([project / "program", *words]), **expected)

        write_npy(given, image)
        timing = program(weights, given, result, "--repeat", "3").stdout
        self.assertGreater(float(re.fullmatch(r"median time: (\S+) ms\n", timing)[1]), 0)
        self.assert_close(read_npy(result), scores)

        threaded = program(weights, given, result, "--threads", "2", "--profile")
        self.assertIn("without -fopenmp", threaded.stderr)
        self.assertRegex(threaded.stdout, r"(?s)^layer .* of peak .*\ntotal ")
        self.assert_close(read_npy(result), scores)

        (stacked,) = self.infer(project, [Array("F32", (2, 3, 12, 11), bytes(len(image.data)) + image.data)])
        self.assertEqual(stacked.shape, (2, 5))
        self.assert_close(Array("F32", (1, 5), stacked.data[20:]), scores)

        result.unlink()
        program(weights, given, code=2, says="usage: model weights.safetensors input.npy output.npy [--repeat N]")
        for count in (["0"], ["2x"], []):
            program(weights, given, result, "--repeat", *count, code=2, says="--repeat needs")
        program(weights, given, result, "--threads", "1025", code=2, says="--threads needs")
        program(given, given, result, code=1, says="not a safetensors file")
        for again in (weights, f"{project}/./weights.safetensors"):
            program(weights, given, again, code=2, says="overwrite")
        for wrong in (image._replace(shape=(1, 12, 11, 3)), image._replace(type="I32"), image._replace(shape=(396,))):
            write_npy(given, wrong)
            program(weights, given, result, code=1, says='"data" needs F32 (1, 3, 12, 11)')
        self.assertFalse(result.exists())

    def test_no_output_overwrites_another_file(self):
        text = 'input: "x" input_shape { dim: 1 dim: 1 }'
        text += 'layer { type: "ReLU" bottom: "x" top: "a" } layer { type: "AbsVal" bottom: "x" top: "b" }'
        program = self.build(self.imported(self.write("two.prototxt", text), "--embed"))
        shared_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        with tempfile.TemporaryDirectory(dir=shared_memory) as scratch:
            folder, given = Path(scratch), Array.of((1, 1), [-2])
            write_npy(folder / "in.npy", given)
            os.link(folder / "in.npy", folder / "hard.npy")
            (folder / "soft.npy").symlink_to("o.npy")
            for outputs in [
                (folder / "in.npy", "o.npy"),
                ("o.npy", folder / "hard.npy"),
                ("./o.npy", "o.npy"),
                ("soft.npy", "o.npy"),
                (folder / "o.npy", folder / "o.npy"),
            ]:
                with self.subTest(outputs):
                    self.expect(run([program, folder / "in.npy", *outputs], folder=folder), 2, "would overwrite")
                    self.assertEqual(read_npy(folder / "in.npy"), given)
                    self.assertFalse((folder / "o.npy").exists())
            self.expect(run([program, "in.npy", "/dev/null", "/dev/null"], folder=folder))

    def test_an_int64_input_must_fit_int32(self):
        model = self.write(
            "integers.onnx", wire.model([wire.node("Transpose", "x", "y")], shape=(1, 2), kind=wire.INT64)
        )
        project = self.imported(model, "--embed")
        program, given, result = self.build(project), self.folder / "in.npy", self.folder / "out.npy"
        ends = [-(2**31), 2**31 - 1]
        self.assertEqual(self.infer(project, [Array.of((1, 2), ends, "I64")]), [Array.of((2, 1), ends, "I64")])
        for value in (2**31, -(2**31) - 1, 2**32):
            write_npy(given, Array.of((1, 2), [0, value], "I64"))
            says = f"in.npy: the array holds {value} at index 1, which does not fit in 32 bits"
            self.expect(run([program, given, result]), 1, says)
        self.assertFalse(result.exists())

    def test_an_int64_that_would_overflow_or_has_saturated_is_refused(self):
        nodes = [
            wire.node("Mul", "x x", "square"),
            wire.node("Cast", "square", "real", to=wire.FLOAT),
            wire.node("Add", "real real", "twice"),
            wire.node("Cast", "twice", "y", to=wire.INT64),
        ]
        project = self.imported(self.write("square.onnx", wire.model(nodes, shape=(2,), kind=wire.INT64)), "--embed")
        program, given, result = self.build(project), self.folder / "in.npy", self.folder / "out.npy"
        self.assertEqual(
            self.infer(project, [Array.of((2,), [-3, 2**14], "I64")]), [Array.of((2,), [18, 2**29], "I64")]
        )
        for value, says in (
            (-46341, "in.npy: the array has a value beyond +-46340"),
            (46340, "out.npy: the array has"),
        ):
            write_npy(given, Array.of((2,), [0, value], "I64"))
            self.expect(run([program, given, result]), 1, says)
        self.assertFalse(result.exists())

    def test_an_int32_input_that_would_overflow_as_an_int64_is_refused(self):
        nodes = [wire.node("Cast", "x", "wide", to=wire.INT64), wire.node("Mul", "wide wide", "y")]
        project = self.imported(self.write("square.onnx", wire.model(nodes, shape=(2,), kind=wire.INT32)), "--embed")
        program, given = self.build(project), self.folder / "in.npy"
        write_npy(given, Array.of((2,), [0, 46341], "I32"))
        self.expect(run([program, given, self.folder / "out.npy"]), 1, "in.npy: the array has a value beyond +-46340")

    def test_a_program_of_ones_own_with_bools(self):
        self.write("main.cpp", MASKING)
        write_safetensors(self.folder / "weights.safetensors", {}, {"format": "constshape", "format_version": "1"})
        program = self.build(self.folder)
        mask, values = Array.of((2, 2), [1, 0, 0, 1], "BOOL"), Array.of((2, 2), [1, 2, 3, 4])
        expected = [Array.of((2, 2), [1, -2, -3, 4]), Array.of((2, 2), [0, 1, 1, 0], "BOOL")]
        self.assertEqual(self.infer(self.folder, [mask, values], 2), expected)

        files = ["weights.safetensors", "0.npy", "1.npy", "2.npy", "3.npy"]
        write_npy(self.folder / "0.npy", Array("BOOL", (2, 2), bytes([1, 0, 7, 1])))
        self.expect(run([program, *files], folder=self.folder), 1, "holds 7 at index 2, which does not fit in a bool")
        write_npy(self.folder / "0.npy", Array.of((1, 2), [1, 0], "BOOL"))
        self.expect(run([program, *files], folder=self.folder), 1, "unequal numbers of batches")
        self.expect(run([program]), 2, "input-mask.npy input-x.npy output-y.npy output-inverse.npy")

    def test_an_edit_that_breaks_the_network_gives_one_error(self):
        project = self.imported(*TRAINED, "--embed")
        header = project / "network.hpp"
        original = header.read_text()
        for old, new, says in [
            (".kernel = 3, .pad = 1, .bias", ".kernel = 30, .bias", "conv1"),
            (".filters = 2", ".filters = 3", "the embedded weights were made for another network"),
        ]:
            header.write_text(original.replace(old, new))
            command = [os.environ["CXX"], "-std=c++20", "-I", ROOT / "include", "-DCONSTSHAPE_SEPARATE_RUNNER"]
            errors = self.expect(run([*command, "-fsyntax-only", project / "main.cpp"]), 1, says).stderr
            self.assertEqual(errors.count("error: "), 1, errors)

    def test_any_name_stays_text(self):
        """Each layer scales one of two inputs by its own number, so that a mix-up of weights shows."""
        names = [b'a"); //', b"line\nbreak\\", b"*/ /*", b"??/", b"class", b"errno", b"x", b"1", b"", b"\0", b"\xff"]
        names += [
            "\u202e\u540d".encode(),
            b')template"',
            b"@NAME@",
            b"a.b",
            b"a_b",
            b"A_B",
            b"same",
            b"same",
            b"same_2",
        ]
        names += [b"L" * 999 + b"1", b"L" * 999 + b"2", "\u540d".encode() * 99, b"w", b"w.weight", b"__metadata__"]
        inputs = [b"int", b'*/\n"@PORTS@\\']
        text = "".join(f"input: {octal(name)} input_shape {{ dim: 1 dim: 1 }}\n" for name in [*inputs, b"*/ unused"])
        for i, name in enumerate(names):
            text += f'layer {{ name: {octal(name)} type: "Scale" bottom: {octal(inputs[i % 2])} top: "{i}" }}\n'
        bottoms = " ".join(f'bottom: "{i}"' for i in range(len(names)))
        text += (
            f'layer {{ type: "Concat" {bottoms} top: "\\n#error\\\\" }} layer {{ type: "ReLU" bottom: "1" top: "z" }}'
        )
        caffemodel = b"".join(saved_layer(name, blob([i + 1])) for i, name in enumerate(names))
        model = self.write('a\n#error "\\', text)

        project = self.imported(model, "--weights", self.write("weights", caffemodel), "--name", "network")
        self.build(project)
        joined, second = self.infer(project, [Array.of((1, 1), [value]) for value in (1, 100, 0)], 2)
        self.assertEqual(joined.values, [(i + 1) * (100 if i % 2 else 1) for i in range(len(names))])
        self.assertEqual(second.values, [200])
        self.assertLessEqual(
            {'a"); //.weight', "line\nbreak\\.weight"}, set(read_safetensors(project / "weights.safetensors")[0])
        )


class Full(ToolTest):
    def test_with_cmake_against_the_installed_library(self):
        cmake, build, prefix = os.environ["CMAKE"], self.folder / "build", self.folder / "prefix"
        self.expect(run([cmake, "--install", os.environ["CONSTSHAPE_BUILD"], "--prefix", prefix]))
        self.expect(run([prefix / "bin/constshape", "import", *TRAINED, "--name", "program", "-o", self.folder]))
        self.expect(run([cmake, "-S", self.folder, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}"]))
        self.expect(run([cmake, "--build", build]))
        (build / "program").rename(self.folder / "program")
        record, _ = read_safetensors(MODEL.with_suffix(".safetensors"))
        self.assert_close(self.infer(self.folder, [record["input0"]])[0], record["output0"])

        header = self.folder / "network.hpp"
        header.write_text(re.sub(r"return (.*);", r"return cs::mul(\1, 2.0F);", header.read_text()))
        rebuilt = self.expect(run([cmake, "--build", build])).stdout
        self.assertEqual(re.findall(r"Building CXX object \S*/(\S+)", rebuilt), ["main.cpp.o"])
        (build / "program").rename(self.folder / "program")
        doubled = Array.of((1, 5), [2 * value for value in record["output0"].values])
        self.assert_close(self.infer(self.folder, [record["input0"]])[0], doubled)

    def test_many_inputs_and_outputs(self):
        self.assert_program_matches(FIXTURES / "movement.prototxt")


if __name__ == "__main__":
    unittest.main()
