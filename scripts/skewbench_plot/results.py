"""Reads a results folder: run.json and the CSV tables."""

import bisect
import io
import json
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

FORMAT_VERSION = 1
FIELDS = {"command": list, "notes": list, "parts": int, "table_bytes": dict}

# The columns that are read, by table.
COLUMNS = {
    "summary": "scenario workload total_keys total_requests writes strategy hash nodes mitigation "
    "seed peak_load hottest_node key_peak floor_load ideal_low ideal_high cause key_sample "
    "moved_key_share optimal_share state rho clients amplification stale_reads extra_copies "
    "moved_keys p50 p99 p999 slo_load",
    "load": "scenario step node weight requests share load keys",
    "hotkeys": "scenario rank key requests share node",
    "movement": "scenario step change nodes_before nodes_after moved_keys moved_key_share "
    "moved_request_share optimal_share needless_share peak_load_after",
    "flows": "scenario step from to keys",
    "throughput": "scenario lookups_per_s lookup_ns hash_ns build_ms table_bytes",
    "timeline": "scenario peak_load hottest_node first_request requests",
    "live": "step node predicted_requests measured_requests predicted_keys measured_keys "
    "requests_per_s p50_ms p99_ms",
    "heat": "scenario window first_request time partition node requests share",
    "partitions": "scenario partition node requests share bytes cpu_us keys stored_bytes top_key",
    "misses": "scenario requests misses steady_misses extra_misses",
    "patterns": "scenario pattern node requests share keys",
    "remedies": "scenario remedy peak_change moved_key_share command",
}
# Those that only some folders have. Where one is missing, its cells count as empty.
OPTIONAL_COLUMNS = {
    "summary": "key_encoding partitions assign copies reads layout by byte_peak cpu_peak "
    "stored_peak tier_load window_peak_load command peak_load_now target fanout node_cache "
    "resize_at slo sizes",
    "load": "bytes zone stored_bytes cpu_us requests_per_s utilization",
    "hotkeys": "bytes stored_bytes",
    "movement": "moved_byte_share peak_change unavailable_share moved_stored_bytes",
    "timeline": "time migration_ops",
    "patterns": "bytes stored_bytes",
    "remedies": "change",
}
# Never taken for a number or a missing value, so that `007` and `NA` stay as they are.
TEXT_COLUMNS = {
    *("workload", "strategy", "hash", "mitigation", "seed", "cause", "state", "change"),
    *("key", "node", "hottest_node", "from", "to", "key_encoding", "assign", "reads", "layout"),
    *("by", "zone", "top_key", "pattern", "remedy", "command", "sizes"),
}


class PlotError(Exception):
    """Ends the program with one line. The status is 2 for a wrong call and 1 for bad results."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def read_record(folder: Path) -> dict[str, Any]:
    path = folder / "run.json"
    if not path.is_file():
        found = "has no run.json" if folder.is_dir() else "is not a folder"
        raise PlotError(f"{folder} {found}; give a folder that `skewbench --out DIR` wrote", 2)
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise PlotError(
                f"{path}: format_version is {record['format_version']}, and this program reads up "
                f"to {FORMAT_VERSION}; use the skewbench-plot of the skewbench that wrote it"
            )
        if not all(isinstance(record.get(name, kind()), kind) for name, kind in FIELDS.items()):
            raise TypeError
    except (ValueError, KeyError, TypeError) as error:
        raise PlotError(f"{path}: this is not a record of a run; run skewbench again") from error
    return record


def rows_of_scenarios(file: BinaryIO, size: int, scenarios: Collection[int]) -> bytes:
    """The header and those rows. A table may run to gigabytes, but is in order of scenario with a
    line for each row, so they are found by bisection."""
    header = file.readline()

    def row_from(offset: int) -> int:
        file.seek(offset - 1)
        return offset - 1 + len(file.readline())

    def scenario_from(offset: int) -> int:
        is_past_end = row_from(offset) == size
        return sys.maxsize if is_past_end else int(file.readline().split(b",")[0].strip(b'"'))

    parts = [header]
    for scenario in sorted(set(scenarios)):
        start, end = (
            row_from(bisect.bisect_left(range(size), number, len(header), key=scenario_from))
            for number in (scenario, scenario + 1)
        )
        file.seek(start)
        parts.append(file.read(max(end - start, 0)))
    return b"".join(parts)


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = read_record(folder)
        self.command = [str(word) for word in self.record.get("command", [])]
        self.is_live = "live" in self.record.get("table_bytes", {})
        self.is_advice = self.command[1:2] == ["advise"]
        self.gaps = self._find_gaps()

    def _find_gaps(self) -> list[str]:
        """The ways in which the folder is not one whole run."""
        gaps = []
        if self.record.get("parts", 1) > 1:
            gaps.append(
                f"This is part {self.record.get('part')} of {self.record['parts']} of a sweep; "
                "`skewbench merge` joins the parts."
            )
        for name, size in self.record.get("table_bytes", {}).items():
            path = self.folder / f"{name}.csv"
            if not path.is_file() or path.stat().st_size != size:
                gaps.append(f"{path.name} has been changed or removed since the run.")
        return gaps

    def table(self, name: str, scenarios: Collection[int] | None = None) -> pd.DataFrame:
        """A table's rows, perhaps only those of some scenarios; none if its file is missing."""
        path = self.folder / f"{name}.csv"
        needed = COLUMNS[name].split()
        columns = needed + OPTIONAL_COLUMNS.get(name, "").split()
        types = {column: str if column in TEXT_COLUMNS else float for column in columns}
        try:
            with path.open("rb") as file:
                size = path.stat().st_size
                file.seek(max(size - 1, 0))
                if file.read() != b"\n":
                    raise ValueError("its last row is cut short")
                file.seek(0)
                wanted = (
                    file
                    if scenarios is None
                    else io.BytesIO(rows_of_scenarios(file, size, scenarios))
                )
                rows = pd.read_csv(
                    wanted,
                    usecols=types.__contains__,
                    dtype=types,
                    keep_default_na=False,
                    na_values={column: [""] for column in columns if column not in TEXT_COLUMNS},
                )
            if missing := [column for column in needed if column not in rows]:
                raise ValueError(f"it has no column {missing[0]}")
            if scenarios is not None and not rows.scenario.isin(scenarios).all():
                raise ValueError("its rows are not in order of scenario")
        except FileNotFoundError:
            return pd.DataFrame(columns=columns).astype(types)
        except ValueError as error:
            raise PlotError(f"{path} is damaged ({error}); run skewbench again") from error
        absent = [column for column in columns if column not in rows]
        return rows.assign(**{c: "" if c in TEXT_COLUMNS else float("nan") for c in absent})
