#!/usr/bin/env bash
# usage: build.sh FOLDER [EIGEN_INCLUDE_FOLDER]
# Builds FOLDER/playground.html, one file that holds the page, its scripts and the library as WebAssembly.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
eigen=${2:-/usr/include/eigen3}
mkdir -p "$1"
cd "$1"

# Debian's emscripten finds its JavaScript packages only through NODE_PATH.
NODE_PATH=${NODE_PATH:-/usr/share/nodejs} em++ "$source/scene.cpp" -o separa.js \
  -std=c++17 -O2 -DNDEBUG -msimd128 -fwasm-exceptions --bind -Wall -Wextra -Wshadow \
  -I "$source/../../include" -isystem "$eigen" \
  -sSINGLE_FILE -sMODULARIZE -sEXPORT_NAME=loadSepara -sENVIRONMENT=web -sALLOW_MEMORY_GROWTH -sFILESYSTEM=0
esbuild "$source/app.js" --bundle --log-level=warning --outfile=app.js
cp "$source/style.css" .

inserts=()
for part in style.css separa.js app.js; do inserts+=(-e "/INSERT $part/r $part"); done
sed "${inserts[@]}" -e '/INSERT /d' "$source/index.html" >playground.html
