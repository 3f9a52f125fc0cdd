"""The report's tables, as text."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from .cases import Case, label, varied
from .sweep import MEASURES, Sweep, by_peak
from .words import change, decimal, percent, quoted_if_unseen, rounded, short_names, size, whole

MOST_TABLE_ROWS = 200
MOST_PARTITIONS = 20
LONGEST_NAME = 200
CAUSE_TERMS = (
    " The floor is the lowest peak of any placement with one owner a key. Key peak is the peak "
    "if every key had one request."
)
COST_TERMS = " Ops count copies and fills. Extra copies are values held beyond one a key."

Column = tuple[str, str, Callable[[Any], str]]  # Heading, source column, and how to print it.


class Table(NamedTuple):
    title: str
    source: str  # The file that has all of it.
    columns: dict[str, list[str]]  # By heading.
    text_headings: list[str]  # The others are numbers.
    all_rows: int
    note: str = ""


def name(text: str) -> str:
    """Users' text, which may be very long."""
    return text


def key(text: str) -> str:
    return quoted_if_unseen(text)


def verbatim(text: str) -> str:
    """A command, which is of no use unless it is whole."""
    return text


TEXTS = (name, key, verbatim)
COSTS: list[Column] = [
    ("Tier load", "tier_load", decimal),
    ("Ops a request", "amplification", decimal),
    ("Extra copies", "extra_copies", whole),
    ("Stale reads", "stale_reads", percent),
    ("Keys migrated", "moved_keys", whole),
]
AMOUNTS: list[Column] = [
    ("Requests", "requests", whole),
    ("Traffic", "bytes", size),
    ("CPU, ms", "cpu_us", lambda micros: rounded(micros / 1000)),
    ("Keys", "keys", whole),
    ("Stored", "stored_bytes", size),
]


def printed(values: Sequence[Any], text_of: Callable[[Any], str]) -> list[str]:
    cells = ["" if isinstance(v, float) and math.isnan(v) else text_of(v) for v in values]
    return short_names(cells, LONGEST_NAME) if text_of in (name, key) else cells


def from_rows(
    title: str, source: str, rows: pd.DataFrame, columns: Sequence[Column], note: str = ""
) -> Table:
    shown = rows[:MOST_TABLE_ROWS]
    cells = {heading: printed(shown[c], text_of) for heading, c, text_of in columns if c in shown}
    texts = [heading for heading, _, text_of in columns if text_of in TEXTS]
    return Table(title, source, cells, texts, len(rows), note)


def from_cases(title: str, source: str, cases: list[Case], columns: Sequence[Column]) -> Table:
    shown = cases[:MOST_TABLE_ROWS]
    axes = varied(cases) if cases else []
    cells = {"Case": printed([label(case, axes) for case in shown], name)}
    for heading, column, text_of in columns:
        values = [case.example(column) if text_of in TEXTS else case[column] for case in shown]
        cells[heading] = printed(values, text_of)
        if column == "peak_load" and any(case.runs > 1 for case in shown):
            spreads = [case.spread(column) for case in shown]
            cells["Range"] = [f"{decimal(s.low)}–{decimal(s.high)}" for s in spreads]
    texts = ["Case", *(heading for heading, _, text_of in columns if text_of in TEXTS)]
    return Table(title, source, cells, texts, len(cases))


def comparison(sweep: Sweep) -> Table:
    columns: list[Column] = [("Peak load", "peak_load", decimal)]
    if sweep.has_mitigations:
        columns += COSTS
    else:
        columns += [
            ("Cause", "cause", name),
            ("Floor", "floor_load", decimal),
            ("Key peak", "key_peak", decimal),
            ("Traffic peak", "byte_peak", decimal),
            ("CPU peak", "cpu_peak", decimal),
            ("Stored peak", "stored_peak", decimal),
            ("Keys moved", "moved_key_share", percent),
            ("Optimum", "optimal_share", percent),
        ]
    columns += [("p99", "p99", rounded), ("SLO load", "slo_load", decimal)]
    cases = [case for contest in sweep.contests for case in by_peak(contest)]
    note = sweep.peak_load_means + (COST_TERMS if sweep.has_mitigations else CAUSE_TERMS)
    note += f" Medians of {sweep.repeats}." * bool(sweep.repeats)
    return from_cases("Summary", "summary.csv", cases, columns)._replace(note=note)


def of_subject(sweep: Sweep) -> list[Table]:
    subject = sweep.subject
    which = f" ({sweep.name_of(subject)})" * bool(sweep.name_of(subject))
    share: Column = ("Share", "share", percent)
    of_what = f"Load and share are of {MEASURES[sweep.by][2]}."
    nodes = sweep.nodes(subject).sort_values("load", ascending=False, kind="stable")
    node: Column = ("Node", "node", name)
    partitions = sweep.detail("partitions", subject)
    # Where none are dealt they are the nodes over again, or arcs of a ring.
    is_shown = (partitions.share > 0) & bool(subject.settings["partitions"])
    partitions = partitions[is_shown].sort_values("share", ascending=False, kind="stable")
    return [
        from_rows(
            f"Remedies, best first{which}",
            "remedies.csv",
            sweep.detail("remedies", subject),
            [
                ("Remedy", "remedy", name),
                ("Change", "change", name),
                ("Busiest node's work", "peak_change", change),
                ("Keys moved", "moved_key_share", percent),
                ("Command", "command", verbatim),
            ],
        ),
        from_rows(
            f"Nodes, busiest first{which}",
            "load.csv",
            nodes if nodes.weight.nunique() > 1 else nodes.drop(columns="weight"),
            [
                node,
                ("Zone", "zone", name),
                ("Load", "load", decimal),
                share,
                *AMOUNTS,
                ("Requests/s", "requests_per_s", rounded),
                ("Utilization", "utilization", percent),
                ("Weight", "weight", rounded),
            ],
            of_what,
        ),
        from_rows(
            f"Hottest keys{which}",
            "hotkeys.csv",
            sweep.detail("hotkeys", subject),
            [("Key", "key", key), node, share, *AMOUNTS],
        ),
        from_rows(
            f"Busiest partitions{which}",
            "partitions.csv",
            partitions[:MOST_PARTITIONS],
            [
                ("Partition", "partition", "{:.0f}".format),
                node,
                share,
                *AMOUNTS,
                ("Heaviest key", "top_key", name),
            ],
            f"Share is of {MEASURES[sweep.by][2]}.",
        ),
        from_rows(
            f"Key patterns{which}",
            "patterns.csv",
            sweep.detail("patterns", subject).sort_values("share", ascending=False, kind="stable"),
            [("Pattern", "pattern", key), node, share, *AMOUNTS],
            "A * stands for an id.",
        ),
    ]


def of_sweep(sweep: Sweep) -> list[Table]:
    return [
        comparison(sweep),
        *of_subject(sweep),
        from_cases(
            "Resize",
            "movement.csv",
            sweep.moves,
            [
                ("Change", "change", name),
                ("Keys moved", "moved_key_share", percent),
                ("Optimum", "optimal_share", percent),
                ("Needless", "needless_share", percent),
                ("Requests moved", "moved_request_share", percent),
                ("Data moved", "moved_stored_bytes", size),
                ("Busiest node's work", "peak_change", change),
                ("Peak load after", "peak_load_after", decimal),
                ("Unavailable", "unavailable_share", lambda share: percent(share) if share else ""),
            ],
        ),
        from_cases(
            "Throughput",
            "throughput.csv",
            sweep.timings,
            [
                ("Million lookups a second", "lookups_per_s", lambda rate: rounded(rate / 1e6)),
                ("One at a time, ns", "lookup_ns", rounded),
                ("Build, ms", "build_ms", rounded),
                ("Table", "table_bytes", size),
            ],
        ),
    ]


def of_live(live: pd.DataFrame) -> list[Table]:
    columns: list[Column] = [
        ("Step", "step", whole),
        ("Node", "node", name),
        ("Predicted requests", "predicted_requests", whole),
        ("Measured requests", "measured_requests", whole),
        ("Predicted keys", "predicted_keys", whole),
        ("Measured keys", "measured_keys", whole),
        ("Requests a second", "requests_per_s", whole),
        ("p50, ms", "p50_ms", rounded),
        ("p99, ms", "p99_ms", rounded),
    ]
    return [from_rows("Nodes", "live.csv", live, columns)]
