"""MLPerf Tiny's int8 models, imported with --embed, give every element of TFLite's outputs on every back end."""

import os
import shutil
import sys
import unittest

from harness import ROOT, WARNINGS, ToolTest, read_npy, run
from test_mlperf import ARENA_LIMITS, MODELS, NAMES, require_models

MICRO = 'test::run_case<{0}::Net>("{0}", {0}::weights)'
CPU = 'test::run_hosted_case<constshape::cpu::Engine<{0}::Net>, {0}::Net>("{0}", {0}::weights)'
CUDA = CPU.replace("cpu", "cuda")
HOSTED = ["tool/tflite/hosted_case.hpp", "micro/host.cpp"]
CROSS_TOOLS = ("aarch64-linux-gnu-g++", "qemu-aarch64")


class BackEnds(ToolTest):
    def program(self, headers, *calls):
        """Writes the cases, and one unit that runs all of them with each call."""
        lines = [f'#include "{header}"' for header in headers]
        for name in NAMES:
            folder = MODELS / f"{name}_int8"
            self.tool("import", folder / "model.tflite", "--embed", "--name", name, "-o", self.folder / name)
            self.write(f"{name}.in", read_npy(folder / "input.npy").data)
            self.write(f"{name}.expected", read_npy(folder / "expected.npy").data)
            lines += [f'#include "{name}/network.hpp"', f'#include "{name}/weights.hpp"']
            lines.append(f"static_assert({name}::Net::arena_bytes <= {ARENA_LIMITS[name]});")
        results = " && ".join(call.format(name) for name in NAMES for call in calls)
        return self.write("models.cpp", "\n".join([*lines, f"bool firmware() {{ return {results}; }}\n"]))

    def assert_passes(self, command, engines=1):
        output = self.expect(run(command, folder=self.folder)).stdout
        for name in NAMES:
            self.assertEqual(output.count(f"{name} passed samples 3"), engines, output)

    def built(self, compiler, *arguments):
        folders = [f"-I{ROOT / folder}" for folder in ("include", "tests", "examples/firmware/board")]
        self.expect(run([compiler, "-std=c++20", "-O1", *WARNINGS, *folders, *arguments, "-o", self.folder / "models"]))
        return self.folder / "models"

    def test_this_processor(self):
        source = self.program(["constshape/cpu.hpp", *HOSTED], CPU, MICRO)
        self.assert_passes([self.built(os.environ["CXX"], "-march=native", source)], engines=2)

    def test_aarch64(self):
        source = self.program(["constshape/cpu.hpp", *HOSTED], CPU)
        self.assert_passes(["qemu-aarch64", self.built("aarch64-linux-gnu-g++", "-static", source)])

    def test_cortex_m4(self):
        self.program(["micro/harness.hpp"], MICRO)
        self.assert_passes([ROOT / "tests/micro/device/run.sh", self.folder, "-DOPTIMISE=-O1"])

    def test_the_cuda_emulator(self):
        emulator = ROOT / "tests/cuda/emulator"
        source = self.program(["constshape/cuda.hpp", *HOSTED], CUDA)
        parts = sorted(emulator.glob("*.cpp"))
        self.assert_passes([self.built(os.environ["CXX"], f"-I{emulator}/include", source, *parts)])


if __name__ == "__main__":
    require_models()
    if not all(map(shutil.which, CROSS_TOOLS)):
        print(f"Skipped: it needs {' and '.join(CROSS_TOOLS)}.")
        sys.exit(77)
    unittest.main()
