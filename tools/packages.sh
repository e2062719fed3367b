# shellcheck shell=bash
# Sourced by the scripts that set a machine up.

# require_packages NAME...: installs those of these Debian packages that are missing. With no apt, it only names them.
require_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt, so nothing is installed. It needs its own forms of these Debian packages: $*" >&2
    return 0
  fi
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "These packages are missing. Install them as root, and run this again: ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

require_cortex_m_packages() {
  require_packages gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib qemu-system-arm cmake \
    ninja-build libboost-dev
}

require_test_packages() {
  require_packages g++ cmake ninja-build git pkg-config python3 libboost-dev doctest-dev nlohmann-json3-dev \
    libstb-dev zlib1g-dev dataset-fashion-mnist libcli11-dev libprotobuf-dev protobuf-compiler libflatbuffers-dev \
    flatbuffers-compiler flatbuffers-compiler-dev cmark-gfm libsndfile1-dev libsamplerate0-dev
}

require_full_test_packages() {
  require_cortex_m_packages # Tests that run side by side must not each call apt for these.
  require_packages g++-11 g++-12 clang-14 clang-19 libclang-rt-19-dev g++-aarch64-linux-gnu qemu-user \
    lib32stdc++-12-dev libc6-dev-i386 curl ca-certificates python3-venv doxygen libopencv-core-dev libeigen3-dev \
    libutf8proc-dev
}

require_lint_packages() {
  require_test_packages
  require_packages clang-19 clang-format-19 clang-tidy-22 libclang-rt-22-dev shellcheck python3-venv \
    libopencv-core-dev libeigen3-dev libutf8proc-dev
}
