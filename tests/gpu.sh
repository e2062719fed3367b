#!/usr/bin/env bash
# Builds the CUDA tests for this machine's GPU and runs them, then compute-sanitizer, then the benchmark. Name some of
# these stages to run only those. A stage that fails does not stop the next.
# With no GPU it builds them for sm_87, reports them as skipped and exits with 77.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

stages=("$@")
(($# > 0)) || stages=(tests sanitizer benchmark)
for stage in "${stages[@]}"; do
  [[ $stage =~ ^(tests|sanitizer|benchmark)$ ]] && continue
  echo "usage: tests/gpu.sh [tests] [sanitizer] [benchmark]" >&2 && exit 2
done

PATH=$PATH:/usr/local/cuda/bin
command -v nvcc >/dev/null || { echo "nvcc was not found. Install CUDA 12.2 or later." >&2 && exit 1; }

# What is already there is used, wherever it came from, so that a machine with no network will do.
has_header() { g++ -x c++ -E -include "$1" /dev/null &>/dev/null; }
command -v g++ >/dev/null || require_packages g++
command -v cmake >/dev/null || require_packages cmake
command -v ninja >/dev/null || require_packages ninja-build
has_header boost/hana/version.hpp || require_packages libboost-dev
has_header doctest/doctest.h || require_packages doctest-dev

build=build/gpu
mkdir -p "$build"
nvcc tests/cuda/gpu/describe_gpu.cu -o "$build/describe_gpu"
has_gpu=true
gpu=$("$build/describe_gpu") || { has_gpu=false && gpu="87 16"; }
read -r architecture multiprocessors <<<"$gpu"
cmake -S tests/cuda/gpu -B "$build" -G Ninja --log-level=WARNING -DCMAKE_CUDA_ARCHITECTURES="$architecture-real" \
  -DMULTIPROCESSORS="$multiprocessors"

sanitized=(engine_test gemm_test kernels_test dp4a_test)
has_benchmark() { ninja -C "$build" -t query benchmark &>/dev/null; }

# A compiler may take 3 GB, and a Jetson has more cores than that allows.
jobs=$(awk -v cores="$(nproc)" '/^MemAvailable/ { n = int($2 / 3e6); print (n < 1 ? 1 : (n < cores ? n : cores)) }' /proc/meminfo)
targets=()
for stage in "${stages[@]}"; do
  case $stage in
    tests) targets+=(tests) ;;
    sanitizer) targets+=("${sanitized[@]}") ;;
    benchmark) if has_benchmark; then targets+=(benchmark); fi ;;
  esac
done
failed=()
((${#targets[@]} == 0)) || ninja -C "$build" -j "$jobs" -k 0 "${targets[@]}" || failed+=(build)

run_tests() { ctest --test-dir "$build" --output-on-failure --no-tests=error --timeout 300; }

run_sanitizer() {
  $has_gpu || { echo "skipped, since there is no GPU" && return; }
  command -v compute-sanitizer >/dev/null || { echo "skipped, since compute-sanitizer is not installed" && return; }
  local result=0
  for tool in memcheck racecheck synccheck initcheck; do
    for test in "${sanitized[@]}"; do
      echo "--- $tool on $test"
      compute-sanitizer --tool "$tool" --error-exitcode 1 --print-limit 5 "$build/$test" || result=1
    done
  done
  return $result
}

run_benchmark() {
  has_benchmark || { echo "skipped, since cuDNN or cuBLAS was not found. CMAKE_PREFIX_PATH can name their folders." && return; }
  "$build/benchmark" || (($? == 77))
}

for stage in "${stages[@]}"; do
  printf '\n=== %s (%d s so far)\n' "$stage" "$SECONDS"
  "run_$stage" || failed+=("$stage")
done

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
if ! $has_gpu; then
  echo "There is no GPU: everything was built, and nothing was run."
  exit 77
fi
