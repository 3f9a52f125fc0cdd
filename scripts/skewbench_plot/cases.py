"""A case is a set of scenarios that differ only in seed and layout. This pools and names them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from .words import counted, percent

# What a user is given, and what a user can choose. Only choices under equal conditions are ranked.
TRAFFIC = ("workload", "total_keys", "total_requests", "writes")
SETTINGS = ("clients", "rho", "fanout", "node_cache", "resize_at", "sizes")
CONDITIONS = (*TRAFFIC, "nodes", *SETTINGS)
# These may only follow from a strategy or a mitigation, and then tell the reader nothing.
FOLLOWERS = ("hash", "key_encoding", "partitions", "assign", "copies", "reads")
CHOICES = ("strategy", *FOLLOWERS, "mitigation")
AXES = (*TRAFFIC, "strategy", "hash", "nodes", *FOLLOWERS[1:], "mitigation", *SETTINGS)
COUNTED = {
    "total_keys": "key",
    "total_requests": "request",
    "nodes": "node",
    "clients": "client",
    "partitions": "partition",
    "node_cache": "cached key",
}
PHRASES = {
    "rho": "offered load {}",
    "fanout": "{} keys at once",
    "resize_at": "the step at {} of the run",
    "sizes": "sizes {}",
    "key_encoding": "keys as {}",
    "assign": "assigned by {}",
    "copies": "{} copies",
    "reads": "reads from {}",
}

STALE_MARK, FREE_MARK = "†", "*"
MARK_NOTES = {
    STALE_MARK: "† Serves stale reads.",
    FREE_MARK: "* A best case: copying is taken as free, so it is not ranked with the others.",
}


class Spread(NamedTuple):
    median: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Case:
    settings: dict[str, str]  # Short values, by axis; empty where an axis does not apply.
    runs: int
    _columns: dict[str, dict[str, Any]]  # By statistic and column, with an entry for each case.
    _index: int

    def __getitem__(self, column: str) -> float:
        """The median over seeds; NaN where the column does not apply."""
        return float(self._columns["median"][column][self._index])

    def spread(self, column: str) -> Spread:
        return Spread(*(float(self._columns[kind][column][self._index]) for kind in Spread._fields))

    def example(self, column: str) -> Any:
        """The value in the middle scenario, which stands for the case where one must be shown."""
        return self._columns["example"][column][self._index]

    @property
    def scenario(self) -> int:
        return int(self.example("scenario"))

    @property
    def is_mitigated(self) -> bool:
        return self.settings["mitigation"] != "none"

    @property
    def is_free(self) -> bool:
        return "state" in self._columns["example"] and self.example("state") == "free"

    @property
    def is_stale(self) -> bool:
        return "stale_reads" in self._columns["high"] and self.spread("stale_reads").high > 0


def pool(rows: pd.DataFrame, settings: pd.DataFrame, middle_by: str) -> list[Case]:
    """A case for each distinct row of `settings`, which lines up with `rows`, in order."""
    if rows.empty:
        return []
    number = settings.groupby(list(settings.columns), sort=False).ngroup()
    numbers = rows.select_dtypes("number").groupby(number)
    ranked = rows[middle_by].groupby(number)
    is_middle = ranked.rank(method="first", na_option="bottom") == (
        (ranked.transform("size") + 1) // 2
    )
    middles = number[is_middle].sort_values().index
    frames = {
        "median": numbers.median(),
        "low": numbers.min(),
        "high": numbers.max(),
        "example": rows.loc[middles],
    }
    columns = {kind: {c: frame[c].to_numpy() for c in frame} for kind, frame in frames.items()}
    named = zip(settings.loc[middles].to_dict("records"), numbers.size(), strict=True)
    return [Case(values, runs, columns, index) for index, (values, runs) in enumerate(named)]


def values_of(cases: Iterable[Case], axis: str) -> set[str]:
    return {case.settings[axis] for case in cases} - {""}


def grouped(cases: Iterable[Case], axes: Sequence[str]) -> list[list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[tuple(case.settings[axis] for axis in axes)].append(case)
    return list(groups.values())


def varied(cases: Sequence[Case]) -> list[str]:
    """The axes that tell these cases apart."""
    axes = [axis for axis in cases[0].settings if len({case.settings[axis] for case in cases}) > 1]
    kept = [axis for axis in axes if axis not in FOLLOWERS and len(values_of(cases, axis)) > 1]
    for axis in axes:
        if len(grouped(cases, [*kept, axis])) > len(grouped(cases, kept)):
            kept.append(axis)
    return [axis for axis in axes if axis in kept]


def phrase(axis: str, value: str) -> str:
    if axis in COUNTED:
        return counted(float(value), COUNTED[axis]) + " a node" * (axis == "node_cache")
    if axis == "writes":
        return f"{percent(float(value))} writes".replace(".0%", "%")
    special = {("mitigation", "none"): "no mitigation", ("copies", "1"): "1 copy"}
    return special.get((axis, value)) or PHRASES.get(axis, "{}").format(value)


def marks(cases: Sequence[Case]) -> str:
    return STALE_MARK * any(c.is_stale for c in cases) + FREE_MARK * any(c.is_free for c in cases)


def label(cases: Case | Sequence[Case], axes: Sequence[str]) -> str:
    """Names a case, or a group that agrees on `axes`."""
    group = [cases] if isinstance(cases, Case) else cases
    settings = group[0].settings
    text = ", ".join(phrase(axis, settings[axis]) for axis in axes if settings[axis])
    return f"{text} {marks(group)}".rstrip() if "mitigation" in axes else text


def shared_settings(cases: Sequence[Case]) -> str:
    """What the labels leave out, because all the cases have it."""
    unremarkable = {
        ("writes", "0"),
        ("mitigation", "none"),
        ("copies", "1"),
        ("key_encoding", "text"),
    }
    phrases = []
    for axis in AXES:
        values = {case.settings.get(axis, "") for case in cases}
        if len(values) == 1 and "" not in values and (axis, *values) not in unremarkable:
            phrases.append("hash " * (axis == "hash") + phrase(axis, *values))
    return " · ".join(phrases)


def mark_notes(cases: Sequence[Case]) -> list[str]:
    return [MARK_NOTES[mark] for mark in marks(cases)]
