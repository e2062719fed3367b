# shellcheck shell=bash
# Sourced by the scripts that build firmware, which set `root` to the project's folder.

# shellcheck source=tools/packages.sh
source "${root:?}/tools/packages.sh"

# build_firmware SOURCE BUILD [CMAKE_OPTION...]: installs what is missing, and builds that project for Cortex-M4.
build_firmware() {
  require_cortex_m_packages
  cmake -S "$1" -B "$2" -G Ninja --toolchain "$root/tools/cmake/cortex-m4.cmake" "${@:3}" >/dev/null
  cmake --build "$2" >&2
}
