#!/usr/bin/env bash
# Installs with pip into a clean environment, and uses all that this gives. So that the tool is compiled only once, the
# ways are in a chain: the sdist becomes a git repository, its URL becomes a wheel, and the wheel is installed.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
cd "$scratch"
unset CMAKE_PREFIX_PATH CPATH PYTHONPATH
export PIP_DISABLE_PIP_VERSION_CHECK=1

python3 -m venv builder
builder/bin/pip install -q build
builder/bin/python -m build --quiet --sdist --outdir . "$root"
(($(wc -c <constshape-*.tar.gz) < 1000000)) || fail "The sdist has more than 1 MB."
mkdir repository
tar -xf constshape-*.tar.gz -C repository --strip-components=1
rm repository/PKG-INFO
make_repository repository
builder/bin/pip wheel -q --no-deps "git+file://$scratch/repository"
rm -rf builder repository

python3 -m venv environment
# shellcheck source=/dev/null
source environment/bin/activate
pip install -q constshape-*.whl

needed=$(objdump -p environment/bin/constshape | awk '$1 == "NEEDED" && $2 !~ /^(libc|libm|ld-linux.*)\.so/')
[[ -z $needed ]] || fail "The tool needs more than the C library: $needed"
version=$(python -c 'import importlib.metadata as m; print(m.version("constshape"))')
[[ $(constshape --version) == *"$version" ]] || fail "The tool's version is not $version."

# The tutorial imports an ONNX model, builds it with CMake and with g++, and compares its values with PyTorch's.
python -B "$root/tests/docs/tutorial.py"
constshape check "$root/tests/tool/tflite/fixtures/activations.tflite" >/dev/null
constshape check "$root/tests/tool/caffe/fixtures/classifier.prototxt" >/dev/null

read -ra flags < <(PKG_CONFIG_PATH=environment/share/pkgconfig pkg-config --cflags constshape)
c++ -std=c++20 -M "${flags[@]}" "$here/consumer/main.cpp" | tr ' ' '\n' | grep /boost/ >boost_headers
! grep -v ^environment/ boost_headers || fail "Those headers of Boost are not the wheel's."

# The frameworks are too large to install here, so the helpers are found but not run.
for helper in from_keras from_pytorch; do
  cmp "$root/tools/export/$helper.py" \
    "$(python -c "import importlib.util as u; print(u.find_spec('constshape.export.$helper').origin)")"
done

pip uninstall -qy constshape
left=$(find environment -type f -ipath '*constshape*')
[[ -z $left ]] || fail "Uninstalling leaves $left"
echo "The wheel works."
