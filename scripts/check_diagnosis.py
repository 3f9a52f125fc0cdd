#!/usr/bin/env python3
"""Plants a known cause of skew in seeded inputs, and counts what the diagnosis calls it.

A case is right if `cause` is the planted one and the report names the planted key, tag or slot.
Prints the table of confusions, and exits 1 unless each kind is right in 95% of its cases.
"""

import binascii
import random
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from checking import count, exit_with, parser_for, rows_in, run

SLOTS = 16384
EVEN_STRATEGIES = ["jump", "jumpback", "rendezvous", "maglev", "slots"]
GOOD_STRATEGIES = [*EVEN_STRATEGIES, "ring", "ketama"]


@dataclass(frozen=True)
class Planted:
    options: str  # FILE stands for the file that holds `lines`.
    lines: Iterable[str] = ()
    names: tuple[str, ...] = ()  # The report must have one of these.


def cluster(rng: random.Random, strategies: list[str]) -> tuple[int, str]:
    nodes = rng.randint(4, 32)
    return nodes, f"--nodes {nodes} --strategy {rng.choice(strategies)}"


def background(rng: random.Random, keys: int = 10_000) -> dict[str, int]:
    """Keys of like popularity, by their requests."""
    prefix = f"{rng.choice(['user', 'item', 'session'])}:{rng.randrange(1000)}"
    return {f"{prefix}:{rng.getrandbits(40)}": rng.randint(50, 150) for _ in range(keys)}


def counts_table(counts: dict[str, int]) -> list[str]:
    return ["key,count", *(f"{key},{number}" for key, number in counts.items())]


def extra_requests(rng: random.Random, counts: dict[str, int], nodes: int) -> int:
    """From half of one node's share to three times it."""
    return round(sum(counts.values()) / nodes * rng.uniform(0.5, 3))


def hot_key(rng: random.Random) -> Planted:
    nodes, options = cluster(rng, GOOD_STRATEGIES)
    counts, key = background(rng), f"star:{rng.randrange(10**6)}"
    counts[key] = extra_requests(rng, counts, nodes)
    return Planted(f"--trace FILE {options}", counts_table(counts), (key,))


def hot_tag(rng: random.Random) -> Planted:
    nodes, options = cluster(rng, ["slots", "slots", "'twemproxy:hash=md5:tag={}'"])
    counts, tag = background(rng), f"{{tenant{rng.randrange(10**6)}}}"
    for number in range(extra_requests(rng, counts, nodes) // 100):
        counts[f"{tag}:order:{number}"] = rng.randint(50, 150)
    return Planted(f"--trace FILE {options}", counts_table(counts), (f"tag {tag}",))


def warm_slots(rng: random.Random) -> Planted:
    """A few slots of the first master, none of which would matter alone."""
    nodes = rng.randint(4, 32)
    counts = background(rng)
    slots = rng.sample(range(SLOTS // nodes - 1), rng.randint(4, 20))
    extra = extra_requests(rng, counts, nodes)
    names = tuple(f"slot {slot} " for slot in slots)
    if rng.random() < 0.5:
        loads = [
            rng.randint(30, 90) + (slot in slots) * extra // len(slots) for slot in range(SLOTS)
        ]
        lines = ["slot,requests", *(f"{slot},{load}" for slot, load in enumerate(loads))]
        return Planted(f"--stats FILE --nodes {nodes}", lines, names)
    wanted, keys = set(slots), list[str]()
    number = rng.getrandbits(40)
    while len(keys) < 20 * len(slots):
        number += 1
        if binascii.crc_hqx(b"cart:%d" % number, 0) % SLOTS in wanted:
            keys.append(f"cart:{number}")
    counts |= dict.fromkeys(keys, extra // len(keys))
    return Planted(f"--trace FILE --strategy slots --nodes {nodes}", counts_table(counts), names)


def big_value(rng: random.Random) -> Planted:
    nodes, options = cluster(rng, GOOD_STRATEGIES)
    sizes, key = background(rng), f"blob:{rng.randrange(10**6)}"
    sizes[key] = extra_requests(rng, sizes, nodes)
    lines = ["key,size_in_bytes", *(f"{key},{size}" for key, size in sizes.items())]
    return Planted(f"--trace FILE --trace-format stored --by stored {options}", lines, (key,))


def bad_layout(rng: random.Random) -> Planted:
    strategy = f"ring:vnodes={rng.randint(1, 8)}:layout={rng.randrange(1000)}"
    options = f"--trace FILE --nodes {rng.randint(8, 32)} --strategy {strategy}"
    return Planted(options, counts_table(background(rng)))


def bad_hash(rng: random.Random) -> Planted:
    """A ring under 15 bits of a checksum, or a remainder of Java's hash."""
    seed = f"--workload uniform --keys {rng.randint(20_000, 50_000)} --seed {rng.randint(1, 10**6)}"
    if rng.random() < 0.5:
        return Planted(f"{seed} --nodes {rng.randint(4, 32)} --strategy twemproxy:hash=crc32")
    # Java's hash is the last character, modulo 31: only ten of the nodes get any key.
    return Planted(f"{seed} --nodes 31 --strategy modulo --hash java --key-template 'a%d'")


def uniform_requests(rng: random.Random, requests: int, keys: int) -> list[str]:
    return [f"user:{rng.randrange(keys)}" for _ in range(requests)]


def burst(rng: random.Random) -> Planted:
    _, options = cluster(rng, GOOD_STRATEGIES)
    lines = uniform_requests(rng, rng.choice([60_000, 120_000, 240_000]), 50_000)
    length, share = round(len(lines) * rng.uniform(0.03, 0.08)), rng.uniform(0.4, 0.9)
    start, key = rng.randrange(len(lines) - length), f"flash:{rng.randrange(10**6)}"
    for position in range(start, start + length):
        if rng.random() < share:
            lines[position] = key
    return Planted(f"--trace FILE {options}", lines, (key,))


def short_capture(rng: random.Random) -> Planted:
    nodes = rng.randint(16, 64)
    lines = uniform_requests(rng, nodes * rng.randint(20, 150), 10**6)
    return Planted(f"--trace FILE --nodes {nodes} --strategy {rng.choice(EVEN_STRATEGIES)}", lines)


def even(rng: random.Random) -> Planted:
    nodes = rng.randint(3, 12)
    lines = uniform_requests(rng, rng.choice([100_000, 200_000]), 200_000)
    return Planted(f"--trace FILE --nodes {nodes} --strategy {rng.choice(EVEN_STRATEGIES)}", lines)


KINDS: dict[Callable[[random.Random], Planted], str] = {
    hot_key: "hot-keys",
    hot_tag: "hot-partition",
    warm_slots: "hot-partition",
    big_value: "hot-keys",
    bad_layout: "layout",
    bad_hash: "hash",
    burst: "bursts",
    short_capture: "few-requests",
    even: "none",
}


def diagnose(program: Path, planted: Planted) -> tuple[str, bool]:
    """The cause, and whether its sentence names what was planted."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "FILE").write_text("".join(f"{line}\n" for line in planted.lines))

        def output(more: str) -> str:
            words = shlex.split(f"{planted.options} --no-timing {more}")
            return run(program, words, folder)[0]

        cause = rows_in(output("--table summary"))[0]["cause"]
        if not planted.names:
            return cause, True
        verdict = output("--format text").split("\nPeak load ")[1].split("\n\n")[0]
        return cause, any(name in " ".join(verdict.split()) for name in planted.names)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--cases", type=count, default=100, help="of each kind (default 100)")
    parser.add_argument("--seed", type=int, default=1, help="of the first case (default 1)")
    options = parser.parse_args()

    causes = [*dict.fromkeys(KINDS.values()), "few-keys"]
    print(f"| planted | right | {' | '.join(causes)} |\n|---{'|---:' * (len(causes) + 1)}|")
    passes = True
    for kind, expected in KINDS.items():
        found, right = Counter[str](), 0
        for seed in range(options.seed, options.seed + options.cases):
            planted = kind(random.Random(f"{kind.__name__} {seed}"))
            cause, is_named = diagnose(options.skewbench, planted)
            found[cause] += 1
            right += cause == expected and is_named
            if cause != expected or not is_named:
                wrong = cause if is_named else f"{cause}, unnamed"
                print(f"{kind.__name__} {seed}: {planted.options}: {wrong}", file=sys.stderr)
        counts = " | ".join(str(found[cause] or "") for cause in causes)
        print(f"| {kind.__name__.replace('_', ' ')} | {right} | {counts} |", flush=True)
        passes &= right >= 0.95 * options.cases
    return 0 if passes else 1


if __name__ == "__main__":
    exit_with(main)
