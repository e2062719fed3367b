#!/usr/bin/env bash
# Installs what is missing, then builds and runs the Fashion-MNIST example.
# usage: examples/run.sh [--all [FOLDER] | IMAGE...]
set -euo pipefail
root=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
# shellcheck source=examples/common/build.sh
source "$root/examples/common/build.sh"

if [[ $* == --all ]]; then
  build_example fashion_mnist libstb-dev zlib1g-dev dataset-fashion-mnist
else
  build_example fashion_mnist libstb-dev zlib1g-dev
fi
exec "$program" "$@"
