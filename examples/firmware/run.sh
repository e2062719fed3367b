#!/usr/bin/env bash
# Installs what is missing, builds the firmware, and runs it on QEMU's Cortex-M4.
# usage: examples/firmware/run.sh
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/../.." && pwd)
(($# == 0)) || { echo "usage: examples/firmware/run.sh" >&2 && exit 2; }
# shellcheck source=examples/firmware/board/build.sh
source "$root/examples/firmware/board/build.sh"
build=$root/build-examples/cortex-m4

build_firmware "$root/examples/firmware" "$build"
arm-none-eabi-size "$build/firmware"
gzip -dc "$root/examples/fashion_mnist/data/t10k-images-idx3-ubyte.gz" >"$build/pictures.idx"
gzip -dc "$root/examples/fashion_mnist/data/t10k-labels-idx1-ubyte.gz" >"$build/labels.idx"
NINJA_STATUS="" cmake --build "$build" --target run </dev/null
