#!/usr/bin/env bash
# Builds and runs a small program against the library, in each way that a user can get it.
# usage: check.sh [CMAKE]
cmake=${1:-cmake}
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

# Only these files are copied, which shows that a user's build touches no test or example.
mkdir "$scratch/source"
cp -r "$root"/{CMakeLists.txt,LICENSE,include,tools} "$scratch/source"
# The header alone says what the version is.
sed -i 's/^\(#define CONSTSHAPE_VERSION_PATCH\) .*/\1 73/' "$scratch/source/include/constshape/version.hpp"
make_repository "$scratch/source"
install_library "$scratch/source" "$scratch/moved"

consume() {
  "$cmake" -S "$here/consumer" -B "$scratch/$1" -DWAY="$1" "$2"
  "$cmake" --build "$scratch/$1"
  "$scratch/$1/consumer"
}
consume find_package -DCMAKE_PREFIX_PATH="$scratch/moved"
consume FetchContent -DFROM="file://$scratch/source"
consume add_subdirectory -DFROM="$scratch/source"

export PKG_CONFIG_PATH=$scratch/moved/share/pkgconfig
[[ $(pkg-config --modversion constshape) == *.*.73 ]]
read -ra flags <<<"$(pkg-config --cflags constshape)"
"${CXX:-c++}" -std=c++20 "${flags[@]}" "$here/consumer/main.cpp" -o "$scratch/pkg-config"
"$scratch/pkg-config"
