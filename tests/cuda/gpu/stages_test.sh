#!/usr/bin/env bash
# What tests/gpu.sh does where there is a GPU but no cuDNN or PyTorch, and some programs fail. The toolkit is a stand-in, whose
# programs only print their names.
set -euo pipefail
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
cd "$(dirname "$0")/../../.."
cp --parents tests/gpu.sh tests/cuda/gpu/dependencies.sh tools/packages.sh "$tree"
cd "$tree"

mkdir toolkit
cat >toolkit/nvcc <<'END'
#!/usr/bin/env bash
output=${*: -1}
case $* in
  --version) echo "release 0.0" && exit ;;
  *cudnn* | *dp4a_test*) echo "error: planted" && exit 1 ;;
  */describe_gpu) body="echo 90 132 A GPU" ;;
  */gemm) body="echo ran gemm; exit 1" ;;
  *) body="echo ran ${output##*/}" ;;
esac
printf '#!/bin/sh\n%s\n' "$body" >"$output" && chmod +x "$output"
END
cat >toolkit/compute-sanitizer <<'END'
#!/usr/bin/env bash
exec "${@: -1}"
END
printf '#!/bin/sh\nexit 1\n' >toolkit/python3
chmod +x toolkit/*

status=0
PATH=$tree/toolkit:$PATH tests/gpu.sh --results results --jobs 3 >output || status=$?
expect() { [[ $1 == "$2" ]] || { cat output && printf 'Got:\n%s\nExpected:\n%s\n' "$1" "$2" && exit 1; }; }
expect "$status" 1
expect "$(sed -n '4,/memcheck/s/^.\{8\}//p' results/summary.txt | grep -v fashion)" "\
kernels: passed
gemm: FAILED, with status 1
mma: passed
products: passed
engine: passed
views: passed
dp4a: FAILED, it did not build. See build.log.
ops: passed
int8: passed
random_graph: passed
benchmark: passed
comparison: skipped, for want of cuDNN or cuBLAS
pytorch: skipped, for want of torchvision with CUDA
kernels under memcheck: passed"
expect "$(<results/benchmark.log)" $'=== benchmark\nran benchmark'
expect "$(grep -c '^ran' results/sanitizer.log)" 20
