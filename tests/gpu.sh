#!/usr/bin/env bash
# Builds the CUDA tests and the benchmark for this machine's GPU, and runs them. docs/cuda-kernels.md has the stages.
# A stage that fails does not stop the next. With no GPU it builds for sm_87, runs nothing and exits with 77.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

# Each list is in the order in which it runs: what says most about the kernels comes first.
all_tests=(kernels gemm mma fusion fp16 products streams engine views dp4a ops audio int8 random_graph fashion)
sanitized=(kernels gemm mma fusion fp16 products engine dp4a)
networks=(Resnet18 Resnet50 MobilenetV2 Squeezenet Googlenet Densenet121 VitTiny Detector
  Keywords Resnet8 WakeWords Anomaly)
int8_networks=(Int8Resnet50 Int8MobilenetV2 Int8Detector Int8Keywords Int8Resnet8 Int8WakeWords Int8Anomaly)
sanitizer_tools=(memcheck racecheck synccheck initcheck)

usage() {
  echo "usage: tests/gpu.sh pack" >&2
  echo "       tests/gpu.sh [--results FOLDER] [--jobs N] [tests] [benchmark] [peers] [sanitizer] [TEST]..." >&2
  echo "The tests are: ${all_tests[*]}" >&2
  exit 2
}

bin=$root/build/gpu/bin
results=$root/build/gpu/results
jobs=$(getconf _NPROCESSORS_ONLN)
if [[ $(uname -m) == aarch64 ]]; then # A compiler may take 3 GB, and a Jetson has more cores than that allows.
  jobs=$(awk -v cores="$jobs" '/^MemAvailable/ { n = int($2 / 3e6); print (n < 1 ? 1 : (n < cores ? n : cores)) }' /proc/meminfo)
fi
stages=()
while (($# > 0)); do
  if [[ $1 == --results && -n ${2-} ]]; then
    results=$(realpath -m "$2") && shift
  elif [[ $1 == --jobs && ${2-} =~ ^[1-9][0-9]*$ ]]; then
    jobs=$2 && shift
  elif [[ " pack tests benchmark peers sanitizer ${all_tests[*]} " == *" $1 "* ]]; then
    stages+=("$1")
  else
    usage
  fi
  shift
done
((${#stages[@]} > 0)) || stages=(tests benchmark peers sanitizer)
wanted() { [[ " ${stages[*]} " == *" $1 "* ]]; }

cd "$root"
# shellcheck source=tests/cuda/gpu/dependencies.sh
source tests/cuda/gpu/dependencies.sh
if wanted pack; then
  ((${#stages[@]} == 1)) || usage
  pack_headers
  exit
fi

rm -rf "$bin" "$results"/{summary.txt,{build,tests,benchmark,comparison,pytorch,tensorrt,sanitizer}.log}
mkdir -p "$bin" "$results"
failed=false
report() { printf '%4d s  %s\n' "$SECONDS" "$*" | tee -a "$results/summary.txt"; }
report_failure() { report "$1: FAILED, $2" && failed=true; }

require_tools
nvcc tests/cuda/gpu/describe_gpu.cu -o "$bin/describe_gpu"
has_gpu=true
gpu=$("$bin/describe_gpu") || { has_gpu=false && gpu="87 16 no GPU"; }
read -r architecture multiprocessors gpu_name <<<"$gpu"
report "$gpu_name: sm_$architecture, $multiprocessors multiprocessors"
report "$(nvcc --version | grep release), $(g++ --version | sed -n 1p)"
find_libraries "$bin"
report "$libraries_found"

compile() {
  nvcc -std=c++20 "-gencode=arch=compute_$architecture,code=sm_$architecture" -lineinfo -Iinclude -Itests -Iexamples \
    "-DCONSTSHAPE_SOURCE_DIR=\"$root\"" "$@" >>"$results/build.log" 2>&1
}

build_test() {
  local others=("$bin/main.o")
  if [[ $1 == fashion ]]; then others+=(examples/fashion_mnist/test_set.cpp "${zlib_flags[@]}"); fi
  compile -x cu -c "tests/cuda/$1_test.cpp" -o "$bin/$1.o" && compile "$bin/$1.o" "${others[@]}" -o "$bin/$1"
}

# build_subject NETWORK FP16
build_subject() {
  compile "-DNETWORK=$1" "-DFP16=$2" "-DMULTIPROCESSORS=$multiprocessors" -O2 -c tests/cuda/gpu/subject.cu -o "$bin/$1-$2.o"
}

# Two programs, so that nothing that goes wrong with NVIDIA's libraries can cost the figures of our own kernels.
build_benchmark() { compile -O2 tests/cuda/gpu/benchmark.cu "${subjects[@]}" -o "$bin/benchmark"; }
build_comparison() {
  compile -O2 -DWITH_NVIDIA_LIBRARIES tests/cuda/gpu/benchmark.cu "${subjects[@]}" "${nvidia_flags[@]}" -o "$bin/comparison"
}

declare -A builder
start_building() {
  while (($(jobs -rp | wc -l) >= jobs)); do wait -n || true; done
  "${@:2}" &
  builder[$1]=$!
}

subjects=()
add_subject() {
  subjects+=("$bin/$1-$2.o")
  start_building "$1-$2" build_subject "$@"
}

# run LOG SECONDS PROGRAM [SANITIZER_TOOL]: the limit keeps a kernel that hangs from taking the time of all that follows.
run() {
  local log=$results/$1.log limit=$2 program=$3 name=$3${4:+ under $4} command=("$bin/$3") status=0
  if (($# > 3)); then command=(compute-sanitizer --tool "$4" --error-exitcode 1 --print-limit 5 "${command[@]}"); fi
  if [[ ! -x $bin/$program ]]; then
    report_failure "$name" "it did not build. See build.log."
  elif ! $has_gpu; then
    report "$name: built"
  else
    { echo "=== $name" && timeout -k 5 "$limit" "${command[@]}"; } 2>&1 | tee -a "$log" || status=$?
    case $status in
      0) report "$name: passed" ;;
      124) report_failure "$name" "it was stopped after $limit s" ;;
      *) report_failure "$name" "with status $status" ;;
    esac
  fi
}

# run_peer NAME SECONDS adds its time over ours to the summary, if either of our programs has timed the networks.
run_peer() {
  ln -s "$root/tests/cuda/gpu/on_$1.py" "$bin/$1"
  run "$1" "$2" "$1"
  local ours
  for ours in "$results"/{benchmark,comparison}.log; do
    [[ -f $ours && -f $results/$1.log ]] || continue
    awk -f tests/cuda/gpu/ratios.awk "$ours" "$results/$1.log" | sed "s|^|        $1 / ours: |" | tee -a "$results/summary.txt"
    break
  done
}

declare -A needs=([fashion]=zlib [mma]="sm_80 or later")
can_run() {
  case $1 in
    fashion) $has_zlib ;;
    mma) ((architecture >= 80)) ;;
  esac
}

tests=()
for test in "${all_tests[@]}"; do
  if ! wanted tests && ! wanted "$test"; then continue; fi
  if can_run "$test"; then tests+=("$test"); else report "$test: skipped, for want of ${needs[$test]}"; fi
done
programs=("${tests[@]}")
if wanted sanitizer; then
  mapfile -t sanitized < <(for test in "${sanitized[@]}"; do if can_run "$test"; then echo "$test"; fi; done)
  programs+=("${sanitized[@]}")
fi

if ((${#programs[@]} > 0)); then compile -c tests/cuda/gpu/main.cpp -o "$bin/main.o" || true; fi
for test in "${programs[@]}"; do [[ -v builder[$test] ]] || start_building "$test" build_test "$test"; done
if wanted benchmark || wanted peers; then
  for network in "${networks[@]}"; do add_subject "$network" false && add_subject "$network" true; done
  for network in "${int8_networks[@]}"; do add_subject "$network" false; done
fi

for test in "${tests[@]}"; do
  wait "${builder[$test]}" 2>/dev/null || true
  run tests 120 "$test"
done
wait
if wanted benchmark; then start_building benchmark build_benchmark; fi
if wanted peers && $has_nvidia_libraries; then start_building comparison build_comparison; fi
wait # No compiler disturbs the timings.

if wanted benchmark; then run benchmark 600 benchmark; fi
if wanted peers; then
  if $has_nvidia_libraries; then run comparison 600 comparison; else report "comparison: skipped, for want of cuDNN or cuBLAS"; fi
  if has_pytorch; then run_peer pytorch 600; else report "pytorch: skipped, for want of torchvision with CUDA"; fi
  # TensorRT builds three engines for each network, and times many kernels for each of their layers.
  if has_tensorrt; then run_peer tensorrt 7200; else report "tensorrt: skipped, for want of TensorRT 10, onnx or torchvision with CUDA"; fi
fi

if wanted sanitizer && $has_gpu && ! command -v compute-sanitizer >/dev/null; then
  report "sanitizer: skipped, since compute-sanitizer is not installed"
elif wanted sanitizer; then
  for tool in "${sanitizer_tools[@]}"; do
    for test in "${sanitized[@]}"; do run sanitizer 240 "$test" "$tool"; done
  done
fi

printf '\n=== Summary, which is in %s with the logs\n' "$results"
cat "$results/summary.txt"
if $failed; then
  grep -m 5 'error' "$results/build.log" | cut -c 1-300 || true
  exit 1
fi
$has_gpu || { echo "There is no GPU: everything was built, and nothing was run." && exit 77; }
