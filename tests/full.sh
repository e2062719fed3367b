# shellcheck shell=bash
# What `tests/run.sh --full` runs, on x86-64. Each build takes other seeds for its random graphs.

require_full_test_packages

# Without the downloads, the tests of ResNet-18 and MiniLM are reported as skipped.
resnet18=$(examples/resnet18/download.sh) || resnet18=""
minilm=$(examples/minilm/download.sh) || minilm=""
python3 -m venv build/onnx
build/onnx/bin/pip install -q -r tests/tool/onnx/requirements.txt
default_suite -DCONSTSHAPE_FULL_TESTS=ON -DCONSTSHAPE_WERROR=ON -DCONSTSHAPE_RESNET18_WEIGHTS="$resnet18" \
  -DCONSTSHAPE_MINILM_MODEL="$minilm" -DCONSTSHAPE_ONNX_PYTHON="$PWD/build/onnx/bin/python"

other=(-DCONSTSHAPE_WERROR=ON -DCONSTSHAPE_CUDA=OFF -DCONSTSHAPE_BUILD_EXAMPLES=OFF)
suite gcc11-sse2 "portable kernels" "${other[@]}" -DCMAKE_CXX_COMPILER=g++-11 -DCONSTSHAPE_ARCH=x86-64 \
  -DCMAKE_CXX_FLAGS=-O1 -DCONSTSHAPE_FIRST_SEED=100
suite clang19-sanitizers "kernels sanitized" "${other[@]}" -DCMAKE_CXX_COMPILER=clang++-19 -DCONSTSHAPE_SANITIZE=ON \
  -DCMAKE_CXX_FLAGS=-O0 -DCONSTSHAPE_FIRST_SEED=200
aarch64_suite
for arch in armv8-a armv8.2-a+dotprod; do # Clang's rules for inline assembly differ from those of g++.
  clang++-14 -std=c++20 --target=aarch64-linux-gnu -march=$arch -Iinclude -Itests -c tests/vectors/instantiate.cpp \
    -o /dev/null
done
# AVX-512's tiles and VNNI kernels, on whatever vectors this processor has.
suite clang14-16-lanes "portable kernels" "${other[@]}" -DCMAKE_CXX_COMPILER=clang++-14 \
  -DCMAKE_CXX_FLAGS="-O0 -DCONSTSHAPE_DETAIL_LANES=16 -Wno-psabi" -DCONSTSHAPE_FIRST_SEED=400

# A 32-bit size_t. Debian's multilib package would remove the cross compiler, so the one folder that it adds is named.
suite x86-32 narrow "${other[@]}" -DCMAKE_CXX_COMPILER=g++-12 \
  -DCMAKE_CXX_FLAGS="-O0 -m32 -mfpmath=sse -idirafter /usr/include/x86_64-linux-gnu" \
  -DBoost_DIR="$(sed -n 's/^Boost_DIR:PATH=//p' build/default/CMakeCache.txt)"

announce "Cortex-M under QEMU"
tests/micro/device/check.sh
tests/benchmarks/cortex_m4.sh

announce "AVX-512 and VNNI compile"
g++ -std=c++20 -O2 -march=x86-64-v4 -Wall -Wextra -Werror -Iinclude -c examples/resnet18/engine.cpp -o /dev/null
for arch in icelake-server x86-64-v4 alderlake; do
  g++ -std=c++20 -march=$arch -Wall -Wextra -Werror -Iinclude -Itests -c tests/vectors/instantiate.cpp -o /dev/null
done

if command -v nvcc >/dev/null; then # Its front end has rules of its own for vectors and builtins.
  nvcc -std=c++20 -x cu -Xcompiler -march=icelake-server -Iinclude -Itests -c tests/vectors/instantiate.cpp -o /dev/null
fi

announce "the oldest CMake"
python3 -m venv build/old-cmake
build/old-cmake/bin/pip install -q "cmake==3.22.*"
for script in check hana; do tests/packaging/$script.sh "$PWD/build/old-cmake/bin/cmake" >/dev/null; done

announce "errors and limits on every compiler"
errors() { tests/errors/check.py --full --jobs "${jobs:?}" --compiler "$@"; }
errors g++-12 slow_limits
errors g++-11 'accepts_|rejects_|corrected|slow_limits|hints' # It words its errors as g++ 12 does.
# Standard C++ only. The last two of the Microsoft flags are for libstdc++.
microsoft="-fms-compatibility -fgnuc-version=0 -fms-compatibility-version=19.38 -U__SIZEOF_INT128__"
errors "clang++-19 -pedantic-errors $microsoft" 'accepts_'
errors "clang++-19 -pedantic-errors $microsoft -DCONSTSHAPE_NO_EXTENSIONS" 'accepts_|rejects_'
compilers=(clang++-14 clang++-19)
if command -v nvcc >/dev/null; then compilers+=(nvcc); else echo "nvcc: skipped, since it is not installed"; fi
if command -v micromamba >/dev/null; then
  errors "$PWD/tests/cuda/oldest_nvcc.sh" '^(?!slips/(?!corrected)|rejects_.*_without_)' # Its layers cannot explain a slip.
else
  echo "nvcc 12.2: skipped, since micromamba is not installed"
fi
for compiler in "${compilers[@]}"; do errors "$compiler"; done
announce "passed"
