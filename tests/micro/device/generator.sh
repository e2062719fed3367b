# shellcheck shell=bash
# Sourced by the scripts that run generated cases, which set `root` to the project's folder.

# shellcheck source=tools/packages.sh
source "${root:?}/tools/packages.sh"

# generate FOLDER PROGRAM CASE...: builds ../generate.cpp, in the tests' own build if there is one, and runs it.
generate() {
  local host=${CONSTSHAPE_HOST_BUILD:-$root/build/default}
  if [[ ! -f $host/build.ninja ]]; then
    require_packages g++ cmake ninja-build git pkg-config python3 libboost-dev doctest-dev nlohmann-json3-dev
    cmake -S "$root" -B "$host" -G Ninja >/dev/null
  fi
  cmake --build "$host" --target micro_generate >/dev/null
  mkdir -p "$1"
  "$host/tests/micro/micro_generate" "$@"
}
