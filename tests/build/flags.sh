#!/usr/bin/env bash
# flags.sh LIBRARY COMPILER [FLAG...]: a file links with separa::compiled under the library's flags, and fails to
# link under any that changes what the two must agree on.
set -euo pipefail
library=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The file calls nothing, and the linker may drop whatever is unused.
echo 'int main() {}' >"$work/main.cpp"
link() {
  "$@" -O2 -DSEPARA_COMPILED -ffunction-sections -fdata-sections -Wl,--gc-sections \
    -include separa/detail/compiled.hpp "$work/main.cpp" "$library" -o "$work/main" 2>&1
}

link "$@" -DNDEBUG
others=(-fopenmp -fno-exceptions -DSEPARA_MEMORY_LIMIT=1e6 -D_GLIBCXX_DEBUG)
[[ $(uname -m) != x86_64 ]] || others+=(-mavx2)
for flag in "${others[@]}"; do
  if message=$(link "$@" "$flag") || [[ $message != *compile_the_library_with_the_same_flags* ]]; then
    echo "With $flag, the link should have failed and named the flags. It said: $message" >&2
    exit 1
  fi
done
