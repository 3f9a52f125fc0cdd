#!/usr/bin/env python3
"""Cures real clusters with the scripts that `skewbench plan --emit` prints.

Starts its own servers on loopback, from the redis-server and valkey-server that are first in PATH.
Each cluster is observed, planned for and cured while a client writes: in one go, with the script
killed midway, key by key, and with 250 slots over TLS. Then full masters trade slots. The atomic
moves need Redis 8.4 or Valkey 9:

  micromamba create -p ./redis -c conda-forge redis-server
  micromamba create -p ./valkey -c conda-forge valkey-server
  PATH=$PWD/redis/bin:$PWD/valkey/bin:$PATH scripts/verify_plans.py

Exit status: 0 if no key or write was lost and the servers' counters are as predicted, otherwise 1.
"""

import tempfile
from pathlib import Path

from checking import exit_with, parser_for
from real_systems.cures import cure, trade
from real_systems.hot_cluster import Setup
from real_systems.processes import NotInstalledError, SystemFailedError


def main() -> int:
    skewbench = parser_for(__doc__).parse_args().skewbench

    outcomes = []
    for product in ("redis", "valkey"):
        for check, setup in (
            (cure, Setup(product)),
            (cure, Setup(product, kills=8)),
            (cure, Setup(product, kills=8, key_by_key=True, tls=True)),
            (cure, Setup(product, kills=2, tls=True, last_slots=250)),
            (trade, Setup(product, kills=4, last_slots=1)),
            (trade, Setup(product, kills=7, key_by_key=True, last_slots=1)),
        ):
            try:
                with tempfile.TemporaryDirectory(prefix="skewbench-") as folder:
                    said = check(setup, skewbench, Path(folder))
                outcomes.append(True)
            except NotInstalledError as missing:
                print(f"{product:7} skipped: {missing} is not installed")
                break
            except (SystemFailedError, OSError) as failure:
                said = f"failed: {failure}"
                outcomes.append(False)
            print(f"{product:7} {said}", flush=True)
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    exit_with(main)
