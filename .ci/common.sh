# shellcheck shell=bash
# Shared by ./dev and the scripts in this folder. It moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cores=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

if [[ -z ${SEPARA_DATA_DIR:-} && -d ../shared/data ]]; then
  SEPARA_DATA_DIR=$(cd ../shared/data && pwd)
  export SEPARA_DATA_DIR
fi

# need PACKAGE...: installs the Debian packages that are missing. On other systems it names them.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of the Debian packages: $*" >&2
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}"
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

need_library() { need g++ cmake ninja-build libeigen3-dev nlohmann-json3-dev; }
need_examples() { need_library; need libcli11-dev libcsv-dev libfast-float-dev libutf8proc-dev zlib1g-dev; }
need_tests() { need_library; need catch2 libx11-dev python3 git make pkg-config; }
need_everything_tested() { need_tests; need_examples; need libopenmpi-dev openmpi-bin dataset-fashion-mnist; }
need_benchmarks() { need_library; need pkg-config libbenchmark-dev libopenblas-dev liblapacke-dev python3; }
need_clang() { need clang libclang-rt-dev; }

# need_conda NAME PACKAGE...: makes build/conda/NAME an environment with these conda-forge packages.
need_conda() {
  local prefix=$PWD/build/conda/$1
  shift
  [[ $(cat "$prefix/packages.txt" 2>/dev/null) != "$*" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba, to install from conda-forge: $*" >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/packages.txt"
}

# sources PATTERN...: the project's files that match, whether or not they are committed.
sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

configure() { cmake --preset "$1" --log-level=WARNING >/dev/null; }

# build PRESET [TARGET...]
build() {
  configure "$1"
  cmake --build "build/$1" --parallel "$cores" --target "${2:-all}" "${@:3}"
}

# run_tests PRESET [CTEST OPTION...]
run_tests() { ctest --test-dir "build/$1" --parallel "$cores" --output-on-failure --no-tests=error "${@:2}"; }
