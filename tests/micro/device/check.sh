#!/usr/bin/env bash
# Runs firmware under QEMU: random networks against the host's reference engine, and the examples against their frameworks.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=tests/micro/device/generator.sh
source "$root/tests/micro/device/generator.sh"
folder=$root/build/cortex-m

generate "$folder/m4" random large_windows odd_channels transformer log_mel stream_in_{float,bytes} filters_{500..505} int8_{506..507} float_508
cp "$root"/tests/micro/{own_buffers,strided}.cpp "$folder/m4"
"$root/tests/micro/device/run.sh" "$folder/m4"

# The harness traps unaligned accesses. These are the builds in which a compiler is keenest to join narrow ones.
for level in -O3 -Os; do
  generate "$folder/m7$level" random odd_channels stream_in_bytes int8_512
  "$root/tests/micro/device/run.sh" "$folder/m7$level" -DOPTIMISE=$level -DCORTEX_FLAGS=-mcpu=cortex-m7
done
generate "$folder/m3" random odd_channels
"$root/tests/micro/device/run.sh" "$folder/m3" -DOPTIMISE=-O3 -DCORTEX_FLAGS=-mcpu=cortex-m3

# A debug build has the fewest registers to spare for the assembly.
generate "$folder/m4-debug" random filters_511
"$root/tests/micro/device/run.sh" "$folder/m4-debug" -DOPTIMISE="-Og;-fno-omit-frame-pointer"

# On this one, g++ finds no registers for the assembly unless they are named.
generate "$folder/m7-small" random filters_620
"$root/tests/micro/device/run.sh" "$folder/m7-small" -DOPTIMISE="-Os;-fno-omit-frame-pointer" -DCORTEX_FLAGS=-mcpu=cortex-m7

# The portable kernels, with no FPU and no unaligned loads.
generate "$folder/m0" random filters_520 int8_521
"$root/tests/micro/device/run.sh" "$folder/m0" -DOPTIMISE=-Os -DCORTEX_FLAGS=-mcpu=cortex-m0plus

"$root/examples/firmware/run.sh"
cmp "$root/build-examples/cortex-m4/logits.bin" "$root/examples/firmware/data/tflite_logits.bin"
"$root/tests/examples/listen.sh" firmware "$root/examples/listen/run.sh"
