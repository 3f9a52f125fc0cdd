"""Which partitions or nodes are busy when."""

from collections.abc import Iterator

import numpy as np
from matplotlib import ticker
from matplotlib.colors import PowerNorm

from ..chart import SHADES, Chart, footer_of
from ..sweep import Sweep
from ..words import short_names, whole
from .timeline import draw_request_axis, stretch_note

MOST_ROWS = 32


def charts(sweep: Sweep) -> Iterator[Chart]:
    case = sweep.subject
    cells = sweep.detail("heat", case)
    windows = cells.drop_duplicates("window")
    if len(windows) < 2:
        return
    sizes = (windows.requests / windows.share).round().to_numpy()
    edges = np.append(windows.first_request.to_numpy() - 1, sizes.sum())

    noun = "partition" if case.settings["partitions"] else "arc" if case["copies"] > 1 else "node"
    if noun == "arc" and (cells.groupby("node").partition.nunique() == 1).all():
        noun = "node"
    # After a timed step, a node may have another number and a partition another node.
    cells = cells.assign(node=[node or "no live copy" for node in cells.node])
    cells["row"] = cells.groupby("node" if noun == "node" else ["partition", "node"]).ngroup()

    # The highest in any one window, so that a short burst gets a row. The colours stop at the most
    # that a whole window has, since a short last one is uneven by chance.
    by_row = cells.groupby("row")
    chosen = by_row.requests.max().nlargest(MOST_ROWS).index
    chosen = by_row.requests.sum()[chosen].sort_values(ascending=False, kind="stable").index
    shares = cells.pivot(index="row", columns="window", values="share").loc[chosen]
    most = cells.requests.max() / sizes.max()

    names = short_names(list(by_row.node.first()[chosen]), 18)
    if noun != "node":
        numbers = by_row.partition.first()[chosen]
        names = [f"{number:.0f} on {node}" for number, node in zip(numbers, names, strict=True)]

    notes = [
        f"The {MOST_ROWS} {noun}s that reach the most in any window." * (len(by_row) > MOST_ROWS),
        f"Blank: no requests, or not among the window's {MOST_ROWS} busiest."
        * bool(shares.isna().any(axis=None)),
        "Requests count on their first copy, before any mitigation."
        * (case.is_mitigated or case["copies"] > 1),
    ]
    which = sweep.name_of(case)
    chart = Chart(
        "heat",
        f"Requests by {noun} over time" + f" ({which})" * bool(which),
        f"Each {noun}'s share of each window of {whole(sizes.max())} requests."
        + " An arc is a stretch of the ring." * (noun == "arc")
        + stretch_note(case, edges[-1]),
        footer_of([case], *notes),
    )
    chart.height = max(0.155 * len(chosen), 1.2) + (1.3 if chart.is_narrow else 0.7)
    if chart.is_narrow:
        axes, key = chart.figure.subplots(2, height_ratios=(chart.height, 0.15))
    else:
        axes, key = chart.panels(1, 2, (chart.width, 0.15))
    mesh = axes.pcolormesh(
        edges,
        np.arange(len(chosen) + 1) - 0.5,
        shares.to_numpy(),
        cmap=SHADES,
        norm=PowerNorm(0.5 if most > 8 * shares.stack().median() else 1, 0, most),
        rasterized=True,
    )
    axes.set_yticks(range(len(chosen)), names, fontsize=8)
    axes.tick_params(axis="y", length=0)
    axes.invert_yaxis()
    draw_request_axis(chart, axes, windows)
    scale = chart.figure.colorbar(
        mesh,
        cax=key,
        orientation="horizontal" if chart.is_narrow else "vertical",
        label="share of the window",
        ticks=ticker.MaxNLocator(4, steps=[1, 2, 5, 10]),
        format=ticker.FuncFormatter(lambda share, _: f"{share * 100:.3g}%"),
    )
    scale.outline.set_visible(False)
    yield chart
