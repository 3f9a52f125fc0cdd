"""A cluster with replicas and a password, and a client that checks every write."""

import binascii
import collections
import concurrent.futures
import contextlib
import csv
import io
import itertools
import os
import socket
import ssl
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from real_systems.backends import resp_command
from real_systems.processes import SystemFailedError, free_ports, program, wait_until
from real_systems.slot_clusters import SLOTS, key_for_every_slot, slot_server

HOST = "127.0.0.1"
PASSWORD = "a 'long' \"pass\" \\word"
CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
    f"-subj /CN=cure -addext subjectAltName=IP:{HOST} -keyout key.pem -out cert.pem"
)
# Runs the client, and kills the script that called it after so many commands that change something.
KILLING_CLIENT = """#!/usr/bin/env bash
"$REAL_CLI" "$@"; status=$?
if [[ $* =~ setslot|migrateslots|import|mover$ ]]; then
  echo >>"$CALLS"; (( $(wc -l <"$CALLS") < KILL_AFTER )) || kill -KILL 0
fi
exit $status
"""


@dataclass(frozen=True)
class Setup:
    product: str
    kills: int = 0
    key_by_key: bool = False
    tls: bool = False
    last_slots: int = 3  # Those of the fourth master.

    @property
    def first_slots(self) -> list[int]:
        return [0, 5461, 10922, SLOTS - self.last_slots, SLOTS]


class RefusalError(SystemFailedError):
    """An error reply."""


def require(is_so: bool, otherwise: str) -> None:
    if not is_so:
        raise SystemFailedError(otherwise)


def slot_of(key: bytes) -> int:
    return binascii.crc_hqx(key[1 : key.index(b"}")], 0) % SLOTS


def key_in(slot: int) -> bytes:
    return b"{%b}" % next(k for k in key_for_every_slot() if binascii.crc_hqx(k, 0) % SLOTS == slot)


class Client:
    """Keeps a connection to each port, for one thread."""

    def __init__(self, closing: contextlib.ExitStack, tls: ssl.SSLContext | None) -> None:
        self.closing, self.tls = closing, tls
        self.files: dict[int, Any] = {}
        self.owners: dict[int, int] = {}

    def ask(self, port: int, *words: object) -> Any:
        if port not in self.files:
            link = self.closing.enter_context(socket.create_connection((HOST, port), timeout=60))
            if self.tls:
                link = self.closing.enter_context(self.tls.wrap_socket(link, server_hostname=HOST))
            self.files[port] = self.closing.enter_context(link.makefile("rwb"))
            self.ask(port, "AUTH", PASSWORD)
        file = self.files[port]
        file.write(resp_command(*(w if isinstance(w, bytes) else str(w).encode() for w in words)))
        file.flush()
        line = file.readline().decode().strip()
        require(bool(line), f"the server on port {port} closed the connection")
        if line[0] == "-":
            raise RefusalError(line[1:])
        if line[0] == "$" and line != "$-1":
            return file.read(int(line[1:]) + 2)[:-2].decode()
        return int(line[1:]) if line[0] == ":" else line[1:]

    def add(self, key: bytes, amount: int, first_port: int) -> int:
        """INCRBY, wherever the cluster says that the key is."""
        port, is_asked = self.owners.get(slot_of(key), first_port), False
        while True:
            try:
                if is_asked:
                    self.ask(port, "ASKING")
                return int(self.ask(port, "INCRBY", key, amount))
            except RefusalError as refusal:
                kind, *rest = str(refusal).split()
                if kind not in ("MOVED", "ASK"):
                    raise
                port, is_asked = int(rest[1].rpartition(":")[2]), kind == "ASK"
                if not is_asked:
                    self.owners[slot_of(key)] = port


class HotCluster:
    def __init__(self, setup: Setup, skewbench: Path, folder: Path, running: contextlib.ExitStack):
        self.setup, self.folder, self.running = setup, folder, running
        (folder / "skewbench").symlink_to(skewbench)  # Whatever its own name is.
        self.environment = os.environ | {
            "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
            "SKEWBENCH_PASSWORD": PASSWORD,
            "SKEWBENCH_USER": "mover",
            "CLI": program(f"{setup.product}-cli"),
            "KEY_BY_KEY": "1" * setup.key_by_key,
        }
        self.client = Client(running, None)
        self.options = ""  # For observe and the script alike.
        if setup.tls:
            self.output(CERTIFY)
            self.client.tls = ssl.create_default_context(cafile=folder / "cert.pem")
            self.client.tls.load_cert_chain(folder / "cert.pem", folder / "key.pem")
            self.options = "--tls --cacert cert.pem --cert cert.pem --key key.pem"
        self.script = f"bash cure.sh {self.options}"
        self.values: collections.Counter[bytes] = collections.Counter()
        self.bus_ports = dict(self.start(number) for number in range(7))
        self.ports = list(self.bus_ports)
        self.masters = self.ports[:4]
        self.form()

    def start(self, number: int) -> tuple[int, int]:
        port, bus_port = free_ports(HOST, 2)
        listens_at = self.folder / f"{number}.sock"
        settings = {
            "bind": HOST,
            "port": port,
            "dbfilename": f"{number}.rdb",
            "hz": 50,
            "requirepass": PASSWORD,
            "masterauth": PASSWORD,
            "repl-diskless-sync-delay": 0,
            "cluster-port": bus_port,
            "cluster-node-timeout": 4000,  # Nodes that have not heard of a change ask in half that.
            "cluster-replica-no-failover": "yes",
            "cluster-config-file": f"{number}.conf",
        }
        if self.setup.tls:
            settings |= {
                "port": 0,
                "tls-port": port,
                "tls-cluster": "yes",
                "tls-replication": "yes",
                "tls-cert-file": "cert.pem",
                "tls-ca-cert-file": "cert.pem",
                "tls-key-file": "key.pem",
            }
        self.running.enter_context(slot_server(self.setup.product, settings, listens_at))
        self.client.ask(port, "ACL", "SETUSER", "mover", "on", f">{PASSWORD}", "~*", "+@all")
        self.client.ask(port, "CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        return port, bus_port

    def form(self) -> None:
        ask = self.client.ask
        for port, (first, end) in zip(
            self.masters, itertools.pairwise(self.setup.first_slots), strict=True
        ):
            ask(port, "CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        for port, other in itertools.combinations(self.ports, 2):
            ask(port, "CLUSTER", "MEET", HOST, other, self.bus_ports[other])
        self.await_agreement()
        for master, replica in zip(self.masters, self.ports[4:], strict=False):
            ask(replica, "CLUSTER", "REPLICATE", ask(master, "CLUSTER", "MYID"))
        wait_until(
            "the replicas",
            lambda: (
                all("link_status:up" in ask(p, "INFO", "replication") for p in self.ports[4:])
                and ask(self.masters[0], "CLUSTER", "NODES").count("slave") == 3
            ),
        )

    def layout(self, port: int) -> set[tuple[str, ...]]:
        lines = map(str.split, self.client.ask(port, "CLUSTER", "NODES").splitlines())
        return {(fields[0], *fields[8:]) for fields in lines}

    def await_agreement(self) -> None:
        wait_until(
            "one layout",
            lambda: all(
                self.layout(port) == self.layout(self.ports[0])
                and "cluster_state:ok" in self.client.ask(port, "CLUSTER", "INFO")
                for port in self.ports
            ),
        )

    def give(self, slot: int, source: int, target: int) -> None:
        """Moves an empty slot, as someone else might."""
        ask = self.client.ask
        ask(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", ask(source, "CLUSTER", "MYID"))
        for port in (target, source):
            ask(port, "CLUSTER", "SETSLOT", slot, "NODE", ask(target, "CLUSTER", "MYID"))
        self.await_agreement()

    def write(self, client: Client, key: bytes) -> None:
        self.values[key] += 1
        value = client.add(key, 1, self.masters[0])
        require(value == self.values[key], f"{key!r} is {value} after {self.values[key]} writes")

    def run(self, command: str, **more: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env=self.environment | more,
            capture_output=True,
            encoding="utf-8",
            start_new_session=True,  # So that KILLING_CLIENT ends this and nothing else.
            timeout=300,
            check=False,
        )

    def output(self, command: str, **more: str) -> str:
        done = self.run(command, **more)
        require(done.returncode == 0, f"{command}: {done.stderr}")
        return done.stdout

    def calls(self, port: int, command: str) -> int:
        stats = self.client.ask(port, "INFO", "commandstats")
        return int(stats.partition(f"cmdstat_{command}:calls=")[2].partition(",")[0] or 0)

    @contextlib.contextmanager
    def writing(self, keys: list[bytes]) -> Iterator[None]:
        is_over = threading.Event()

        def keep_writing() -> None:
            with contextlib.ExitStack() as closing:
                client = Client(closing, self.client.tls)
                for key in itertools.takewhile(
                    lambda _: not is_over.wait(0.001), itertools.cycle(keys)
                ):
                    self.write(client, key)

        with concurrent.futures.ThreadPoolExecutor() as pool:
            writer = pool.submit(keep_writing)
            try:
                yield
            finally:
                is_over.set()
            writer.result()

    def plan(self, command: str) -> list[int]:
        """Writes moves.csv and cure.sh, and returns the slot of each move."""
        self.output(f"{command} >moves.csv && {command} --emit {self.setup.product} >cure.sh")
        moves = csv.DictReader(io.StringIO((self.folder / "moves.csv").read_text()))
        return [int(row["partition"]) for row in moves]

    def run_script(self, keys: list[bytes]) -> str:
        """Runs cure.sh, killed ever later and then to its end, while the keys are written to."""
        killer = self.folder / "killing-client"
        killer.write_text(KILLING_CLIENT)
        killer.chmod(0o755)
        killing = {"CLI": str(killer), "REAL_CLI": self.environment["CLI"]}
        killed = 0
        with self.writing(keys):
            for count in range(1, self.setup.kills + 1):
                done = self.run(
                    self.script, **killing, CALLS=f"calls{count}", KILL_AFTER=str(count)
                )
                require(done.returncode <= 0, done.stderr)
                killed += done.returncode < 0
            self.output(f"{self.script} && {self.script}")
        require(killed > 0 or self.setup.kills == 0, "the script was never killed")
        self.await_agreement()
        # Each write checks its key's value, so this finds any that was lost.
        for key in self.values:
            self.write(self.client, key)
        way = "key by key" if any(self.calls(p, "migrate") for p in self.masters) else "atomically"
        return (
            f"{way}{' over TLS' * self.setup.tls}, killed {killed} times; "
            f"all {self.values.total():,} writes kept"
        )
