#!/usr/bin/env python3
"""Check skewbench's mitigations against the results of an independent simulator.

mitigation_reference.csv holds that simulator's figures over 20 seeds: 32 nodes, a million Zipf
keys, 16 clients, an offered load of 0.5, and 200,000 warm-up requests before a million measured.
This runs the same scenarios and compares the medians. It exits with 1 if one is out of tolerance.
"""

import argparse
import csv
import itertools
import math
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from checking import Row, count, exit_with, parser_for, rows_in, run

HERE = Path(__file__).resolve().parent
SCENARIO = [
    "--nodes=32",
    "--strategy=modulo",
    "--keys=1e6",
    "--warmup=2e5",
    "--requests=1e6",
    "--resize=none",
]
SHARES = ("off_owner", "cold_misses", "absorbed", "stale_reads", "invalidations")
# Above this, a node is so near saturation that p99 depends on the seed and the length of the run.
HIGHEST_STABLE_P99 = 15


@dataclass(frozen=True)
class Bounds:
    column: str
    low: float
    high: float


def bounds_of(reference: Row, latency: bool) -> Iterator[Bounds]:
    """Give the range that each column's median must fall in."""

    def within(column: str, fraction: float) -> Bounds:
        value = float(reference[column])
        return Bounds(column, value * (1 - fraction), value * (1 + fraction))

    for column in ("peak_to_mean", "peak_load"):
        low, high = float(reference[f"{column}_min"]), float(reference[f"{column}_max"])
        yield Bounds(column, low * 0.98, high * 1.02)
    yield within("amplification", 0.02)
    for column in SHARES:
        if reference[column]:
            yield Bounds(column, float(reference[column]) - 0.02, float(reference[column]) + 0.02)
    if reference["extra_copies"]:
        yield within("extra_copies", 0.1)
    p99 = float(reference["p99"] or "nan")
    if latency and (p99 < HIGHEST_STABLE_P99 or math.isinf(p99)):
        yield within("p99", 0.1)


def with_free_tier(spec: str) -> str:
    """The reference does not model a shared tier's own work, so make that take no time."""
    layers = spec.split("+")
    shared = [one.startswith(("cache", "coalesce")) and "scope=client" not in one for one in layers]
    return "+".join(one + ":speed=1e9" * is_so for one, is_so in zip(layers, shared, strict=True))


def run_seeds(options: argparse.Namespace, references: list[Row]) -> list[list[Row]]:
    """Run references that share a workload. Give each one's summary rows, a row per seed."""
    words = [
        *SCENARIO,
        f"--workload=zipf:alpha={references[0]['alpha']}",
        f"--writes={references[0]['writes']}",
        f"--mitigation={','.join(with_free_tier(row['mitigation']) for row in references)}",
        f"--seeds={options.seeds}",
        "--no-timing",
        "--table=summary",
        "--format=csv",
    ]
    if options.latency:
        words.append("--latency")
    if options.threads:
        words.append(f"--threads={options.threads}")
    # Tables spell out every parameter, but keep the order in which the specs were given.
    by_spec: dict[str, list[Row]] = {}
    for row in rows_in(run(options.skewbench, words)[0]):
        by_spec.setdefault(row["mitigation"], []).append(row)
    return list(by_spec.values())


def median_of(rows: list[Row], column: str) -> float:
    """An empty cell gives nan, which is within no bounds."""
    return statistics.median(float(row[column] or "nan") for row in rows)


def check(reference: Row, rows: list[Row], latency: bool) -> Counter[str]:
    """Print a line for one scenario, and one for each miss. Count the outcomes."""
    print(
        f"{reference['alpha']:<6}{reference['writes']:<7}{reference['mitigation']:<44}"
        f"{median_of(rows, 'peak_load'):>9.2f}{median_of(rows, 'p99'):>8.1f}"
        f"{median_of(rows, 'slo_load'):>10.2f}{reference['slo_load']:>11}",
        flush=True,
    )
    outcomes: Counter[str] = Counter()
    for bounds in bounds_of(reference, latency):
        median = median_of(rows, bounds.column)
        if bounds.low <= median <= bounds.high:
            outcomes["within"] += 1
            continue
        allowed = f"{bounds.low:.4g} to {bounds.high:.4g}"
        print(f"  MISS: {bounds.column} is {median:.4g}, not {allowed}")
        outcomes["missed"] += 1
    return outcomes


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=count, default=20, help="the tolerances assume 20")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the specs that hold TEXT")
    parser.add_argument("--threads", type=int, help="all cores by default")
    parser.add_argument(
        "--no-latency",
        dest="latency",
        action="store_false",
        help="skip p99 and slo_load, which take most of the time",
    )
    options = parser.parse_args()

    with (HERE / "mitigation_reference.csv").open(newline="") as file:
        references = [row for row in csv.DictReader(file) if options.only in row["mitigation"]]
    if not references:
        parser.error(f"--only {options.only}: no reference spec holds that text")

    # The reference's slo_load is of three seeds only, so it is shown and not checked.
    print(f"alpha writes {'mitigation':<44}peak_load     p99  slo_load  reference")
    outcomes: Counter[str] = Counter()
    for _, group in itertools.groupby(references, lambda row: (row["alpha"], row["writes"])):
        scenarios = list(group)
        results = run_seeds(options, scenarios)
        for reference, rows in zip(scenarios, results, strict=True):
            outcomes += check(reference, rows, options.latency)
    print(f"{outcomes['within']} of {outcomes.total()} figures are within tolerance")
    return 1 if outcomes["missed"] else 0


if __name__ == "__main__":
    exit_with(main)
