#!/usr/bin/env bash
# Runs libFuzzer for ./dev fuzz: fuzz.sh BUILD_FOLDER SECONDS [TARGET...]
# Each target's corpus and log stay in BUILD_FOLDER/runs, and so does any input that breaks it.
set -euo pipefail
export build=$1 seconds=$2

fuzz_one() {
  local folder=$build/runs/$1
  mkdir -p "$folder/corpus"
  if ! ZARR_FUZZ=$1 "$build/bin/fuzzer" -max_total_time="$seconds" -max_len=8192 -timeout=20 -malloc_limit_mb=512 \
    -artifact_prefix="$folder/" "$folder/corpus" &>"$folder/log"; then
    echo "$1: FAILED; see $folder/log, and repeat it with ZARR_FUZZ=$1 $build/bin/fuzzer INPUT"
    return 1
  fi
  awk -v name="$1" '$2 == "DONE" { print name ": " substr($1, 2) " inputs reached " $4 " edges" }' "$folder/log"
}
export -f fuzz_one

all=$(ZARR_FUZZ='' "$build/bin/fuzzer")
targets=("${@:3}")
((${#targets[@]} > 0)) || mapfile -t targets <<<"$all"
# shellcheck disable=SC2016 # the variable is the inner shell's
printf '%s\0' "${targets[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'fuzz_one "$1"' -
