#!/usr/bin/env bash
# What tests/gpu.sh does where there is a GPU but no cuDNN, and some programs fail: first with no peer, and then with
# PyTorch and TensorRT. The toolkit and Python are stand-ins, whose programs only print their names or a few times.
set -euo pipefail
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
cd "$(dirname "$0")/../../.."
cp --parents tests/gpu.sh tests/cuda/gpu/{dependencies.sh,ratios.awk,on_*.py} tools/packages.sh "$tree"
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
  */benchmark) body="cat our_times" ;;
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
cat >our_times <<'END'
network layer ours NVIDIA's error
Resnet8 float stem 1.0 nan 1e-07
network launches enqueue run mapped host error
Resnet50 float 55 100.0 1.0 1.0 1.0 1e-07
Resnet50 fp16 55 50.0 1.0 1.0 1.0 1e+00 WRONG
Detector float 70 200.0 1.0 1.0 1.0 1e-07
Int8Resnet50 int8 55 40.0 1.0 1.0 1.0 0e+00
END

status=0
PATH=$tree/toolkit:$PATH tests/gpu.sh --results results --jobs 3 >output || status=$?
expect() { [[ $1 == "$2" ]] || { cat output && printf 'Got:\n%s\nExpected:\n%s\n' "$1" "$2" && exit 1; }; }
expect "$status" 1
expect "$(sed -n '4,/memcheck/s/^.\{8\}//p' results/summary.txt | grep -v fashion)" "\
kernels: passed
gemm: FAILED, with status 1
mma: passed
fusion: passed
fp16: passed
products: passed
streams: passed
engine: passed
views: passed
dp4a: FAILED, it did not build. See build.log.
ops: passed
audio: passed
int8: passed
random_graph: passed
benchmark: passed
comparison: skipped, for want of cuDNN or cuBLAS
pytorch: skipped, for want of torchvision with CUDA
tensorrt: skipped, for want of TensorRT 10, onnx or torchvision with CUDA
kernels under memcheck: passed"
expect "$(<results/benchmark.log)" "=== benchmark"$'\n'"$(<our_times)"
expect "$(grep -c '^ran' results/sanitizer.log)" 28

cat >toolkit/python3 <<'END'
#!/usr/bin/env bash
case $1 in
  */pytorch) printf '%s\n' "Resnet50 "{"float 200.0","tf32 150.0","fp16 90.0"} "Detector float 1600.0" "Resnet8 float 9.0" ;;
  */tensorrt) printf '%s\n' "TensorRT 10.3.0" "Resnet50 float nan" "Resnet50 int8 30.0" && exit 1 ;;
esac
END
PATH=$tree/toolkit:$PATH tests/gpu.sh --results results benchmark peers >output || true
expect "$(sed -n '6,$s/^.\{8\}//p' results/summary.txt | tr -s ' ')" "\
pytorch: passed
pytorch / ours: Resnet50 float 200.0 / 100.0 = 2.00
pytorch / ours: Resnet50 tf32 150.0 / 100.0 = 1.50
pytorch / ours: Detector float 1600.0 / 200.0 = 8.00
pytorch / ours: geometric mean float of 2 = 4.00
pytorch / ours: geometric mean tf32 of 1 = 1.50
tensorrt: FAILED, with status 1
tensorrt / ours: Resnet50 int8 30.0 / 40.0 = 0.75
tensorrt / ours: geometric mean int8 of 1 = 0.75"
