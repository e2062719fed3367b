# shellcheck shell=bash disable=SC2034
# Finds what tests/gpu.sh builds with, on a machine that may have no network and little but nvcc.

# shellcheck source=tools/packages.sh
source tools/packages.sh

packed=$PWD/build/gpu-headers

# Prints where the host compiler finds a header, and fails if it does not.
header_path() { g++ -x c++ -std=c++20 -M -nostdinc++ -MG - <<<"#include <$1>" 2>/dev/null | grep -m 1 -o "[^ ]*/$1"; }

require_header() {
  header_path "$1" >/dev/null || require_packages "$2" || true
  header_path "$1" >/dev/null && return
  echo "$1 was not found. Run 'tests/gpu.sh pack' on a machine that has it, and bring build/gpu-headers here." >&2
  exit 1
}

require_headers() {
  command -v g++ >/dev/null || require_packages g++
  require_header boost/hana/version.hpp libboost-dev
  require_header doctest/doctest.h doctest-dev
}

# Hana needs nothing else of Boost. Nearly every system has zlib's library, but not its headers.
pack_headers() {
  require_headers
  require_header zlib.h zlib1g-dev
  rm -rf "$packed"
  mkdir -p "$packed/boost" "$packed/doctest"
  local hana
  hana=$(dirname "$(header_path boost/hana/version.hpp)")
  cp -RL "$hana" "$hana.hpp" "$packed/boost"
  cp -L "$(header_path doctest/doctest.h)" "$packed/doctest"
  cp -L "$(header_path zlib.h)" "$(header_path zconf.h)" "$packed"
  echo "Packed into $packed. Take that folder along with the tree."
}

require_tools() {
  PATH=$PATH:/usr/local/cuda/bin
  command -v nvcc >/dev/null || { echo "nvcc was not found. Install CUDA 12.2 or later." >&2 && exit 1; }
  if [[ -d $packed ]]; then export CPLUS_INCLUDE_PATH=$packed${CPLUS_INCLUDE_PATH:+:$CPLUS_INCLUDE_PATH}; fi
  require_headers
}

# The folders of NVIDIA's wheels, which PyTorch and JAX install.
wheel_folders() {
  python3 -c 'import nvidia; print(*nvidia.__path__, sep="\n")' 2>/dev/null | while read -r folder; do
    printf '%s\n' "$folder"/*
  done
}

# add_library HEADER NAME adds to nvidia_flags a library of the system's, or else of a wheel, where it has no name
# without a version.
add_library() {
  local folder files
  if nvcc -include "$1" tests/cuda/gpu/describe_gpu.cu "-l$2" -o /dev/null &>/dev/null; then
    nvidia_flags+=("-l$2")
    return
  fi
  for folder in "${wheels[@]}"; do
    files=("$folder/lib/lib$2".so.*)
    [[ -f $folder/include/$1 && -f ${files[0]} ]] || continue
    nvidia_flags+=(-isystem "$folder/include" -Xlinker "${files[0]}")
    return
  done
  return 1
}

# find_libraries FOLDER sets has_zlib, has_nvidia_libraries, their flags, and libraries_found. A library counts only
# if a program, made in FOLDER, links to it.
find_libraries() {
  has_zlib=false zlib_flags=(-Xlinker -l:libz.so.1)
  g++ -x c++ - "${zlib_flags[@]}" -o "$1/zlib" &>/dev/null <<<$'#include <zlib.h>\nint main() { return !zlibVersion(); }' &&
    has_zlib=true

  # The loader may know neither the toolkit nor the wheels, and cuDNN loads its own parts by name.
  local wheels toolkit folder
  mapfile -t wheels < <(wheel_folders)
  toolkit=$(dirname "$(realpath "$(command -v nvcc)")")/..
  for folder in "$toolkit/lib64" "${wheels[@]/%//lib}"; do
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder
  done

  has_nvidia_libraries=false nvidia_flags=()
  if ! add_library cudnn.h cudnn || ! add_library cublas_v2.h cublas; then
    libraries_found="cuDNN or cuBLAS was not found, in the toolkit or among python3's packages"
  elif libraries_found=$(nvcc tests/cuda/gpu/describe_libraries.cu "${nvidia_flags[@]}" -o "$1/describe_libraries" 2>&1 &&
    "$1/describe_libraries" 2>&1); then
    has_nvidia_libraries=true
  else
    libraries_found="cuDNN and cuBLAS were found, but cannot be used: $libraries_found"
  fi
}

has_pytorch() { python3 -c 'import sys, torch, torchvision; sys.exit(not torch.cuda.is_available())' 2>/dev/null; }
has_tensorrt() {
  has_pytorch && python3 -c 'import sys, onnx, tensorrt; sys.exit(not tensorrt.__version__.startswith("10."))' 2>/dev/null
}
