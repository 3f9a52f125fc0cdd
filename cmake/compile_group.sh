#!/usr/bin/env bash
# Runs a compiler's command, which ends in: -MF DEPENDENCIES -o OBJECT -c SOURCE
#
# Sources that are right on their own may clash in a unity group, as when two have a local function
# of one name. So a group that fails is compiled source by source, and only their errors count.
set -euo pipefail
source=${*: -1}
[[ $source == */Unity/* ]] || exec "$@"
compiler=("${@:1:$#-6}") dependencies=${*: -5:1} object=${*: -3:1}

parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT
if "$@" 2>"$parts/warnings"; then
  cat "$parts/warnings" >&2
  exit
fi

# The newest comes first, as the likeliest to be at fault.
mapfile -t members < <(sed -n 's/^#include "\(.*\)"$/\1/p' "$source" | xargs -d '\n' ls -t)
for i in "${!members[@]}"; do
  "${compiler[@]}" -MF "$parts/$i.d" -o "$parts/$i.o" -c "${members[i]}"
done
# As one rule, since CMake's Makefiles keep only one.
echo "$object: $(sed 's/^[^ ][^:]*://; s/\\$//' "$parts"/*.d | tr -d '\n')" >"$dependencies"
ld -r -o "$object" "$parts"/*.o
