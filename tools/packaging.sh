# Sourced after common.sh by the scripts that install the Python package as a user would.

# Each build unpacks into a new folder. These let ccache see that the sources are the same.
export TMPDIR="$scratch" CCACHE_BASEDIR="$scratch" SKBUILD_BUILD_DIR=build
export CMAKE_ARGS=-DGRIDCADE_WERROR=ON
unset PYTHONPATH

# new_environment NAME [PYTHON]: makes an empty one outside the checkout, and sets `bin`.
new_environment() {
  "${2:-python}" -m venv "$scratch/$1"
  bin=$scratch/$1/bin
}

# Uses what is installed in `bin` from an empty folder.
try_package() (
  cd "$(mktemp -d)"
  quietly "$bin/pip" check
  "$bin/gridcade" eval breakout --agent random,expert --episodes 3
  "$bin/python" "$root/tests/installed.py"
  "$bin/gridcade" record pacman --steps 20 --output pacman.gif
  "$bin/python" -c 'from PIL import Image; assert Image.open("pacman.gif").n_frames > 1'
)
