#!/usr/bin/env bash
# Installs a build, moves the prefix, and uses it as a user would: check.sh BUILD_FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
example=$here/../../docs/examples/quickstart.c
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
cd "$scratch"
mv first prefix

readelf --dynamic prefix/lib/libzarr.so | grep -F 'soname: [libzarr.so.1]'

echo "The exported symbols are those that the headers declare."
diff <(nm --dynamic --defined-only prefix/lib/libzarr.so | awk '{print $3}' | sort) \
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
