#!/usr/bin/env bash
# Builds each FOLDER/*.cpp as Cortex-M4 firmware in FOLDER/build, and runs it in FOLDER under QEMU. A program defines
# `bool firmware()`, which calls `test::run_case` of ../harness.hpp. What they print is also left in FOLDER/log.
# usage: tests/micro/device/run.sh FOLDER [-DOPTIMISE=-Os] [-DCORTEX_FLAGS=-mcpu=cortex-m3]
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
cases=$(cd "${1:?usage: run.sh FOLDER [CMAKE_OPTION...]}" && pwd)
# shellcheck source=examples/firmware/board/build.sh
source "$root/examples/firmware/board/build.sh"

build_firmware "$root/tests/micro/device" "$cases/build" -DCASES="$cases" "${@:2}"
ctest --test-dir "$cases/build" --verbose --no-tests=error --timeout 300 </dev/null |
  sed -nE '/Test command|Working Directory|Test timeout/d; s/^[0-9]+: //p' | tee "$cases/log"
