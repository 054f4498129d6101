#!/usr/bin/env bash
# The checks behind ./dev lint: lint.sh BUILD_FOLDER PYTHON
set -euo pipefail
build=$1 python=$2
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }
step() { echo "lint: $*"; }

step layers
"$python" tools/check_layers.py .

step "each public header alone, as C99 and as C++"
for header in include/zarr.h include/zarr/*.h; do
  for compile in "${CC:-cc} -std=c99 -xc" "${CXX:-c++} -std=c++11 -xc++"; do
    echo "#include <${header#include/}>" | $compile -pedantic -Wall -Wextra -Werror -Iinclude -fsyntax-only -
  done
done
read -r -a mpi_flags <<<"$(pkg-config --cflags-only-I mpi | sed 's/-I/-isystem /g')"
"${CC:-cc}" -std=c99 -pedantic -Wall -Wextra -Werror -Iinclude "${mpi_flags[@]}" -fsyntax-only -xc src/mpi/include/zarr_mpi.h

step "the files that ./dev generate writes"
"$python" tools/generate --check .

step clang-format
files '*.h' '*.hpp' '*.c' '*.cpp' | xargs -0 clang-format --dry-run --Werror

step shellcheck
files dev .ci/run '*.sh' '*.bash' | xargs -0 shellcheck --external-sources

step ruff
"$python" -m ruff check --quiet .
"$python" -m ruff format --quiet --diff .

step mypy
"$python" -m mypy --no-error-summary bindings/python/libzarr tools

step "rustfmt and clippy"
cargo fmt --manifest-path bindings/rust/Cargo.toml --all --check
cargo clippy --manifest-path bindings/rust/Cargo.toml --quiet --offline --workspace --all-targets -- -D warnings

step clang-tidy
# Its count of the warnings that it suppressed in system headers is noise.
files '*.c' '*.cpp' | "$python" tools/units.py "$build" |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet --config-file=.clang-tidy -p "$build" \
    2> >(grep -v 'warnings\? generated' >&2)
