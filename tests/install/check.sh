#!/usr/bin/env bash
# Installs a build, moves the prefix, and uses it as a user would: check.sh BUILD_FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
example=$here/../../docs/examples/quickstart.c
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$build" --prefix "$scratch/first" >/dev/null
cd "$scratch"
mv first prefix

readelf --dynamic prefix/lib/libzarr.so | grep -F 'soname: [libzarr.so.1]'

echo "The exported symbols are those that the headers declare, and each has a version."
diff <(nm --dynamic --defined-only prefix/lib/libzarr.so |
  awk '$2 != "A" { print sub(/@@ZARR_[0-9.]+$/, "", $3) ? $3 : "no version: " $3 }' | sort) \
  <(grep -rhoP '^ZARR_API [^(]*\b\Kzarr_\w+(?=\()' prefix/include | sort)

echo "With pkg-config:"
read -r -a flags <<<"$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs zarr)"
"${CC:-cc}" -std=c99 -pedantic -Wall -Werror "$example" "${flags[@]}" -o quickstart
LD_LIBRARY_PATH=prefix/lib ./quickstart one.zarr
prefix/bin/zarrctl tree one.zarr

echo "With find_package:"
cmake -S "$here" -B consumer -DCMAKE_PREFIX_PATH="$scratch/prefix" -DEXAMPLE="$example" >/dev/null
cmake --build consumer >/dev/null
consumer/quickstart two.zarr
consumer/quickstart_static two.zarr

echo "The static library, with pkg-config --static:"
cp -a prefix static
rm static/lib/libzarr.so*
read -r -a flags <<<"$(PKG_CONFIG_PATH=$scratch/static/lib/pkgconfig pkg-config --static --cflags --libs zarr)"
"${CC:-cc}" "$example" "${flags[@]}" -o quickstart_static
./quickstart_static one.zarr
if readelf --dynamic quickstart_static consumer/quickstart_static | grep -F '[libzarr'; then exit 1; fi

if [[ ! -e prefix/lib/libzarr_fortran.so ]]; then
  echo "This build has no Fortran module."
  [[ ${ZARR_NO_SKIPS:-} != 1 ]]
  exit
fi
model=$here/../../docs/examples/model.f90
FC=$(sed -n 's/^CMAKE_Fortran_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
export FC

echo "libzarr.so needs no Fortran runtime."
if readelf --dynamic prefix/lib/libzarr.so | grep -i fortran; then exit 1; fi

echo "Fortran with pkg-config:"
read -r -a flags <<<"$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs zarr-fortran)"
"$FC" "$model" "${flags[@]}" -Wl,-rpath,"$scratch/prefix/lib" -o model
./model three.zarr 2 | grep -F 'holds 2 of'

echo "Fortran from the installed source, with find_package:"
rm -r prefix/lib/libzarr_fortran.* prefix/lib/cmake/zarr-fortran prefix/include/zarr-fortran
cmake -S prefix/share/zarr/fortran -B from-source -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX="$scratch/own" >/dev/null
cmake --build from-source --target install >/dev/null
cmake -S "$here/fortran" -B fortran-consumer -DCMAKE_PREFIX_PATH="$scratch/own;$scratch/prefix" -DEXAMPLE="$model" >/dev/null
cmake --build fortran-consumer >/dev/null
fortran-consumer/model three.zarr 3 >resumed
grep -F 'resuming after day 2' resumed
