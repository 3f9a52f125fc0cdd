"""What the reports say, against the tables and against inputs whose answers are known."""

import csv
import io
import json
import random
import re
import shlex
import shutil
import subprocess
import unicodedata
from collections import Counter

import pytest

SMALL = "--keys 1e4 --requests 1e5"


class Program:
    def __init__(self, skewbench, folder):
        self.skewbench, self.folder = skewbench, folder

    def call(self, options):
        command = [self.skewbench, *shlex.split(options)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def run(self, options):
        done = self.call(options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def rows(self, options):
        return list(csv.DictReader(io.StringIO(self.run(f"{options} --no-timing"))))

    def save(self, options):
        self.run(f"{options} --no-timing --out out --force --format csv")
        return self.findings("out")

    def findings(self, folder):
        return json.loads(self.run(f"report {folder} --format json"))

    def table(self, name):
        return list(csv.DictReader((self.folder / f"out/{name}.csv").open()))

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))


@pytest.fixture
def program(skewbench, root, tmp_path):
    (tmp_path / "data").symlink_to(root / "tests/data")
    return Program(skewbench, tmp_path)


def said(findings, topic, **wanted):
    return " ".join(
        found["text"]
        for found in findings
        if found["topic"] == topic and all(found[name] == wanted[name] for name in wanted)
    )


def width(line):
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line)


MONITOR = "--trace data/monitor/cluster-24001.log.gz data/monitor/cluster-24002.log.gz"
RUNS = [
    f"{SMALL} --resize 20,fail=any",
    f"{SMALL} --nodes 1000",
    f"{SMALL} --nodes 9 --zones 3 --copies 3 --writes 0.2 --resize fail=any-zone",
    f"{SMALL} --workload shifting:period=25000 --strategy slots",
    f"{SMALL} --mitigation cache --latency",
    f"{SMALL} --strategy all --seeds 2",
    f"{SMALL} --mitigation none,replicas,cache:entries=64:scope=client:on_write=ttl --latency",
    f"{SMALL} --mitigation none,isolate --nodes 6,8 --resize +1",
    f"{MONITOR} --cluster data/clusters/redis/valkey-nodes.txt",
    "--stats data/slot-stats/redis-top.csv --nodes 3",
]


@pytest.mark.parametrize("options", RUNS)
def test_terminal_folder_and_json_say_the_same(program, options):
    report = program.run(f"{options} --no-timing --format text")
    findings = program.save(options)
    assert program.run("report out") == report
    assert max(map(width, report.splitlines())) <= 80
    assert {tuple(found) for found in findings} == {("scenario", "topic", "subject", "text")}
    for topic in "headline", "cause":
        first = next(found["text"] for found in findings if found["topic"] == topic)
        assert first in " ".join(report.split())


def test_long_names_fit_and_stay_apart(program):
    names = [f"{'東京' * 12}-{middle}-{'x' * 40}" for middle in "ab"]
    program.write("nodes.csv", ["name,zone", *(f"{name},{'z' * 30}" for name in names)])
    program.write("trace", ["k" * 150] * 50 + [f"key:{i}" for i in range(50)])
    report = program.run("--trace trace --cluster nodes.csv --strategy jump --format text")
    lines = [line for line in report.splitlines() if "skewbench " not in line]
    assert max(map(width, lines)) <= 80
    assert all(name in "".join(report.split()) for name in names)


def test_one_tag_holds_everything(program):
    options = "--workload uniform --strategy slots --nodes 6 --key-template '{app}:user:%d'"
    findings = program.save(f"{options} {SMALL}")
    cause = said(findings, "cause", subject="hot-partition")
    assert "tag {app}" in cause
    assert "below 6.00" in cause
    assert "6 masters" in said(findings, "title")
    assert said(findings, "remedy", subject="keys")
    assert "xxh3" not in json.dumps(findings)


def test_short_capture_is_not_too_few_keys(program):
    rng = random.Random(1)
    program.write("trace", (f"user:{rng.randrange(10**6)}" for _ in range(3000)))
    findings = program.save("--trace trace --strategy slots --nodes 32")
    assert "Capture for longer" in said(findings, "cause", subject="few-requests")
    assert "saturates" not in said(findings, "headline")


def test_moving_traffic_is_judged_by_its_windows(program):
    findings = program.save("--workload shifting:alpha=1.2 --requests 1e6")
    share = re.search(r"key user:\d+ takes ([\d.]+)%", said(findings, "cause", subject="bursts"))
    hottest = 100 / sum(rank**-1.2 for rank in range(1, 10**6 + 1))
    assert float(share[1]) == pytest.approx(hottest, abs=1)
    lowest = re.search(r"all 50 windows .* at ([\d.]+) to", said(findings, "time"))
    assert float(lowest[1]) > 16 * (hottest - 1) / 100


def test_burst_gets_its_key_and_time(program):
    rng = random.Random(1)
    keys = [f"user:{rng.randrange(10**5)}" for _ in range(300_000)]
    keys[200_000:210_000:2] = ["sale"] * 5000
    program.write("trace.csv", ["time,key", *(f"{i / 1000},{key}" for i, key in enumerate(keys))])
    cause = said(program.save("--trace trace.csv"), "cause", subject="bursts")
    assert "From request 200,001 to 220,000, 200.0 s in" in cause
    assert "key sale takes 25.0%" in cause


def test_node_is_explained_by_its_own_keys(program):
    findings = program.save("--strategy multiprobe --nodes 12 --keys 1e5 --requests 1e6 --seed 4")
    node = program.table("summary")[0]["hottest_node"]
    owners = {row["key"]: row["node"] for row in program.table("hotkeys")}
    assert next(iter(owners.values())) != node
    assert {owners[key] for key in re.findall(r"user:\d+", said(findings, "cause"))} == {node}


def test_big_value_shows_in_the_measure_that_is_worst(program):
    rows = ["key,size_in_bytes", "blob:1,900000000", *(f"item:{i},1000" for i in range(299))]
    program.write("memory.csv", rows)
    measure = said(program.save("--trace memory.csv --strategy slots --nodes 3"), "measure")
    assert "stored bytes: node-2 has 3.00 times its share" in measure
    assert "blob:1" in measure


def test_remedies_are_those_that_were_tried(program):
    findings = program.save(f"{SMALL} --writes 0.6")
    rows = program.table("remedies")
    remedies = [found for found in findings if found["topic"] == "remedy"]
    assert [found["subject"] for found in remedies] == [row["remedy"] for row in rows]
    assert {"nodes", "rebalance"} <= {row["remedy"] for row in rows}
    for found, row in zip(remedies, rows, strict=True):
        assert f"{1 - float(row['peak_change']):.1%} less" in found["text"]
        assert row["command"] in found["text"]
    assert not re.search("[Tt]ry|will not fix", said(findings, "cause"))


def test_nothing_helps_one_key_that_is_written_and_read(program):
    program.write("trace.csv", ["key,op", *["counter,set", "counter,get"] * 2500])
    remedy = said(program.save("--trace trace.csv --strategy kafka --nodes 4"), "remedy")
    assert remedy.startswith("Nothing here helps, because no placement gets below 4.00")


def test_shared_tier_counts_in_the_headline(program):
    findings = program.save(f"{SMALL} --workload zipf:alpha=1.2 --mitigation cache")
    tier = float(program.table("summary")[0]["tier_load"])
    assert f"saturates first, at {1 / tier:.1%}" in said(findings, "headline")


def test_one_capacity_for_a_mitigation_that_looks_at_load(program):
    findings = program.save(f"{SMALL} --workload zipf:alpha=1.2 --mitigation directory --latency")
    saturates = float(re.search(r"at ([\d.]+)% of", said(findings, "headline"))[1])
    holds = float(re.search(r"up to offered load (\d\.\d+)", said(findings, "latency"))[1])
    assert saturates / 100 >= holds
    for subject in "directory", "offered load", "p99":
        assert said(findings, "about", subject=subject)


@pytest.mark.parametrize("sweep", ["--workload 'zipf:alpha={0.5,1.4}'", "--mitigation cache,none"])
def test_each_scenario_quotes_its_own_resize(program, sweep):
    findings = program.save(f"{SMALL} {sweep} --nodes 12 --resize 16")
    for row in program.table("movement"):
        resize = said(findings, "resize", scenario=int(row["scenario"]))
        assert f"Peak load is then {float(row['peak_load_after']):.2f}." in resize


def test_merged_parts_read_as_the_whole(program):
    options = f"{SMALL} --nodes 4,8 --seeds 2 --no-timing"
    for part in 1, 2:
        program.run(f"{options} --part {part}/2 --out part-{part}")
    program.run("merge part-1 part-2 --out merged")
    assert program.findings("merged") == program.save(options.removesuffix("--no-timing"))


def test_advice_gives_the_peak_now_the_target_and_the_choices(program):
    findings = program.save(
        f"advise {SMALL} --mitigation cache:scope=client --nodes 8 --target 1.3"
    )
    rows = program.table("summary")
    headline = said(findings, "headline")
    assert f"{float(rows[0]['peak_load_now']):.2f} now" in headline
    assert "target of 1.30" in headline
    assert all(row["command"] in said(findings, "advice") for row in rows)
    even = program.save(f"advise {SMALL} --workload uniform --nodes 8 --target 1.6")
    assert "change nothing" in said(even, "headline")


def test_first_format_still_reads(program):
    advice = program.findings("data/advice-format-1")
    assert "target of 1.25" in said(advice, "headline")
    assert "below 1.67" in said(advice, "headline")
    assert not re.search(r"\beven\b", json.dumps(advice))
    assert "match the prediction" in said(program.findings("data/live-format-1"), "headline")
    assert "node-" in program.run("report data/results-format-1")


def test_real_names_without_a_strategy_get_a_warning(program):
    program.write("nodes.csv", ["name", "cache-a:11211", "cache-b:11211"])
    assert "identify" in said(program.save(f"{SMALL} --cluster nodes.csv"), "headline")
    chosen = program.save(f"{SMALL} --cluster nodes.csv --strategy ring")
    assert "identify" not in said(chosen, "headline")


def test_copies_that_add_work_are_not_called_within_their_share(program):
    options = "--workload uniform --keys 1e5 --strategy rendezvous --copies 3 --writes 0.5"
    findings = program.save(options)
    assert "Peak load 2.0" in said(findings, "headline")
    assert "5% over the mean" in said(findings, "cause", subject="none")


def test_master_without_a_capture_does_not_make_a_burst(program):
    findings = program.save(f"{MONITOR} --cluster data/clusters/redis/valkey-nodes.txt")
    assert "leaves out 1 master" in said(findings, "headline")
    assert not program.table("bursts")
    assert "feed:*" in said(findings, "pattern")


@pytest.mark.parametrize(
    ("key", "pattern"),
    [
        ("user:17:cart", "user:*:cart"),
        ("user17", "user*"),
        ("s:123e4567-e89b-12d3-a456-426614174000:ttl", "s:*:ttl"),
        ("sha:da39a3ee5e6b4b0d3255bfef95601890afd80709", "sha:*"),
        ("/api/v2/k8s/aB3xZ9qL", "/api/v2/k8s/*"),
        ("{tenant:25}:feed", "{tenant:*}:feed"),
        ("café:face", "café:face"),
    ],
)
def test_ids_are_written_as_stars(program, key, pattern):
    program.write("trace", [key])
    rows = program.rows("--trace trace --trace-format lines --table patterns")
    assert [row["pattern"] for row in rows] == [pattern]


def test_too_many_patterns_are_cut_and_stay_exact(program):
    rng = random.Random(1)
    names = ["".join(rng.choices("ghijklmnop", k=8)) for _ in range(20_000)]
    keys = [f"{rng.choice(['user', 'cart', 'cart'])}:{name}:{rng.randrange(9)}" for name in names]
    program.write("trace", keys)
    options = "--trace trace --trace-format lines --nodes 3 --table patterns"
    rows = program.rows(f"{options} --threads 1")
    assert rows == program.rows(f"{options} --threads 4")
    sums = Counter()
    for row in rows:
        sums[row["pattern"]] += int(row["requests"])
    assert sums == Counter(f"{key[:4]}:*" for key in keys)


def test_damaged_folders_are_refused_and_resaved_ones_read(program):
    findings = program.save(SMALL)
    summary = program.folder / "out/summary.csv"
    text = summary.read_text()
    summary.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert program.findings("out") == findings
    assert "summary.csv has changed" in program.call("report out").stderr

    for damage in text[:-60], "", text + text.splitlines()[1], text.replace(",", ";"):
        summary.write_text(damage)
        refused = program.call("report out")
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "summary.csv" in refused.stderr
    shutil.rmtree(summary.parent)
    assert "run.json" in program.call("report out").stderr
