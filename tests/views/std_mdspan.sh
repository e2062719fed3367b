#!/usr/bin/env bash
# Runs mdspan_test.cpp on std::mdspan, which needs libc++. Its packages are only unpacked, since installing them would
# remove any other version from the machine. If apt cannot fetch them, it exits with 77.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$root/build/libcxx" && cd "$root/build/libcxx"
llvm=$PWD/usr/lib/llvm-19
if [[ ! -f $llvm/include/c++/v1/mdspan ]]; then
  apt-get download -qq libc++1-19 libc++abi1-19 libunwind-19 libunwind-19-dev libc++abi-19-dev libc++-19-dev || exit 77
  for package in *.deb; do dpkg-deb --extract "$package" .; done
fi
clang++-19 -std=c++23 -Wall -Wextra -Wconversion -Werror -stdlib=libc++ -stdlib++-isystem "$llvm/include/c++/v1" \
  -I"$root/include" -I"$root/tests" "$root/tests/views/mdspan_test.cpp" "$root/tests/support/main.cpp" \
  -L"$llvm/lib" -Wl,-rpath,"$llvm/lib" -o mdspan_test
LD_LIBRARY_PATH=$llvm/lib ./mdspan_test
