"""Recurrent layers, resource variables and uint8 edges, as record/record_stateful.py wrote them."""

import hashlib
import json
import os
import shutil
import sys
import unittest
from pathlib import Path

import real_streams
from harness import ROOT, ToolTest, read_record, run
from test_tflite import FIXTURES, DeclarationTest, fixture

REAL_MODELS = os.environ.get("CONSTSHAPE_REAL_MODELS")
FIRMWARE_TOOLS = ("arm-none-eabi-g++", "qemu-system-arm")


class Interpreted(DeclarationTest):
    def test_every_step_gives_the_recorded_values(self):
        self.interpret(sorted(FIXTURES.glob("stateful/*.tflite")), tolerance=1e-5)

    def test_layers_keep_their_own_state(self):
        self.assert_layers("stateful/lstm_int8_time_major", "lstm:lstm")
        self.assert_has("stateful/lstm_float", ".stateful = true", ".cell_clip = 0.3F")

    def test_an_edge_that_does_not_rescale_has_no_table(self):
        declaration = self.declaration("stateful/uint8_edges")
        self.assertIn('from_uint8("same"', declaration)
        self.assertNotIn('quantize("back"', declaration)

    def test_only_variables_that_change_and_are_read_are_state(self):
        declaration = self.declaration("stateful/variables")
        for name in ("line", "total", "a", "b"):
            self.assertIn(f'state("{name}"', declaration)
        for name in ("fixed", "unread"):
            self.assertNotIn(f'state("{name}"', declaration)


class Refusals(ToolTest):
    def refuse(self, name, *says):
        self.tool("import", fixture(f"stateful/refused/{name}"), "-o", self.folder / "out", code=2, says=says)

    def test_other_kinds_of_lstm(self):
        reasons = {
            "first": 'its state, "first_h", must be a variable tensor that nothing else reads',
            "peeping": "it has peepholes",
            "projected": "it has a projection",
            "coupled": "its input and forget gates are coupled (CIFG)",
            "normalised": "it has layer normalisation",
            "ragged": "the weights of its gates are 2x2 and 2x3",
            "fed": 'its state, "x2", must be a variable tensor',
            "capped": "its activation must be TANH, RELU or NONE",
            "rectified": "in int8 its activation must be TANH",
            "rescaled": "its hidden state has scale 0.0199",
        }
        says = (f'"{name}" (UNIDIRECTIONAL_SEQUENCE_LSTM): {reason}' for name, reason in reasons.items())
        self.refuse("lstm_variants", *says)

    def test_a_cell_scale_that_is_no_power_of_two(self):
        self.refuse("odd_cell", 'lstm "lstm": its cell_scale is 0.001')

    def test_variables(self):
        self.refuse("growing_variable", 'the state "all" is float32 1x2', "is float32 1x4")
        self.refuse("rescaled_variable", 'the variable "kept" differ in type, scale or zero point')
        self.refuse("assigned_in_a_branch", "a variable within a branch or a loop")


class Built(ToolTest):
    def test_a_program_with_first_values_that_are_not_0(self):
        self.assert_program_matches(fixture("stateful/variables_int8"), tolerance=0)


class Firmware(ToolTest):
    def test_a_cortex_m4_gives_tflite_micros_elements(self):
        model, steps = fixture("stateful/lstm_int8"), 20
        self.tool("import", model, "--embed", "-o", self.folder / "model")
        for ending, ports in zip(("in", "expected"), read_record(model), strict=True):
            sizes = [(port.data, len(port.data) // steps) for port in ports]
            self.write(
                f"lstm.{ending}", b"".join(data[i * size :][:size] for i in range(steps) for data, size in sizes)
            )
        includes = "".join(f'#include "{name}.hpp"\n' for name in ("micro/harness", "model/network", "model/weights"))
        self.write(
            "lstm.cpp", includes + 'bool firmware() { return test::run_case<model::Net>("lstm", model::weights); }\n'
        )
        self.expect(run([ROOT / "tests/micro/device/run.sh", self.folder]), says=f"lstm passed samples {steps}")


class Real(ToolTest):
    def test_1000_steps_give_tflite_micros_elements_on_each_engine(self):
        includes, calls = ['#include "tool/tflite/stream_outputs.hpp"'], []
        for name, stream in real_streams.STREAMS.items():
            cut = [word for output in stream.outputs for word in ("--outputs", output)]
            project = self.imported(Path(REAL_MODELS) / f"{name}.tflite", "--embed", "--name", name, *cut)
            self.write(f"{name}.in", real_streams.inputs(name))
            includes += [f'#include "{project}/network.hpp"', f'#include "{project}/weights.hpp"']
            calls.append(f'test::write_outputs<{name}::Net>("{name}", {name}::weights);')
        source = self.write("streams.cpp", "\n".join([*includes, "int main() {", *calls, "}\n"]))
        self.compile("-O1", "-march=native", "-I", ROOT / "tests", source, "-o", self.folder / "streams")
        self.expect(run([self.folder / "streams"], folder=self.folder))

        recorded = json.loads(real_streams.DIGESTS.read_text())
        for name in real_streams.STREAMS:
            for engine in ("reference", "cpu", "micro"):
                files = sorted(self.folder.glob(f"{name}.{engine}.*"))
                digests = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
                self.assertEqual(digests, recorded[name], f"{name} on {engine}")


if __name__ == "__main__":
    if "Real" in sys.argv and not REAL_MODELS:
        print("Skipped: the CMake option CONSTSHAPE_REAL_MODELS names no folder.")
        sys.exit(77)
    if "Firmware" in sys.argv and not all(map(shutil.which, FIRMWARE_TOOLS)):
        print(f"Skipped: it needs {' and '.join(FIRMWARE_TOOLS)}.")
        sys.exit(77)
    unittest.main()
