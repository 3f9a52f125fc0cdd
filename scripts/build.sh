#!/usr/bin/env bash
# build.sh DIR 'TARGET...' [CMAKE_OPTION...]: configures DIR if need be, and builds in it.
set -euo pipefail
source_dir=$(dirname "$0")/..
build_dir=$1
read -ra targets <<<"$2"
shift 2

# A folder set up by hand is left as it is.
[[ -f $build_dir/CMakeCache.txt ]] || set -- -G Ninja -DCMAKE_UNITY_BUILD=ON "$@"
cmake -S "$source_dir" -B "$build_dir" --log-level=WARNING "$@" >&2
cmake --build "$build_dir" --target "${targets[@]}" --parallel "$(nproc)" >&2
