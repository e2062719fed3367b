#!/usr/bin/env bash
# Builds and runs a small program against the library, in each way that a user can get it.
# usage: check.sh [CMAKE]
set -euo pipefail
cmake=${1:-cmake}
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Only these files are copied, which shows that a user's build touches no test or example.
mkdir "$scratch/source"
cp -r "$here"/../../{CMakeLists.txt,LICENSE,include,tools} "$scratch/source"
# The header alone says what the version is.
sed -i 's/^\(#define CONSTSHAPE_VERSION_PATCH\) .*/\1 73/' "$scratch/source/include/constshape/version.hpp"
git -C "$scratch/source" init -q -b main
git -C "$scratch/source" add .
git -C "$scratch/source" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Snapshot

"$cmake" -S "$scratch/source" -B "$scratch/build" -DCONSTSHAPE_BUILD_TESTS=OFF -DCONSTSHAPE_BUILD_EXAMPLES=OFF
"$cmake" --install "$scratch/build" --prefix "$scratch/installed" >/dev/null
mv "$scratch/installed" "$scratch/moved"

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
