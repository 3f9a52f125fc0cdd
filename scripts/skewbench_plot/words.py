"""Numbers and users' text, as figures and the report print them."""

import math
import os
import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence


def visible(text: str) -> str:
    """Spells out characters that would be unseen, reorder their neighbours or break an SVG."""
    hidden = {"Cc", "Cf", "Cs", "Cn", "Zl", "Zp"}
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in hidden else c for c in text)


def width_of(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def clip(text: str, width: int = 60) -> str:
    """A key, name or label in about `width` columns, cut in the middle."""
    if len(text) > 2 * width:
        text = text[:width] + text[-width:]
    text = visible(text)
    if width_of(text) <= width:
        return text
    half = (width - 1) * len(text) // width_of(text) // 2
    return f"{text[:half]}…{text[-half:]}"


def quoted_if_unseen(key: str) -> str:
    """Quotes a key that would otherwise be blank, or lose the spaces around it."""
    return key if key and key == key.strip() else f'"{key}"'


def short_names(names: Sequence[str], width: int = 24) -> list[str]:
    """Labels in about `width` columns, which differ wherever the names do."""
    alike = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[clip(name, width)].append(name)
    labels = {name: label for label, twins in alike.items() for name in twins}
    for twins in alike.values():
        if len(twins) == 1 or width < 12:
            continue
        # They show their start and where they differ, with enough around that to keep a word whole.
        margin = width // 8 + 1
        start = max(len(os.path.commonprefix(twins)) - margin, 0)
        end = max(len(os.path.commonprefix([name[start:][::-1] for name in twins])) - margin, 0)
        head = visible(twins[0][: min(start, width // 4)]) + "…" * (start > width // 4)
        cores = [name[start : len(name) - end] for name in twins]
        for name, core in zip(twins, short_names(cores, width - width_of(head) - 1), strict=True):
            labels[name] = head + core + "…" * (end > 0)
    uses, seen = Counter(labels.values()), Counter[str]()
    for name, label in labels.items():
        seen[label] += 1
        labels[name] = f"{label} #{seen[label]}" if uses[label] > 1 else label
    return [labels[name] for name in names]


def wrap(text: str, width: int) -> list[str]:
    """A spec that is too long for a line breaks before a parameter."""
    if not text:
        return []
    words = [word.replace(":", " \0:") if len(word) > width else word for word in text.split(" ")]
    lines = textwrap.wrap(" ".join(words), width * len(text) // width_of(text))
    return [line.replace(" \0", "").replace("\0", "") for line in lines]


def decimal(value: float) -> str:
    return f"{value:,.2f}" if value < 100 else whole(value)


def whole(value: float) -> str:
    return f"{value:,.0f}"


def rounded(value: float) -> str:
    """Three significant digits, or the whole number, with no exponent for ordinary sizes."""
    return f"{value:.3g}" if value < 100 else whole(value)


def compact(value: float) -> str:
    for unit, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if math.isfinite(value) and value >= max(unit, 1e4):
            return f"{value / unit:.4g}{suffix}"
    return f"{value:,.4g}"


def percent(share: float) -> str:
    if share in (0, 1):
        return f"{share:.0%}"
    if share < 1e-6:
        return "<0.0001%"
    return f"{share:.1%}" if share >= 0.001 else f"{share * 100:.2g}%"


def size(count: float) -> str:
    for unit, suffix in ((2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB")):
        if count >= unit:
            return f"{rounded(count / unit)} {suffix}"
    return f"{count:.0f} B"


def change(factor: float) -> str:
    """1.39 is +39%."""
    return "±0%" if abs(factor - 1) < 1e-6 else "+−"[factor < 1] + percent(abs(factor - 1))


def duration(seconds: float) -> str:
    for unit, suffix in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= 2 * unit:
            return f"{rounded(seconds / unit)} {suffix}"
    return f"{rounded(seconds)} s"


def counted(count: float, noun: str) -> str:
    return f"{whole(count)} {noun}{'' if count == 1 else 's'}"
