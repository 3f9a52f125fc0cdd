"""What real systems do on a step, and what they refuse."""

import csv
import io
import subprocess

import pytest

SMALL = ["--keys=1e4", "--requests=2e4", "--no-timing"]
TOPIC = ["--strategy=kafka", "--nodes=6", "--partitions=12", "--sizes=fixed:bytes=100"]


def run(skewbench, *options):
    return subprocess.run([skewbench, *SMALL, *options], capture_output=True, text=True)


def table(skewbench, name, *options):
    return list(csv.DictReader(io.StringIO(run(skewbench, f"--table={name}", *options).stdout)))


@pytest.mark.parametrize("step", ["partitions=16", "strategy=kafka:partitioner=crc32"])
def test_a_topics_keys_change_partition_without_their_records(skewbench, step):
    options = [*TOPIC, f"--resize={step}"]
    (moved,) = table(skewbench, "movement", *options)
    assert float(moved["moved_key_share"]) > 0.5
    assert moved["moved_stored_bytes"] == "0"
    assert {flow["stored_bytes"] for flow in table(skewbench, "flows", *options)} == {"0"}
    (timed,) = table(skewbench, "movement", *options, "--resize-at=0.5")
    assert timed["migration_ops"] == "0"


def test_records_move_with_their_partition(skewbench):
    (moved,) = table(skewbench, "movement", *TOPIC, "--resize=+1")
    assert int(moved["moved_stored_bytes"]) == 100 * int(moved["moved_keys"]) > 0

    # Six brokers have runs of 2 of 12 partitions, and then of 4 of 24: only 0 and 1 stay.
    options = [*TOPIC, "--assign=range", "--resize=partitions=24"]
    (moved,) = table(skewbench, "movement", *options)
    held = table(skewbench, "partitions", *options)
    leaving = sum(int(row["stored_bytes"]) for row in held if int(row["partition"]) > 1)
    assert int(moved["moved_stored_bytes"]) == leaving


@pytest.mark.parametrize(
    "options, message",
    [
        (["--copies=2"], "--strategy flink: Flink's subtasks are all alike"),
        (["--nodes=4", "--resize=200"], "--resize 200: Flink cannot run 200 subtasks"),
    ],
)
def test_flink_is_refused_with_the_options(skewbench, options, message):
    refused = run(skewbench, "--strategy=flink", *options)
    assert refused.returncode == 2
    assert message in refused.stderr
