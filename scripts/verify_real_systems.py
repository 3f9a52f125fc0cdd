#!/usr/bin/env python3
"""Compares `skewbench locate` with the real systems, on fresh random keys and clusters.

Starts its own servers and stub backends on loopback and stops them again. On Debian it needs
redis-server, nginx-light, haproxy, nutcracker, libmemcached11, librdkafka1 and postgresql;
valkey-server is used too if it is on PATH. A system that is not installed is reported as skipped.

Exit status: 0 if every key agreed, 1 if one did not or a system failed or none could be tried.
"""

import argparse
import functools
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from checking import count, exit_with, parser_for
from real_systems import databases, libraries, proxies, slot_clusters
from real_systems.processes import NotInstalledError, SystemFailedError
from real_systems.trial import Recording, Trial, disagreements

# Every master syncs its nodes.conf for every slot that moves, which takes minutes on a disk.
SCRATCH = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None

SYSTEMS: dict[str, Callable[[Trial], Iterator[Recording]]] = {
    "redis": functools.partial(slot_clusters.create_and_rebalance, "redis"),
    "valkey": functools.partial(slot_clusters.create_and_rebalance, "valkey"),
    "nginx": proxies.nginx,
    "haproxy": proxies.haproxy,
    "twemproxy": proxies.twemproxy,
    "libmemcached": libraries.libmemcached,
    "librdkafka": libraries.librdkafka,
    "postgres": databases.postgres,
}


def parse_arguments() -> argparse.Namespace:
    parser = parser_for(__doc__)
    parser.add_argument("systems", nargs="*", metavar="SYSTEM", help=f"of {', '.join(SYSTEMS)}")
    parser.add_argument("--rounds", type=count, default=3, help="clusters per setting (default 3)")
    parser.add_argument("--keys", type=count, default=1000, help="keys per cluster (default 1000)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="default: fresh")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.systems if name not in SYSTEMS]:
        parser.error(f"unknown system {unknown[0]!r}; choose from {', '.join(SYSTEMS)}")
    return arguments


def verify(system: str, arguments: argparse.Namespace) -> bool:
    """Prints a line for the system and one for each cluster that differed; says if none did."""
    clusters = stopped = keys = wrong = 0
    for round_number in range(arguments.rounds):
        with tempfile.TemporaryDirectory(prefix="skewbench-", dir=SCRATCH) as folder:
            chance = random.Random(f"{arguments.seed} {system} {round_number}")
            trial = Trial(chance, Path(folder), arguments.keys)
            # The whole list comes first, so that every server has stopped before a comparison.
            for recording in list(SYSTEMS[system](trial)):
                differing = disagreements(arguments.skewbench, recording, trial)
                clusters += 1
                stopped += recording.stopped is not None
                keys += len(recording.owners)
                wrong += len(differing)
                if differing:
                    setting = recording.strategy or system
                    print(f"  {setting}: {len(differing)} differ, as {differing[0]}")
                    print(recording.cluster)
    failures = f", {stopped} with a node down" if stopped else ""
    print(
        f"{system:13} {keys - wrong:>9,} of {keys:>9,} keys agree, on {clusters} clusters{failures}"
    )
    return wrong == 0


def main() -> int:
    arguments = parse_arguments()
    print(f"seed {arguments.seed}")
    outcomes = []
    for system in arguments.systems or SYSTEMS:
        try:
            outcomes.append(verify(system, arguments))
        except NotInstalledError as missing:
            print(f"{system:13} skipped: {missing} is not installed")
        except (SystemFailedError, OSError) as failure:
            print(f"{system:13} failed: {failure}")
            outcomes.append(False)
        sys.stdout.flush()
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    exit_with(main)
