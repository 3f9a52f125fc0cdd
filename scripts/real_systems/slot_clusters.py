"""Redis and Valkey clusters, made and rebalanced by their own command-line tool."""

import binascii
import contextlib
import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from real_systems.backends import ask_each, resp_get
from real_systems.processes import free_ports, output_of, program, server, wait_until
from real_systems.trial import Recording, Trial, cluster_csv

SLOTS = 16384


@functools.cache
def key_for_every_slot() -> list[bytes]:
    """Random keys would hardly notice a range that is off by one."""
    by_slot: dict[int, bytes] = {}
    numbers = itertools.count()
    while len(by_slot) < SLOTS:
        key = b"slot:%d" % next(numbers)
        by_slot[binascii.crc_hqx(key, 0) % SLOTS] = key
    return list(by_slot.values())


def slot_server(
    product: str, settings: Mapping[str, object], socket: Path
) -> contextlib.AbstractContextManager[None]:
    settings = {"cluster-enabled": "yes", "save": "", "unixsocket": socket, **settings}
    words = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
    return server([program(f"{product}-server"), *words], socket)


@dataclass(frozen=True)
class Master:
    cli: str
    address: str
    socket: Path

    def cluster(self, *words: str) -> str:
        return output_of([self.cli, "-s", str(self.socket), "cluster", *words])

    def view(self) -> list[list[str]]:
        """The fields of each line of CLUSTER NODES, this node's first."""
        lines = [line.split() for line in self.cluster("nodes").strip().splitlines()]
        return sorted(lines, key=lambda fields: "myself" not in fields[2])

    def owners(self, keys: list[bytes]) -> dict[bytes, str]:
        """Where it redirects each key, unless it serves the key itself."""
        answers = ask_each(self.socket, keys, resp_get)
        return {
            key: self.address if answer == "-1" else answer.split()[-1]
            for key, answer in answers.items()
        }


@contextlib.contextmanager
def master(product: str, trial: Trial, number: int) -> Iterator[Master]:
    host = f"127.0.0.{trial.chance.randint(1, 3)}"  # `create` deals the hosts out in turn.
    port, bus_port = free_ports(host, 2)
    socket = trial.folder / f"master{number}.sock"
    settings = {
        "bind": host,
        "port": port,
        "cluster-port": bus_port,
        "cluster-announce-ip": host,
        "cluster-config-file": f"nodes{number}.conf",
        "cluster-allow-replica-migration": "no",
    }
    with slot_server(product, settings, socket):
        yield Master(program(f"{product}-cli"), f"{host}:{port}", socket)


def wait_for_one_view(masters: list[Master]) -> None:
    def agree() -> bool:
        views = [{(f[0], *f[8:]) for f in each.view() if "master" in f[2]} for each in masters]
        return all(view == views[0] and len(view) == len(masters) for view in views) and all(
            "cluster_state:ok" in each.cluster("info") for each in masters
        )

    wait_until("the masters to agree", agree)


def create_and_rebalance(product: str, trial: Trial) -> Iterator[Recording]:
    cli = program(f"{product}-cli")
    major_version = int(output_of([cli, "--version"]).split()[1].split(".")[0])
    strategy = "slots:cli=valkey9" if product == "valkey" and major_version >= 9 else "slots"
    keys = trial.draw_keys() + key_for_every_slot()
    founders = trial.chance.randint(3, 7)
    with contextlib.ExitStack() as running:
        count = founders + trial.chance.randint(1, 2)
        masters = [running.enter_context(master(product, trial, i)) for i in range(count)]
        entry = masters[0]
        addresses = [each.address for each in masters[:founders]]
        output_of([cli, "--cluster", "create", *addresses, "--cluster-yes"])
        wait_for_one_view(masters[:founders])
        created = Recording(strategy, cluster_csv(dict.fromkeys(addresses, 1)), entry.owners(keys))

        for joined in range(founders, count):
            output_of([cli, "--cluster", "add-node", masters[joined].address, entry.address])
            wait_for_one_view(masters[: joined + 1])
        dump, view = entry.cluster("nodes"), entry.view()
        weights = {fields[0]: trial.chance.choice([1, 1, 1, 0.9, 1.3, 2]) for fields in view}
        if trial.chance.random() < 0.5:
            weights[trial.chance.choice([fields[0] for fields in view if fields[8:]])] = 0
        options = [f"{node}={weight}" for node, weight in weights.items()]
        options += ["--cluster-use-empty-masters"]
        output_of([cli, "--cluster", "rebalance", entry.address, "--cluster-weight", *options])
        wait_for_one_view(masters)
        wanted = cluster_csv({fields[1].split("@")[0]: weights[fields[0]] for fields in view})
        rebalanced = Recording(strategy, dump, entry.owners(keys), resized_to=wanted)
    yield created
    yield rebalanced
    yield Recording(strategy, (trial.folder / "nodes0.conf").read_text(), rebalanced.owners)
