#!/usr/bin/env bash
# consume.sh WAY [compiled]: builds and runs consumer/ outside the checkout, getting separa in the given way. The
# program is header-only, or else uses separa::compiled.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/../.." && pwd)
compiled=${2:-}
program=classify
[[ -z $compiled ]] || program=save
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$checkout/tests/package/consumer" "$work"
cd "$work"

configure_separa() { cmake -S "$checkout" -B separa -DSEPARA_BUILD_TESTS=OFF -DSEPARA_BUILD_EXAMPLES=OFF; }

# The tree is moved after it is installed, so that an absolute path in it fails the test.
install_separa() {
  configure_separa
  cmake --install separa --prefix "$work/elsewhere"
  mv elsewhere prefix
}

package_separa() {
  configure_separa
  cpack --config separa/CPackConfig.cmake -G "$1"
}

build_with_cmake() {
  cmake -S consumer -B . -G "Unix Makefiles" "$@"
  if [[ $compiled ]]; then
    cmake --build . --target save
    grep -q SEPARA_COMPILED_JSON CMakeFiles/save.dir/flags.make
  else
    cmake --build .
    [[ -z $(find . -name 'libsepara_compiled*') ]]
  fi
}

# build_with_flags_of PACKAGE FOLDER [FLAG...], where FOLDER holds separa/.
build_with_flags_of() {
  local flags sources=("consumer/main.cpp")
  flags=$(pkg-config --cflags "$1")
  [[ -z $compiled ]] || sources=(-DSEPARA_COMPILED -DSEPARA_COMPILED_JSON consumer/save.cpp "$2"/separa/compiled/*.cpp)
  # shellcheck disable=SC2086 # a list of flags
  "${CXX:-c++}" -std=c++17 $flags "${@:3}" "${sources[@]}" -o "$program"
}

case $1 in
  installed)
    install_separa
    build_with_cmake -DCMAKE_PREFIX_PATH="$work/prefix"
    ;;
  archive)
    package_separa TGZ
    mkdir prefix
    tar -xzf separa-*.tar.gz -C prefix --strip-components=1
    build_with_cmake -DCMAKE_PREFIX_PATH="$work/prefix"
    ;;
  deb)
    package_separa DEB
    dpkg-deb --extract libsepara-dev_*_all.deb root
    grep -q Copyright root/usr/share/doc/libsepara-dev/copyright
    [[ $(dpkg-deb --field libsepara-dev_*_all.deb Maintainer) == ?*' <'?*@?*'>' ]]
    build_with_cmake -DCMAKE_PREFIX_PATH="$work/root/usr"
    ;;
  subdirectory)
    build_with_cmake -DFROM_FOLDER="$checkout"
    ;;
  fetched)
    # A repository of the files as they are now, committed or not.
    mkdir repository
    cp -R "$checkout"/{CMakeLists.txt,LICENSE,cmake,include} repository
    git -C repository init --quiet --initial-branch=main
    git -C repository add .
    git -C repository -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet -m Snapshot
    build_with_cmake -DFROM_GIT="file://$work/repository"
    ;;
  pkg-config)
    install_separa
    export PKG_CONFIG_PATH=$work/prefix/share/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    build_with_flags_of separa "$(pkg-config --variable=includedir separa)"
    ;;
  copied)
    cp -R "$checkout/include" .
    build_with_flags_of eigen3 include -Iinclude
    ;;
esac
"./$program"
