#!/usr/bin/env bash
# Compares a library that has debug information with a baseline, or rewrites the baseline:
# abi.sh check|update BASELINE LIBRARY HEADERS
set -euo pipefail
action=$1 baseline=$2 library=$3 headers=$4
current=$(mktemp)
private=$(mktemp)
trap 'rm -f "$current" "$private"' EXIT

fail() {
  echo "abi: $*" >&2
  exit 1
}

symbols() { sed -n "s/.*<elf-symbol name='\([^']*\)' version='\([^']*\)'.*/\2 \1/p" "$1" | sort; }

# What only libzarr's other libraries call is no part of the ABI.
printf '[suppress_function]\nname_regexp = ^zarr_private_\ndrop = yes\n' >"$private"
printf '[suppress_function]\nsymbol_name_regexp = ^zarr_private_\ndrop = yes\n' >>"$private"
abidw --suppressions "$private" --headers-dir "$headers" --drop-private-types --drop-undefined-syms --exported-interfaces-only --no-corpus-path \
  --no-comp-dir-path --no-architecture --no-elf-needed --no-show-locs --no-parameter-names --short-locs \
  --type-id-style hash --out-file "$current" "$library"
# Without types, any change of a parameter would pass.
(($(grep -c "<function-decl .* elf-symbol-id=" "$current") == $(symbols "$current" | wc -l))) ||
  fail "$library lacks debug information or a symbol version for some functions"

case $action in
  update) cat "$current" >"$baseline" ;;
  check)
    abidiff --no-added-syms "$baseline" "$current" || fail "a function was removed or changed; see docs/compatibility.md"
    misplaced=$(comm -13 <(symbols "$baseline") <(symbols "$current") | grep -Fwf <(symbols "$baseline" | cut -d' ' -f1) || true)
    [[ -z $misplaced ]] || fail "new functions need a new version in exports.map; run ./dev generate:" "$misplaced"
    echo "abi: the $(symbols "$baseline" | wc -l) functions of the baseline are unchanged"
    ;;
  *) fail "expected check or update, not $action" ;;
esac
