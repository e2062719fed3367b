#!/usr/bin/env bash
# Runs the formatters' checks and the linters on every tracked file.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh
require_lint_packages
python3 -m venv build/linters
build/linters/bin/pip install -q ruff==0.17.8 mypy==2.5.0 numpy==2.4.6

echo "=== clang-format"
git ls-files -z '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format-19 --dry-run --Werror

echo "=== shellcheck, ruff and mypy"
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
build/linters/bin/ruff check
build/linters/bin/ruff format --check
git ls-files -z '*.py' ':!tests' | xargs -0 build/linters/bin/mypy --disallow-untyped-defs --ignore-missing-imports --explicit-package-bases

echo "=== clang-tidy"
cmake -S . -B build/tidy -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 -DCONSTSHAPE_WERROR=ON \
  -DCONSTSHAPE_CUDA=OFF -DCONSTSHAPE_FULL_TESTS=ON -DCONSTSHAPE_BUILD_TOOL=ON
cmake --build build/tidy --target constshape_schemas

# The library's headers are checked in the units that between them use all of it. The others would only repeat that.
tidy() {
  local library=(--extra-arg=--system-header-prefix=constshape/)
  case $1 in
    */engine_test.dir/* | */int8_test.dir/* | */weights_test.dir/* | */io_test.dir/* | */review_queries_test.dir/* | \
      */emulated_kernels_test.dir/* | tests/micro/awkward_test.cpp | tests/micro/engine_test.cpp | \
      tests/headers/runner.cpp | tests/report/render.cpp | tests/shapes/* | tests/vectors/instantiate.cpp) library=() ;;
  esac
  # doctest uses __COUNTER__.
  clang-tidy-22 -p build/tidy --quiet --extra-arg=-Wno-c2y-extensions "${library[@]}" "$1"
}
export -f tidy

# The programs that must not compile cannot be parsed, and the released ones cannot be changed.
# The test of mdspan needs another standard library.
# Files that are compiled as one are checked as one.
mapfile -t units < <(find build/tidy -name 'unity_*.cxx')
{
  printf '%s\n' "${units[@]}"
  git ls-files '*.cpp' ':!tests/acceptance/rejects_*' ':!tests/released' ':!tests/views/errors' \
    ':!tests/views/mdspan_test.cpp' |
    grep -vxFf <(sed -n "s|^#include \"$PWD/\(.*\)\"|\1|p" "${units[@]}")
} | xargs -d '\n' -n 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'tidy "$@"' tidy
echo "The linters found nothing ($SECONDS s)."
