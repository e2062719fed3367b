#!/usr/bin/env bash
# Compares the CPU engine with LiteRT, ONNX Runtime and OpenVINO, after installing what is missing. See --help.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tools/packages.sh
source "$root/tools/packages.sh"

require_packages g++ libboost-dev python3-venv time
[[ " $* " =~ \ (--tool|--help|-h)[\ =] ]] || require_packages cmake ninja-build libcli11-dev libprotobuf-dev \
  protobuf-compiler libflatbuffers-dev flatbuffers-compiler flatbuffers-compiler-dev

export OPENBLAS_NUM_THREADS=1 ORT_DISABLE_TELEMETRY=1
unset PYTHONDONTWRITEBYTECODE # The peers would then be compiled at each start.
exec python3 "$root/tests/benchmarks/peers/launch.py" "$@"
