#!/usr/bin/env bash
# Installs what is missing, then builds and runs the tests.
# With --full it adds the slow tests, the other compilers, the sanitizers and the cross builds.
# With --aarch64 it runs only the kernels' tests, built for aarch64, under qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

case "$*" in
  "" | --full | --aarch64) mode=$* ;;
  *) echo "usage: tests/run.sh [--full | --aarch64]" >&2 && exit 2 ;;
esac
jobs=$(getconf _NPROCESSORS_ONLN)

announce() { printf '\n=== %s (%d s so far)\n' "$1" "$SECONDS"; }

# suite NAME LABELS CMAKE_OPTION...: builds in build/NAME, and runs the tests with those labels, or all of them.
suite() {
  local folder=build/$1 labels=$2 targets=() filter=()
  announce "$1"
  shift 2
  for label in $labels; do targets+=("${label}_tests"); done
  [[ -z $labels ]] || filter=(-L "^(${labels// /|})\$")
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING "$@"
  cmake --build "$folder" -j "$jobs" --target "${targets[@]:-all}"
  ctest --test-dir "$folder" -j "$jobs" --output-on-failure --no-tests=error "${filter[@]}"
}

# Everything, with the tool. The tests on other people's trained models are skipped without those.
default_suite() {
  suite default "" -DCONSTSHAPE_BUILD_TOOL=ON -DCONSTSHAPE_MLPERF_MODELS="$(realpath -qe ../shared/models || true)" \
    -DCONSTSHAPE_REAL_MODELS="$(realpath -qe ../shared/real-models || true)" "$@"
}

aarch64_suite() {
  require_packages g++-aarch64-linux-gnu qemu-user
  suite aarch64-neon kernels --toolchain tools/cmake/aarch64-linux.cmake -DCMAKE_CXX_FLAGS=-O1 \
    -DCONSTSHAPE_WERROR=ON -DCONSTSHAPE_CUDA=OFF -DCONSTSHAPE_BUILD_EXAMPLES=OFF -DCONSTSHAPE_FIRST_SEED=300
}

require_test_packages
if [[ $mode != --full ]]; then
  if [[ $mode == --aarch64 ]]; then
    aarch64_suite
  else
    default_suite -DCONSTSHAPE_FULL_TESTS=OFF -DCONSTSHAPE_WERROR=OFF
  fi
  announce "passed"
  exit
fi

# shellcheck source=tests/full.sh
source tests/full.sh
