# Sourced by the checking scripts. It moves to the top of the checkout, installs the build tools,
# and makes a scratch folder outside the checkout that is removed at exit.
set -eu
cd "$(dirname "$0")/.."
root=$PWD

make --silent .venv/group-build
PATH=$root/.venv/bin:$PATH
JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
export CMAKE_BUILD_PARALLEL_LEVEL="$JOBS" CMAKE_GENERATOR=Ninja PIP_DISABLE_PIP_VERSION_CHECK=1
if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR="$root"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

say() { printf '\n== %s\n' "$*"; }

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  "$@" >"$scratch/output" 2>&1 || {
    cat "$scratch/output"
    fail "this failed: $*"
  }
}

# configure FOLDER [CMAKE OPTION]...
configure() { quietly cmake -S "$root" -DGRIDCADE_WERROR=ON -B "$@"; }

# build FOLDER [TARGET]...
build() (
  folder=$1
  shift
  quietly cmake --build "$folder" --target "${@:-all}"
)

# configure_sanitized FOLDER FLAGS [CMAKE OPTION]...: with assertions on. The standard library's
# catch an index that leaves an array but stays inside a state, which ASan can't see.
configure_sanitized() (
  folder=$1 flags=$2
  shift 2
  tools/install-packages clang libclang-rt-dev llvm
  configure "$folder" -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Sanitized \
    -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS $flags" \
    -DGRIDCADE_TESTS=ON -DGRIDCADE_CLI=OFF "$@"
)

# The tests and the fuzzers share this build, so it counts coverage for libFuzzer.
configure_asan() {
  configure_sanitized build-asan "-fsanitize=address,undefined -fno-sanitize-recover=all \
-fsanitize-coverage=inline-8bit-counters,pc-table"
  export UBSAN_OPTIONS=print_stacktrace=1
}
