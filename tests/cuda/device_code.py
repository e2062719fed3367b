#!/usr/bin/env python3
"""Compiles a network's kernels in float and in fp16, and checks ptxas's report and the PTX.

usage: device_code.py NVCC NETWORK [TARGET]... -- [FLAG]...

With no target it is nvcc's default, which must have no tensor cores: float must compile, and fp16 be one clear error
for each engine.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77
BLOCK_GEMM = "4Gemm"  # As it is mangled, since MmaGemm and WarpGemm also end in Gemm.
PRODUCTS = ["MmaGemm", "MatrixVector"]
KINDS = [*PRODUCTS, "WarpGemm", "RegisterCore", "RowTeams"]
FUSED = ["Patches", "WholeNetwork", "WithHalves"]
OTHERS = ["SmallPool", "Points", "DepthwiseStrips", "ThreadTiles", "TiledAttention", "Product"]
SPLIT = "atom.global.inc"
PIPELINED = "cp.async"
# Each subject's header, its engines, and what must be in the names or the code of its kernels.
NETWORKS = {
    "Resnet18": ("networks", ["Resnet18"], [*KINDS, BLOCK_GEMM, SPLIT, PIPELINED, "SmallPool"]),
    "MobilenetV2": ("networks", ["MobilenetV2"], [*KINDS, "Patches"]),
    "Int8Resnet50": ("networks", ["Int8Resnet50"], [*PRODUCTS, PIPELINED, "SmallPool"]),
    "EveryKernel": (
        "every_kernel",
        ["EveryKernel, test::Stretch", "SmallNetwork"],
        [*KINDS, *FUSED, *OTHERS, SPLIT, PIPELINED, "ConvTranspose", "Softmax", "Argmax", "UserElements", "Stretch"],
    ),
    "Int8Kernels": (
        "int8_kernels",
        ["Int8Kernels", "SmallNetwork"],
        [*PRODUCTS, *FUSED[:2], PIPELINED, "DepthwiseStrips", "ThreadTiles", "Int8ConvTranspose"],
    ),
}
REPORT = re.compile(
    r"entry function '(\S+)' for '(\w+)'.*?(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads",
    re.DOTALL,
)
DIVISION_BY_REGISTER = re.compile(r"\b(?:div|rem)\.[su]\d+\s+[^,]+,[^,]+,\s*%")
WIDE_LOAD = re.compile(r"ld\.global\S*\.(?:v4\.[bfu]32|v2\.[bu]64)|cp\.async\S* [^;]*, 16\b")
# Four channels in fp16, for the kernels that have no weights.
HALF_LOAD = re.compile(r"ld\.global\S*\.(?:v4\.[bu]16|v2\.[bu]32|[bu]64)")
FOUR_HALVES = re.compile("(?:SmallPool|Points).*WithHalves")
WITHOUT_DP4A = re.compile("MmaGemm|SmallPool|RowTeams")
# An int8 pool reads four channels, which are one word, and an int8 resize single bytes.
NARROW_LOADS = re.compile("RowTeams|Stretch|SmallPool.*Int8Pool|Nearest")


def run_nvcc(command, network, options, folder):
    header, types, _ = NETWORKS[network]
    engines = [f"template class cs::cuda::Engine<networks::{name}{option}>;\n" for name in types for option in options]
    Path(folder, "network.cu").write_text("".join([f'#include "cuda/{header}.hpp"\n', *engines]))
    includes = [f"-I{ROOT / part}" for part in ("include", "tests", "examples")]
    command = [*command, "-std=c++20", "--Werror=all-warnings", *includes, "network.cu"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def kernel_problems(name, code, frame, target):
    if frame != ["0", "0", "0"]:
        yield f"a stack frame or spills of {frame} bytes"
    if DIVISION_BY_REGISTER.search(code):
        yield "an integer division by a run-time value"
    if "TensorCore" in name and "wmma.mma" not in code:
        yield "no matrix instruction"
    if "MmaGemm" in name and "mma.sync.aligned.m16n8" not in code:
        yield "no matrix instruction"
    if "Int8" in name and not WITHOUT_DP4A.search(name) and "dp4a.s32.s32" not in code:
        yield "no dp4a"
    if not NARROW_LOADS.search(name) and not (HALF_LOAD if FOUR_HALVES.search(name) else WIDE_LOAD).search(code):
        yield "no wide load"
    if "ld.global.nc" in code:
        yield "a read-only load, which could be moved above the wait for inputs"
    if ("griddepcontrol.wait" in code) != (number(target) >= 90):
        yield "it must wait for its inputs from sm_90 on, and only then"


def number(target):
    return int(target.removeprefix("sm_"))


def expected_kinds(network, targets):
    """One target that lacks mma decides for the whole build."""
    stand_in = "RegisterCore" if "Int8" in network else "TensorCore"
    lacks_mma = min(map(number, targets)) < 80
    instead = {"MmaGemm": stand_in, PIPELINED: BLOCK_GEMM} if lacks_mma else {}
    return [instead.get(kind, kind) for kind in NETWORKS[network][2]]


def target_problems(command, network, targets, folder):
    gencodes = [f"-gencode=arch={target.replace('sm', 'compute')},code={target}" for target in targets]
    # The host's part is the same for every network, so only the small one has it compiled.
    output = "-c" if network == "EveryKernel" else "-fatbin"
    done = run_nvcc([*command, *gencodes, output, "-Xptxas=-v", "--keep"], network, ["", ", cs::cuda::Fp16"], folder)
    if done.returncode != 0:
        sys.exit("\n".join(line for line in done.stderr.splitlines() if not line.startswith("ptxas info"))[:4000])
    frames = {(name, target): sizes for name, target, *sizes in REPORT.findall(done.stderr)}
    programs = {re.search(r"\.target (\w+)", text)[1]: text for text in map(Path.read_text, Path(folder).glob("*.ptx"))}
    for target in targets:
        kernels = {entry.split("(")[0]: entry for entry in programs[target].split(".entry ")[1:]}
        print(f"{network} has {len(kernels)} kernels on {target}")
        for kind in expected_kinds(network, targets):
            if not any(kind in text for text in (kernels.values() if kind in (SPLIT, PIPELINED) else kernels)):
                yield f"{target}: no {kind}"
        for name, code in kernels.items():
            yield from (
                f"{target}: {problem}: {name}" for problem in kernel_problems(name, code, frames[name, target], target)
            )


def default_target_problems(command, network, folder):
    errors = re.findall(
        r"error(?: #\S+)?: .*", run_nvcc([*command, "-ptx"], network, ["", ", cs::cuda::Fp16"], folder).stderr
    )
    if len(errors) != len(NETWORKS[network][1]) or any("Fp16 needs tensor cores" not in error for error in errors):
        yield f"the errors are not fp16's alone: {errors}"


def reason_to_skip(nvcc, targets, flags):
    listed = subprocess.run([nvcc, "--list-gpu-code"], stdout=subprocess.PIPE, text=True, check=False)
    if listed.returncode == SKIPPED:
        return "this nvcc is not installed"
    listed.check_returncode()
    if "-ccbin" in flags and not shutil.which(host := flags[flags.index("-ccbin") + 1]):
        return f"{host} is not installed"
    return next(
        (f"this nvcc does not know {target}" for target in targets if target not in listed.stdout.split()), None
    )


def main():
    end = sys.argv.index("--")
    (nvcc, network, *targets), flags = sys.argv[1:end], sys.argv[end + 1 :]
    if reason := reason_to_skip(nvcc, targets, flags):
        print(f"skipped, since {reason}")
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder:
        if targets:
            found = list(target_problems([nvcc, *flags], network, targets, folder))
        else:
            found = list(default_target_problems([nvcc, *flags], network, folder))
    print("\n".join(found) or "All is in order.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
