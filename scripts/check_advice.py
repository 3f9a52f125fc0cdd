#!/usr/bin/env python3
"""Check that what `skewbench advise` chooses holds on seeds that it has never seen.

In each of five situations, every choice's own command is run on 40 other seeds. It exits with 1 if
a choice holds the target on fewer than 90% of them, or a situation gets no choice.
"""

import shlex
from pathlib import Path

from checking import Row, count, exit_with, parser_for, rows_in, run

SITUATIONS = [
    "--target 1.25",
    "--target 1.25 --workload zipf:alpha=1.2 --writes 0.1",
    "--target 1.06 --workload uniform --nodes 12",
    "--target 1.3 --strategy slots --nodes 8 --workload zipf:alpha=1.1 --writes 0.02",
    "--target 1.5 --nodes 8 --workload shifting:alpha=1.2 --mitigation cache,replicate",
]
FIRST_FRESH_SEED = 1001  # advise uses seeds from 1 on, and fewer than 200 of them.
LEAST_SHARE = 0.9


def rows_of(program: Path, words: list[str]) -> tuple[list[Row], str]:
    table, notes = run(program, [*words, "--no-timing", "--format=csv"])
    return rows_in(table), notes


def loads_on_fresh_seeds(program: Path, command: str, seeds: int, by_window: bool) -> list[float]:
    words = shlex.split(command)[1:]
    words[words.index("--seeds") + 1] = str(seeds)
    rows, _ = rows_of(program, [*words, f"--seed={FIRST_FRESH_SEED}", "--resize=none"])
    columns = ["peak_load", "tier_load", *(["window_peak_load"] if by_window else [])]
    return [max(float(row[column] or 0) for column in columns) for row in rows]


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=count, default=40, help="fresh seeds for each choice")
    parser.add_argument("--keys", default="1e5")
    parser.add_argument("--requests", default="3e5")
    options = parser.parse_args()

    failures = 0
    for situation in SITUATIONS:
        sizes = [f"--keys={options.keys}", f"--requests={options.requests}"]
        choices, notes = rows_of(options.skewbench, ["advise", *situation.split(), *sizes])
        print(situation if choices else f"{situation}: no choice", flush=True)
        failures += not choices
        for choice in choices:
            command = choice["command"]
            by_window = "worst window" in notes
            loads = loads_on_fresh_seeds(options.skewbench, command, options.seeds, by_window)
            held = sum(load <= float(choice["target"]) for load in loads)
            failures += held < LEAST_SHARE * len(loads)
            setting = command[command.rindex("--strategy") : command.rindex(" --table")]
            print(f"  {held:>3}/{len(loads)}  worst {max(loads):.3f}  {setting}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    exit_with(main)
