#!/usr/bin/env bash
# Runs firmware under QEMU: random networks against the host's reference engine, and the example against TensorFlow Lite.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=tests/micro/device/generator.sh
source "$root/tests/micro/device/generator.sh"
folder=$root/build/cortex-m

generate "$folder/m4" random large_windows filters_{500..505} int8_{506..507} float_508
"$root/tests/micro/device/run.sh" "$folder/m4"

# A debug build has the fewest registers to spare for the assembly.
generate "$folder/m4-debug" random filters_511
"$root/tests/micro/device/run.sh" "$folder/m4-debug" -DOPTIMISE="-Og;-fno-omit-frame-pointer"

# The portable kernels, with no FPU and no unaligned loads.
generate "$folder/m0" random filters_520 int8_521
"$root/tests/micro/device/run.sh" "$folder/m0" -DOPTIMISE=-Os -DCORTEX_FLAGS=-mcpu=cortex-m0plus

"$root/examples/firmware/run.sh"
cmp "$root/build-examples/cortex-m4/logits.bin" "$root/examples/firmware/data/tflite_logits.bin"
