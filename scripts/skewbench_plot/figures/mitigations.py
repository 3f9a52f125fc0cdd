"""Mitigations: a ranking with the costs beside it, and peak load against each cost."""

import math
import string
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..cases import Case, label, varied
from ..chart import (
    BLUE,
    EVEN_LINE,
    GREY,
    INK,
    ORANGE,
    Chart,
    footer_of,
    number_axis,
    stroke,
)
from ..rows import Rows, ranking
from ..sweep import Sweep, by_peak, ranked
from ..tables import COSTS
from ..words import compact, decimal, short_names, whole, width_of

MOST_OPS = 3  # A longer bar is drawn broken.
MOST_NAMED = 26
KINDS: dict[str, dict[str, Any]] = {
    "fresh reads": {"marker": "o", "color": BLUE},
    "stale reads †": {"marker": "^", "color": ORANGE, "markersize": 7},
    "best case *": {"marker": "s", "color": GREY, "markerfacecolor": "white"},
    "no mitigation": {"marker": "D", "color": INK},
}


def brief(count: float) -> str:
    return compact(float(f"{count:.3g}")) if count >= 1e4 else whole(count)


def kind_of(case: Case) -> str:
    if not case.is_mitigated:
        return "no mitigation"
    return "best case *" if case.is_free else "stale reads †" if case.is_stale else "fresh reads"


def ranked_with_costs(sweep: Sweep) -> Chart:
    shown = ranking(sweep)
    goals = [
        f"{name} {decimal(sweep.subject[column])}."
        for name, column in (("Peak load is now", "peak_load_now"), ("The target is", "target"))
        if sweep.subject[column] > 0
    ]
    chart = Chart(
        "mitigations" if sweep.has_mitigations else "peak",
        f"What each {'choice' if sweep.results.is_advice else 'mitigation'} does to peak load, "
        "and what it costs",
        " ".join([*goals, sweep.peak_load_means])
        + " Ops count copies and fills. Less is better in every column."
        + " Tier load is that of a shared cache or proxy; the higher load sets the rank."
        * sweep.has_tiers
        + f" Medians of {sweep.repeats}, with a line where they vary much." * bool(sweep.repeats),
        footer_of(shown.cases, shown.note),
    )
    costs = [cost for cost in COSTS if any(case[cost[1]] > 0 for case in shown.cases)]
    if sweep.subject.example("cause") == "bursts" and sweep.subject["window_peak_load"] > 0:
        costs.insert(0, ("Worst window", "window_peak_load", decimal))
    shown = shown._replace(axes=shown.axes or ["mitigation"])
    titles = ["\n".join(heading.lower().rsplit(" ", 1)) for heading, _, _ in costs]
    rows = Rows(chart, shown, ["peak\nload", *titles], first_width=2.2)
    most = 1.4 * sweep.subject.spread("peak_load").high
    rows.bars(rows.panels[0], "peak_load", decimal, most)
    if not rows.has_names_above:
        rows.panels[0].axvline(1, **EVEN_LINE, zorder=1.5, alpha=0.5)
    for panel, (_, column, text_of) in zip(rows.panels[1:], costs, strict=True):
        text_of = brief if chart.is_narrow and text_of is whole else text_of
        rows.bars(panel, column, text_of, MOST_OPS if column == "amplification" else math.inf)
    return chart


def frontier(cases: Sequence[Case], cost: str) -> list[Case]:
    """The ranked cases that no other beats on both this cost and peak load, cheapest first."""
    best: list[Case] = []
    for case in sorted(ranked(cases), key=lambda case: case[cost]):
        if not best or case["limiting_load"] < best[-1]["limiting_load"]:
            best.append(case)
    return best


def tag_points(axes: Axes, points: list[tuple[float, float]], tags: Sequence[str]) -> None:
    """Puts each tag at the nearest spot that is clear of every point and of earlier tags."""
    centres = axes.transData.transform(points) * 72 / axes.figure.dpi
    taken = centres
    angles = np.radians([0, 180, 90, 270, 45, 315, 135, 225])
    spots = np.array([(r * math.cos(a), r * math.sin(a)) for r in (11, 20, 30) for a in angles])
    for point, centre, tag in zip(points, centres, tags, strict=False):
        room = np.linalg.norm((centre + spots)[:, None] - taken, axis=2).min(axis=1)
        spot = spots[np.minimum(room, 10.5).argmax()]
        taken = np.vstack([taken, centre + spot])
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 3}
        axes.annotate(
            tag,
            point,
            xytext=tuple(spot),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=8,
            bbox={"color": "white", "pad": 0.5},
            zorder=1.8,
            arrowprops=leader if np.linalg.norm(spot) > 12 else None,
        )


def draw_cost(panel: Axes, cases: list[Case], cost: str) -> None:
    for kind, style in KINDS.items():
        some = [case for case in cases if kind_of(case) == kind]
        panel.plot(
            [c[cost] for c in some], [c["limiting_load"] for c in some], ls="", gid=kind, **style
        )
    best = frontier(cases, cost)
    xs, ys = [case[cost] for case in best], [case["limiting_load"] for case in best]
    panel.step(xs, ys, where="post", color=BLUE, alpha=0.3, zorder=1, gid="frontier")
    panel.axhline(1, **EVEN_LINE, alpha=0.5, zorder=1)
    panel.grid()
    panel.margins(0.1, 0.08)
    for axis, column in ((panel.xaxis, cost), (panel.yaxis, "limiting_load")):
        low, high = min(c[column] for c in cases), max(c[column] for c in cases)
        is_log = low > 0 and high / low > 6
        panel.set(**{f"{axis.axis_name}scale": "log" if is_log else "linear"})
        number_axis(axis, is_log, bins=7 if is_log else 5)
    if cost == "extra_copies":
        decades = math.ceil(math.log10(max(max(case[cost] for case in cases), 10)))
        ticks = [0, *(10**n for n in range(1, decades + 1, 1 + decades // 6))]
        panel.set_xscale("symlog", linthresh=10, linscale=0.9)
        panel.set_xticks(ticks, [compact(tick) for tick in ticks], fontsize=8.5)
        panel.set_xticks([], minor=True)
        panel.set_xlim(-5, 1.5 * 10**decades)


def against_cost(sweep: Sweep) -> Chart:
    cases = by_peak(sweep.rivals)
    axes = varied(cases)
    paid = ranked(cases)
    named = cases[:MOST_NAMED]
    # Best cases get letters, because they have no rank.
    tags = [*map(str, range(1, len(paid) + 1)), *string.ascii_lowercase][: len(named)]
    cut = f"The best {MOST_NAMED} of {len(cases):,} are named." * (len(cases) > MOST_NAMED)
    chart = Chart(
        "cost",
        "Peak load against cost",
        "Lower and further left is better. Steps join the choices that none beats on both counts.",
        footer_of(cases, cut),
    )

    kinds = {kind_of(case) for case in cases}
    chart.legend = [stroke(kind, ls="", **style) for kind, style in KINDS.items() if kind in kinds]
    names = short_names([label(case, axes) for case in named], min(70, chart.letters(0.98)))
    columns = max(chart.letters(1.15) // (max(map(width_of, names)) + 8), 1)
    rows = math.ceil(len(names) / columns)
    heights = (*((3.2, 3.2) if chart.is_narrow else (0.48 * chart.width,)), 0.17 * rows)
    chart.height = sum(heights) + 0.3 * len(heights)
    grid = chart.figure.add_gridspec(
        len(heights), 1 if chart.is_narrow else 2, height_ratios=heights
    )
    *panels, key = map(chart.figure.add_subplot, (grid[0], grid[1], grid[-1, :]))
    key.set(xlim=(0, columns), ylim=(rows - 0.5, -0.5))
    key.set_axis_off()
    for index, (tag, name) in enumerate(zip(tags, names, strict=True)):
        place = divmod(index, rows)
        bold = {"ha": "right", "va": "center", "size": 8.5, "weight": "bold"}
        key.annotate(tag, place, (-5, 0), textcoords="offset points", **bold)
        key.text(*place, name, va="center", size=8.5, in_layout=False)

    costs = {"amplification": "node operations a request", "extra_copies": "extra copies held"}
    for panel, (cost, title) in zip(panels, costs.items(), strict=True):
        draw_cost(panel, cases, cost)
        panel.set_xlabel(title)
    for panel in panels[: 2 if chart.is_narrow else 1]:
        panel.set_ylabel("peak load" + ", or tier load if higher" * sweep.has_tiers)
    panels[1].tick_params(labelleft=chart.is_narrow)
    chart.lay_out()
    for panel, cost in zip(panels, costs, strict=True):
        tag_points(panel, [(case[cost], case["limiting_load"]) for case in cases], tags)
    return chart


def charts(sweep: Sweep) -> Iterator[Chart]:
    if sweep.has_mitigations or sweep.results.is_advice:
        yield ranked_with_costs(sweep)
    if sweep.has_mitigations and len(sweep.rivals) > 1:
        yield against_cost(sweep)
