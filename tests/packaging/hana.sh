#!/usr/bin/env bash
# Checks which Hana the CMake package takes, and what a user is told when something is missing.
# usage: hana.sh [CMAKE]
cmake=${1:-cmake}
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

install_library "$root" "$scratch/plain"
install_library "$root" "$scratch/with bundle" -DCONSTSHAPE_BUNDLE=ON
bundle="$scratch/with bundle/share/constshape/include"
[[ $(cd "$bundle/boost" && echo *) == "hana hana.hpp" ]] || fail "The bundle has more of Boost than Hana."

for mark in own alone; do
  mkdir "$scratch/$mark"
  cp -r "$bundle/boost" "$scratch/$mark"
  echo "#define HANA_MARK \"$mark\"" >>"$scratch/$mark/boost/hana/version.hpp"
done
echo '#define HANA_MARK "bundled"' >>"$bundle/boost/hana/version.hpp"

configure() {
  rm -f "$scratch/build/CMakeCache.txt"
  "$cmake" -B "$scratch/build" -S "$@"
}

# takes MARK PREFIXES [CMAKE_OPTION...]
takes() {
  configure "$here/hana" -DCMAKE_PREFIX_PATH="$2" "${@:3}" >/dev/null
  "$cmake" --build "$scratch/build" --clean-first >/dev/null
  [[ $("$scratch/build/which_hana") == "$1" ]] || fail "With ${*:2}, the Hana is not the $1 one."
}
takes bundled "$scratch/with bundle"
takes own "$scratch/with bundle" -DOWN_TARGET=Boost::headers -DOWN_FOLDER="$scratch/own"
takes bundled "$scratch/with bundle" -DOWN_TARGET=Boost::headers -DOWN_FOLDER="$scratch/plain"
takes own "$scratch/plain" -DOWN_TARGET=hana -DOWN_FOLDER="$scratch/own"
takes alone "$scratch/with bundle" -DCONSTSHAPE_HANA_DIR="$scratch/alone"
takes alone "$scratch/plain;$scratch/alone" -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON

# refuses WORDS SOURCE [CMAKE_OPTION...]: with one error, which holds those words.
refuses() {
  local printed
  ! printed=$(configure "${@:2}" 2>&1) || fail "With ${*:2}, there is no error."
  [[ $(grep -c "CMake Error" <<<"$printed") == 1 && $(tr -s ' \n' ' ' <<<"$printed") == *"$1"* ]] || fail "$printed"
}
sed -i 's/\(HANA_MAJOR_VERSION\) 1/\1 0/' "$scratch/alone/boost/hana/version.hpp"
refuses "1.6 or later, and $scratch/alone does not hold that" "$here/hana" -DCMAKE_PREFIX_PATH="$scratch/plain" \
  -DCONSTSHAPE_HANA_DIR="$scratch/alone"
no_boost=(-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON "-DCMAKE_IGNORE_PATH=/usr/include;/usr/local/include;/include")
refuses "none was found. Install Boost's headers" "$root" "${no_boost[@]}"
refuses "apt install libcli11-dev Or" "$root" -DCONSTSHAPE_BUILD_TOOL=ON -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON
refuses "apt install libboost-dev libcli11-dev libprotobuf-dev protobuf-compiler libflatbuffers-dev flatbuffers-compiler" \
  "$root" -DCONSTSHAPE_BUILD_TOOL=ON "${no_boost[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,Protobuf,Flatbuffers}=ON
