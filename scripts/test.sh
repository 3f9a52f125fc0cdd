#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Options go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh tools libraries plots tests
scripts/build.sh build all "$@"
# One more than the cores, since some tests wait for servers.
ctest --test-dir build --output-on-failure --no-tests=error --parallel $(($(nproc) + 1))
