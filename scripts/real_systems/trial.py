"""Random inputs, what a real system answered, and the comparison with skewbench."""

import csv
import ipaddress
import random
import string
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from real_systems.processes import output_of

# Every protocol here can carry these. The repeated ones make hash tags, whole and broken.
KEY_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + "{}$" * 6 + "éß東京🙂"


@dataclass(frozen=True)
class Trial:
    """One round: its source of chance and a folder for its files."""

    chance: random.Random
    folder: Path
    key_count: int

    def word(self, longest: int, characters: str = string.ascii_lowercase) -> str:
        return "".join(self.chance.choices(characters, k=self.chance.randint(1, longest)))

    def draw_keys(self) -> list[bytes]:
        """Half are ids that differ only at the end, and half are noise of many lengths."""
        prefix, first = self.word(8), self.chance.randrange(10**6)
        ids = [f"{prefix}:{first + i}" for i in range(self.key_count // 2)]
        noise = [self.word(60, KEY_CHARACTERS) for _ in range(self.key_count - len(ids))]
        return [key.encode() for key in ids + noise]

    def draw_targets(self) -> list[bytes]:
        """Request targets of several depths, half of them with a query."""
        paths = [
            "".join(f"/{self.word(6)}" for _ in range(self.chance.randint(1, 4)))
            for _ in range(self.key_count)
        ]
        return [
            (path + self.chance.choice(["", f"?to=/{self.word(5)}"])).encode() for path in paths
        ]

    def draw_addresses(self) -> list[bytes]:
        """Clients to claim in a PROXY header, of both families. Nothing is sent to them."""
        kinds = [(ipaddress.IPv4Address, 32), (ipaddress.IPv6Address, 128)] * self.key_count
        return [
            str(kind(self.chance.getrandbits(bits))).encode()
            for kind, bits in kinds[: self.key_count]
        ]

    def weights(self, count: int, heaviest: int) -> list[int]:
        if self.chance.random() < 0.3:
            return [1] * count
        return [self.chance.randint(1, heaviest) for _ in range(count)]

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, encoding="utf-8")
        return str(self.folder / name)


@dataclass(frozen=True)
class Recording:
    """Where a real system put each key, and how to ask skewbench the same."""

    strategy: str | None  # None if the cluster file is a configuration, which brings it.
    cluster: str  # The text of a cluster file.
    owners: dict[bytes, str]
    resized_to: str | None = None  # Another cluster file; the owners are those after the step.
    stopped: str | None = None  # Or a node that was down. A request that failed has the owner "".
    encoding: str = "text"


def cluster_csv(weights: Mapping[str, float]) -> str:
    return "name,weight\n" + "".join(f"{name},{weight}\n" for name, weight in weights.items())


def disagreements(skewbench: Path, recording: Recording, trial: Trial) -> list[str]:
    keys = trial.write("keys.txt", "".join(f"{key.decode()}\n" for key in recording.owners))
    command = [str(skewbench), "locate", "--format", "csv", "--key-encoding", recording.encoding]
    command += ["--strategy", recording.strategy] if recording.strategy else []
    command += ["--trace", keys, "--trace-format", "lines:trim=false"]
    command += ["--cluster", trial.write("cluster.txt", recording.cluster)]
    column = "node"
    if recording.resized_to is not None:
        command += ["--resize", "cluster=" + trial.write("resized.txt", recording.resized_to)]
        column = "node_after"
    if recording.stopped is not None:
        command += ["--resize", f"fail={recording.stopped}"]
        column = "node_after"
    rows = csv.DictReader(output_of(command).splitlines())
    return [
        f"{key.decode()!r}, which is on {owner} and not {row[column]}"
        for (key, owner), row in zip(recording.owners.items(), rows, strict=True)
        if row[column] != owner
    ]
