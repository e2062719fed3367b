#!/usr/bin/env bash
# Checks the Conan recipe, the vcpkg port and the manifests of PlatformIO and ESP-IDF, each with its own tool. Once the
# tools are installed, they run with no network.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
tools=$root/build/managers
cd "$scratch"
unshare --map-root-user --net true || { echo "Skipped, since this machine allows no network namespace." && exit 77; }

python3 -m venv "$tools/python"
"$tools/python/bin/pip" install -q conan==2.36.0 idf-component-manager==3.1.3 platformio==6.2.0 scons==4.11.1
if command -v micromamba >/dev/null && [[ ! -x $tools/vcpkg/bin/vcpkg ]]; then
  micromamba create -qy -p "$tools/vcpkg" -c conda-forge vcpkg=2023.04.15
fi
PATH=$tools/python/bin:$PATH
offline() { unshare --map-root-user --net "$@" >log 2>&1 || fail "$* failed: $(cat log)"; }

install_library "$root" prefix -DCONSTSHAPE_BUNDLE=ON
export BUNDLE=$scratch/prefix/share/constshape
version=$(PKG_CONFIG_PATH=prefix/share/pkgconfig pkg-config --modversion constshape)

# consume NAME CMAKE_OPTION...: builds and runs a program, with Hana from the folder NAME and not from the system.
consume() {
  offline cmake -S "$here/consumer" -B "$1/consumer" -G "Unix Makefiles" -DWAY=find_package "${@:2}"
  offline cmake --build "$1/consumer"
  "$1/consumer/consumer"
  grep -q "$scratch/$1/.*/boost/hana/" "$1/consumer/CMakeFiles/consumer.dir/main.cpp.o.d" || fail "Hana is not $1's."
  echo "$1 works."
}

export CONAN_HOME=$scratch/conan
offline conan remote remove '*'
offline conan profile detect
offline conan create "$here/stand_ins/conan" -o 'boost/*:header_only=True'
offline conan create "$root/packaging/conan" -s compiler.cppstd=20
offline conan install --requires "constshape/$version" -s compiler.cppstd=20 -g CMakeDeps -g CMakeToolchain -of conan/out
consume conan --toolchain "$scratch/conan/out/conan_toolchain.cmake" -DCMAKE_BUILD_TYPE=Release

if [[ -x $tools/vcpkg/bin/vcpkg ]]; then
  export VCPKG_ROOT=$tools/vcpkg/share/vcpkg VCPKG_DISABLE_METRICS=1 VCPKG_FORCE_SYSTEM_BINARIES=1
  offline "$tools/vcpkg/bin/vcpkg" install constshape --overlay-ports={"$root/packaging","$here/stand_ins"}/vcpkg \
    --no-downloads --binarysource=clear --enforce-port-checks --x-install-root=vcpkg/installed \
    --x-buildtrees-root=vcpkg/trees --x-packages-root=vcpkg/packages --downloads-root=vcpkg/downloads
  consume vcpkg --toolchain "$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" -DVCPKG_INSTALLED_DIR="$scratch/vcpkg/installed"
else
  echo "vcpkg: skipped, since micromamba is not installed"
fi

# The project takes its options from the manual. PlatformIO would download SCons as a package of its own.
export PLATFORMIO_CORE_DIR=$scratch/pio/core PLATFORMIO_SETTING_ENABLE_TELEMETRY=no PLATFORMIO_DISABLE_UPGRADE_CHECK=true
scons=pio/core/packages/tool-scons
mkdir -p $scons pio/project/src
cp "$tools/python/bin/scons" $scons/scons.py
echo '{"name": "tool-scons", "version": "4.41101.0"}' >$scons/package.json
echo '{"type": "tool", "name": "tool-scons", "version": "4.41101.0", "spec": {"owner": "platformio", "name": "tool-scons"}}' >$scons/.piopm
cp "$here/consumer/main.cpp" pio/project/src
{
  printf '[env:host]\nplatform = symlink://%s\n' "$here/stand_ins/platformio"
  awk '/^`/ { shown = 0 } /^; platformio.ini/ { shown = 1 } shown' "$root/docs/installing.md"
} >pio/project/platformio.ini
VIRTUAL_ENV=$scratch/prefix offline pio run -d pio/project
pio/project/.pio/build/host/program
echo "PlatformIO works."

IDF_COMPONENT_CHECK_NEW_VERSION=0 offline compote component pack --name constshape --project-dir "$BUNDLE" --dest-dir "$scratch/idf"
tar -tf "idf/constshape_$version.tgz" ./CMakeLists.txt ./include/constshape/micro.hpp ./include/boost/hana.hpp >/dev/null
echo "ESP-IDF's component manager accepts the bundle."
