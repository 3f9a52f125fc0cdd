"""Hot clusters, cured by the script that `skewbench plan` prints."""

import collections
import concurrent.futures
import contextlib
import csv
import io
import itertools
from pathlib import Path

from real_systems.hot_cluster import HOST, HotCluster, Setup, key_in, require, slot_of
from real_systems.processes import wait_until
from real_systems.slot_clusters import SLOTS


def hot_traffic(first_slots: list[int]) -> list[bytes]:
    """A key for each request. The first master has most, and keys that are hard to quote."""
    tags: dict[int, list[bytes]] = collections.defaultdict(list)
    for tag in (b"{%d}" % number for number in range(20_000)):
        tags[sum(slot_of(tag) >= first for first in first_slots) - 1].append(tag)
    ends = [b" \"'\\\n\xff$(id)", b"(empty array)", *(b":%d" % number for number in range(128))]
    chosen = tags[0][:10] + tags[1][:5] + tags[2][:5] + tags[3][:1]
    return [tag + end for end in ends for tag in chosen]


def observe_and_plan(cluster: HotCluster, traffic: list[bytes]) -> list[int]:
    entry = f"{HOST}:{cluster.masters[0]}"
    with concurrent.futures.ThreadPoolExecutor() as pool:
        command = f"skewbench observe --server {entry} --timeout 30 --monitor --for 1 --out seen"
        observed = pool.submit(cluster.output, f"{command} {cluster.options}")
        for key in itertools.takewhile(lambda _: not observed.done(), itertools.cycle(traffic)):
            cluster.write(cluster.client, key)
        observed.result()
    plan = "skewbench plan --trace seen/trace.csv.zst --cluster seen/nodes.txt"
    plan += f" --resize remove={HOST}:{cluster.masters[3]}"
    return cluster.plan(plan)


def check_stops_unharmed(cluster: HotCluster, message: str, **more: str) -> None:
    before = [cluster.layout(port) for port in cluster.masters]
    done = cluster.run(cluster.script, **more)
    require(done.returncode == 1 and message in done.stderr, f"expected {message}: {done}")
    require(before == [cluster.layout(port) for port in cluster.masters], "it moved a slot")


def cure(setup: Setup, skewbench: Path, folder: Path) -> str:
    """Evens out three masters and drains the fourth. Any fault raises SystemFailedError."""
    with contextlib.ExitStack() as running:
        cluster = HotCluster(setup, skewbench, folder, running)
        masters, traffic = cluster.masters, hot_traffic(setup.first_slots)
        for slot in range(setup.first_slots[3], SLOTS):
            cluster.write(cluster.client, key_in(slot))
        moving = set(observe_and_plan(cluster, traffic))

        check_stops_unharmed(cluster, "AUTH failed", SKEWBENCH_PASSWORD="wrong")
        spare = min(set(range(SLOTS)) - moving - set(map(slot_of, traffic)))
        cluster.give(spare, masters[0], masters[1])
        check_stops_unharmed(cluster, f"no longer has slot {spare}")
        cluster.give(spare, masters[1], masters[0])

        how = cluster.run_script([key for key in cluster.values if slot_of(key) in moving])

        before = [cluster.calls(port, "incrby") for port in masters[:3]]
        for key in traffic:
            cluster.write(cluster.client, key)
        served = [cluster.calls(p, "incrby") - n for p, n in zip(masters, before, strict=False)]
        (folder / "tags.txt").write_bytes(b"".join(k[: k.index(b"}") + 1] + b"\n" for k in traffic))
        table = cluster.output(
            "skewbench --trace tags.txt --cluster seen/nodes.txt --resize moves=moves.csv"
        )
        rows = {
            row["node"]: row["requests"]
            for row in csv.DictReader(io.StringIO(table))
            if row["step"] == "1"
        }
        predicted = [int(rows[f"{HOST}:{port}"]) for port in masters[:3]]
        require(served == predicted, f"the masters served {served}, and not {predicted}")
        require(max(served) * 3 <= 1.05 * len(traffic), f"{served} is above the target")
        wait_until(
            "the replicas to have every key",
            lambda: (
                sum(int(cluster.client.ask(port, "DBSIZE")) for port in cluster.ports[4:])
                == len(cluster.values)
            ),
        )
    return f"{len(moving)} slots moved {how}; served {served} as predicted"


def trade(setup: Setup, skewbench: Path, folder: Path) -> str:
    """Two full masters trade through a third, and the fourth trades its only slot."""
    with contextlib.ExitStack() as running:
        cluster = HotCluster(setup, skewbench, folder, running)
        first, second, third, fourth, _ = setup.first_slots
        loads = {first: (40, 10), first + 1: (40, 10), second: (10, 10), second + 1: (10, 10)}
        loads |= {third: (25, 7), fourth: (50, 1)}
        rows = (f"{slot},{load[0]}000,{load[1]}000\n" for slot, load in loads.items())
        (folder / "stats.csv").write_text("slot,requests,stored_bytes\n" + "".join(rows))
        (folder / "nodes.txt").write_text(cluster.client.ask(cluster.ports[0], "CLUSTER", "NODES"))
        small = cluster.masters[3]
        plan = "skewbench plan --cluster nodes.txt --stats stats.csv"
        moves = cluster.plan(f"{plan} --resize weight={HOST}:{small}=0.5")
        require(len(moves) == len(set(moves)) + 1 and fourth in moves, f"it moves {moves}")
        keys = [key_in(slot) + b"%d" % number for number in range(30) for slot in loads]
        for key in keys:
            cluster.write(cluster.client, key)
        how = cluster.run_script(keys)
        served = [
            sum(
                requests
                for slot, (requests, _) in loads.items()
                if cluster.client.ask(port, "CLUSTER", "COUNTKEYSINSLOT", slot) == 30
            )
            for port in cluster.masters
        ]
        require(served == [50, 50, 50, 25], f"the masters have slots for {served}")
        require(
            "role:master" in cluster.client.ask(small, "INFO", "replication"), "it is a replica"
        )
    return f"a slot parked and a master's only one traded {how}"
