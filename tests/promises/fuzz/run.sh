#!/usr/bin/env bash
# run.sh BUILD-FOLDER [SECONDS [NAME...]]: runs the fuzzers. With SECONDS, each goes on from the
# inputs that it has found before. Without, each makes a short run from its seeds alone.
set -euo pipefail

sources=$(dirname "$0")
build=$1/tests/promises/fuzz
seconds=${2-}
names=("${@:3}")
((${#names[@]})) || mapfile -t names < <(basename -s .seeds "$sources"/*.seeds)

for name in "${names[@]}"; do
    corpus=$build/$name.corpus log=$build/$name.log
    limits=(-max_total_time="$seconds")
    if [[ -z $seconds ]]; then
        rm -rf "$corpus"
        limits=(-seed=1 -runs=200000 -max_total_time=10)
    fi
    mkdir -p "$corpus"
    split --lines=1 "$sources/$name.seeds" "$corpus/seed-"
    if ! "$build/$name" "${limits[@]}" -timeout=20 -artifact_prefix="$build/$name-" "$corpus" \
        >"$log" 2>&1; then
        tail -n 120 "$log"
        exit 1
    fi
    echo "fuzz $name: $(grep -a '^Done ' "$log")"
done
