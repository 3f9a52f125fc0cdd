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

tidy() { clang-tidy-22 --quiet "$@"; }

# As in the build, a group that does not compile is read source by source.
tidy_group() {
  findings=$(tidy -p build-lint "$1" 2>&1) && return
  if [[ $1 != */Unity/* || $findings != *'[clang-diagnostic-error'* ]]; then
    echo "$findings"
    return 1
  fi
  echo "$1 does not compile as one, so this will take longer" >&2
  mapfile -t members < <(sed -n 's/^#include "\(.*\)"$/\1/p' "$1")
  tidy -p build-lint/alone "${members[@]}"
}
export -f tidy tidy_group
for_each_line() { xargs -d '\n' -n 1 -P "$(nproc)" bash -c "$1" _; }

configure() { cmake -S . -B "$@" --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22; }
configure build-lint/alone
configure build-lint -DCMAKE_UNITY_BUILD=ON -DSKEWBENCH_UNITY_BYTES=300000
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build-lint/compile_commands.json |
  for_each_line 'tidy_group "$1"'
find examples scripts tests/fuzz -name '*.cpp' |
  for_each_line 'tidy "$1" -- -std=c++20 -Wno-deprecated-declarations \
    -Ibuild-lint/{core,model,workloads,strategies,harness}/include'
