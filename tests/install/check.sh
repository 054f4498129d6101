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
check_exports() { # LIBRARY HEADER...
  diff <(nm --dynamic --defined-only "$1" |
    awk '$2 != "A" && $3 !~ /^zarr_private_.*@@ZARR_PRIVATE$/ { print sub(/@@ZARR_(MPI_)?[0-9.]+$/, "", $3) ? $3 : "no version: " $3 }' | sort) \
    <(grep -hoP '^ZARR_API [^(]*\b\Kzarr_\w+(?=\()' "${@:2}" | sort)
}
check_exports prefix/lib/libzarr.so prefix/include/zarr/*.h

echo "With pkg-config:"
read -r -a flags <<<"$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs zarr)"
"${CC:-cc}" -std=c99 -pedantic -Wall -Werror "$example" "${flags[@]}" -o quickstart
LD_LIBRARY_PATH=prefix/lib ./quickstart one.zarr
prefix/bin/zarrctl tree one.zarr
ls prefix/share/man/man1/zarrctl.1 prefix/share/bash-completion/completions/zarrctl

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

echo "libzarr.so and zarrctl need no MPI."
if readelf --dynamic prefix/lib/libzarr.so prefix/bin/zarrctl | grep -i 'NEEDED.*mpi'; then exit 1; fi

if [[ -e prefix/lib/libzarr_netcdf.so ]]; then
  echo "A netCDF program, with zarrctl run, with pkg-config and with find_package:"
  program=$here/../dropin/programs/entry_points.c
  read -r -a netcdf <<<"$(pkg-config --cflags --libs netcdf)"
  "${CC:-cc}" "$program" "${netcdf[@]}" -ldl -o plain
  prefix/bin/zarrctl run ./plain nc_create 0 preloaded.zarr
  read -r -a flags <<<"$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs zarr-netcdf netcdf)"
  "${CC:-cc}" "$program" "${flags[@]}" -ldl -o relinked
  LD_LIBRARY_PATH=prefix/lib ./relinked nc_create 0 relinked.zarr
  cmake -S "$here/netcdf" -B netcdf-consumer -DCMAKE_PREFIX_PATH="$scratch/prefix" -DPROGRAM="$program" >/dev/null
  cmake --build netcdf-consumer >/dev/null
  netcdf-consumer/program nc_create 0 found.zarr
  ls {preloaded,relinked,found}.zarr/zarr.json
else
  echo "This build has no libzarr_netcdf."
  [[ ${ZARR_NO_SKIPS:-} != 1 ]]
fi

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
FC=$(cached CMAKE_Fortran_COMPILER)
export FC
mpi_examples=$here/../../docs/examples/mpi
if [[ -e prefix/lib/libzarr_mpi.so ]]; then
  echo "MPI, with pkg-config and with find_package:"
  check_exports prefix/lib/libzarr_mpi.so prefix/include/zarr_mpi.h
  read -r -a flags <<<"$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs zarr-mpi)"
  "${CC:-cc}" -std=c99 -Wall -Werror "$mpi_examples/steps.c" "${flags[@]}" -Wl,-rpath,"$scratch/prefix/lib" -o steps
  ./steps rain.zarr
  prefix/bin/zarrctl-mpi copy rain.zarr copied.zarr
  with_fortran=OFF
  if [[ -e prefix/lib/libzarr_mpi_fortran.so ]]; then
    with_fortran=ON
    read -r -a flags <<<"$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs zarr-mpi-fortran)"
    "$(cached MPI_Fortran_COMPILER)" "$mpi_examples/heat.f90" "${flags[@]}" -Wl,-rpath,"$scratch/prefix/lib" -o heat
    ./heat heat.zarr 1
  fi
  cmake -S "$here/mpi" -B mpi-consumer -DCMAKE_PREFIX_PATH="$scratch/prefix" -DEXAMPLES="$mpi_examples" \
    -DWITH_FORTRAN=$with_fortran >/dev/null
  cmake --build mpi-consumer >/dev/null
  mpi-consumer/steps rain.zarr
  [[ $with_fortran == OFF ]] || mpi-consumer/heat heat.zarr 2 | grep -F 'holds 2 days'
else
  echo "This build has no libzarr_mpi."
  [[ ${ZARR_NO_SKIPS:-} != 1 ]]
fi

if [[ ! -e prefix/lib/libzarr_fortran.so ]]; then
  echo "This build has no Fortran module."
  [[ ${ZARR_NO_SKIPS:-} != 1 ]]
  exit
fi
model=$here/../../docs/examples/model.f90

echo "libzarr.so needs no Fortran runtime."
if readelf --dynamic prefix/lib/libzarr.so | grep -i fortran; then exit 1; fi

echo "Fortran with pkg-config:"
read -r -a flags <<<"$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs zarr-fortran)"
"$FC" "$model" "${flags[@]}" -Wl,-rpath,"$scratch/prefix/lib" -o model
./model three 2 | grep -F 'holds 2 of'

echo "Fortran from the installed source, with find_package:"
rm -r prefix/lib/libzarr_fortran.* prefix/lib/cmake/zarr-fortran prefix/include/zarr-fortran
promoting=
if "$FC" --version | grep -q GNU; then promoting="-fdefault-real-8 -freal-4-real-8 -fdefault-integer-8"; fi
export FFLAGS=$promoting # as in a model's own build
cmake -S prefix/share/zarr/fortran -B from-source -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX="$scratch/own" >/dev/null
cmake --build from-source --target install >/dev/null
cmake -S "$here/fortran" -B fortran-consumer -DCMAKE_PREFIX_PATH="$scratch/own;$scratch/prefix" -DEXAMPLE="$model" >/dev/null
cmake --build fortran-consumer >/dev/null
# Its reals have another size, so it cannot go on with the first model's store.
fortran-consumer/model promoted 2 >/dev/null
fortran-consumer/model promoted 3 >resumed
grep -F 'resuming after day 2' resumed
