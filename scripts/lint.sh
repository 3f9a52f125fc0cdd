#!/usr/bin/env bash
# The linters on all code and the type checker on the scripts. clang-tidy reads unity groups, which
# is several times faster than a pass for each source.
set -euo pipefail
cd "$(dirname "$0")/.."

folders=(core model workloads strategies harness tests examples scripts)
find "${folders[@]}" \( -name '*.cpp' -o -name '*.h' \) -print0 |
  xargs -0 clang-format-19 --dry-run --Werror
ruff check .
ruff format --check .
mypy

tidy() {
  # The two warnings are about GCC's own flags and headers.
  clang-tidy-22 --quiet --extra-arg=-Wno-unknown-warning-option \
    --extra-arg=-Wno-deprecated-declarations "$@"
}

# As in the build, a group that fails is read source by source, and only their findings count.
tidy_group() {
  tidy -p build-lint "$1" &>/dev/null && return
  mapfile -t members < <(sed -n 's/^#include "\(.*\)"$/\1/p' "$1")
  [[ $1 == */Unity/* ]] || members=("$1")
  tidy -p build-lint/alone "${members[@]}"
}
export -f tidy tidy_group
for_each_line() { xargs -d '\n' -n 1 -P "$(nproc)" bash -c "$1" _; }

cmake -S . -B build-lint/alone --log-level=WARNING
cmake -S . -B build-lint --log-level=WARNING -DCMAKE_UNITY_BUILD=ON -DSKEWBENCH_UNITY_BYTES=200000
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build-lint/compile_commands.json |
  for_each_line 'tidy_group "$1"'
find examples scripts tests/fuzz -name '*.cpp' |
  for_each_line 'tidy "$1" -- -std=c++20 -Ibuild-lint/{core,model,workloads,strategies,harness}/include'
