#!/usr/bin/env bash
# Makes a .deb from a finished build, and a tarball of the files that git tracks: package.sh BUILD_FOLDER OUTPUT_FOLDER
set -euo pipefail
umask 022 # the package's folders take their modes from it
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
mkdir -p -- "$2"
output=$(cd -- "$2" && pwd)
name=libzarr-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
[[ -e $root/.git ]] || {
  echo "package.sh: $root is no git checkout, so the files of the tarball are not known" >&2
  exit 1
}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git -C "$root" ls-files -z |
  tar --create --gzip --file "$scratch/$name.tar.gz" --directory "$root" --owner=0 --group=0 --numeric-owner \
    --mode=go+u,go-w --transform "s|^|$name/|S" --null --files-from -
cpack --config "$build/CPackConfig.cmake" -B "$scratch" >&2
for file in "$scratch"/*.tar.gz "$scratch"/*.deb; do
  mv -- "$file" "$output"
  echo "$output/${file##*/}"
done
