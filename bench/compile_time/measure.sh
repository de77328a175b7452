#!/usr/bin/env bash
# Compares the processor time to compile the README's example, and an LDA on Eigen alone. $CXX chooses the compiler.
set -euo pipefail
cd "$(dirname "$0")"
read -ra eigen < <(pkg-config --cflags eigen3)

# seconds SOURCE [FLAG]. The compiler's own messages go to the caller's standard error.
seconds() {
  local TIMEFORMAT='%U %S'
  { time "${CXX:-c++}" -std=c++17 -O2 -DNDEBUG -I../../include "${eigen[@]}" -c "$@" -o /dev/null 2>&3; } 3>&2 2>&1 |
    awk '{ print $1 + $2 }'
}

# The best of several turns each, since a busy machine slows a whole compilation.
compiled=() header_only=() eigen_alone=()
for ((turn = 0; turn < ${1:-3}; ++turn)); do
  compiled+=("$(seconds ../../examples/quickstart.cpp -DSEPARA_COMPILED)")
  eigen_alone+=("$(seconds with_eigen.cpp)")
  header_only+=("$(seconds ../../examples/quickstart.cpp)")
done
least() { printf '%s\n' "$@" | sort -g | sed -n 1p; }
awk -v compiled="$(least "${compiled[@]}")" -v header_only="$(least "${header_only[@]}")" \
  -v theirs="$(least "${eigen_alone[@]}")" 'BEGIN {
  printf "Compiling the quick start on Eigen alone takes %.1f s.\n", theirs
  printf "On separa::compiled, %.1f s: %.2f of that; the goal is at most 0.5.\n", compiled, compiled / theirs
  printf "Header-only, %.1f s: %.2f of that; the goal is at most 2.\n", header_only, header_only / theirs
}'
