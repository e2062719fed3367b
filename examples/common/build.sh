# shellcheck shell=bash
# Sourced by the examples' run.sh, which set `root` to the project's folder.

# shellcheck source=tools/packages.sh
source "${root:?}/tools/packages.sh"

# configure_example NAME [PACKAGE...]: installs what is missing, and prepares build-examples/ for that example.
configure_example() {
  local build=$root/build-examples name=$1
  require_packages g++ cmake ninja-build libboost-dev "${@:2}"
  # Configuring takes a moment, and finds what was installed since the last run.
  cmake -S "$root" -B "$build" -G Ninja --no-warn-unused-cli -DCONSTSHAPE_BUILD_TESTS=OFF \
    -DCONSTSHAPE_CUDA=OFF -DCONSTSHAPE_REQUIRED_EXAMPLE="$name" >/dev/null
}

# build_example NAME [PACKAGE...]: the same, and then builds that one example, and sets `program` to its path.
build_example() {
  local build=$root/build-examples name=$1
  configure_example "$@"
  cmake --build "$build" --target "$name" >&2
  # shellcheck disable=SC2034
  program=$build/examples/$name/$name
}
