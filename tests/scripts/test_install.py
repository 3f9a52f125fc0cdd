"""An installed skewbench, used from outside the checkout."""

import csv
import io
import os
import re
import shutil
import subprocess

import pytest


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build, "--prefix", folder / "first")
    # An install that can be moved has no path of its own or of the build in it.
    return (folder / "first").rename(folder / "moved")


def test_main_job_and_plots(prefix, tmp_path):
    run(
        prefix / "bin/skewbench", "--keys", "1e3", "--requests", "1e4", "--out", "out", cwd=tmp_path
    )
    alone = {name: value for name, value in os.environ.items() if name != "SKEWBENCH_BUILD"}
    run(prefix / "bin/skewbench-plot", "out", cwd=tmp_path, env=alone)
    assert (tmp_path / "out/load.png").read_bytes().startswith(b"\x89PNG")
    page = (tmp_path / "out/report.html").read_text()
    assert "node-15" in page
    assert "no findings" not in page


def test_manual_page_and_completion_come_from_the_catalog(prefix):
    assert "jumpback" in run("zcat", prefix / "share/man/man1/skewbench.1.gz")
    complete = """source "$0"; COMP_WORDS=(skewbench "$@"); COMP_CWORD=$#
        _skewbench; echo "${COMPREPLY[*]}\""""
    script = prefix / "share/bash-completion/completions/skewbench"
    assert run("bash", "-c", complete, script, "--strategy", "ju") == "jump jumpback\n"
    assert run("bash", "-c", complete, script, "keys", "--cou") == "--counts\n"
    assert run("bash", "-c", complete, script, "loc") == "locate\n"


def test_headers_are_few_and_need_only_fmt(prefix):
    include = prefix / "include"
    headers = {str(path.relative_to(include)) for path in include.rglob("*.h")}
    assert 0 < len(headers) < 50
    text = "".join((include / header).read_text() for header in headers)
    beyond_standard = set(re.findall(r'#include [<"](\S+\.\w+)[>"]', text))
    assert beyond_standard - headers == {"fmt/core.h"}
    source = "".join(f"#include <{header}>\n" for header in sorted(headers))
    run("c++", "-std=c++20", "-fsyntax-only", f"-I{include}", "-xc++", "-", input=source)


def built(example, prefix, folder):
    run("cmake", "-G", "Ninja", "-S", example, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)
    # Only a development package has a library without its version.
    (linked,) = re.findall(r"LINK_LIBRARIES = (.*)", (folder / "build.ninja").read_text())
    assert "libhiredis.so." in linked
    assert not re.findall(r"(?<!\S)-l\S+|\S+\.so(?!\S)", linked)
    assert re.findall(r"^(\w+)_DIR:PATH", (folder / "CMakeCache.txt").read_text(), re.M) == [
        "fmt",
        "skewbench",
    ]
    return folder / "my_skewbench"


def test_example_mitigation_keeps_the_contract_and_halves_a_hot_key(prefix, root, tmp_path):
    program = built(root / "examples/custom_mitigation", prefix, tmp_path)
    assert "cache+mirror,repeatable" in run(program, "check", "--mitigation=mirror,cache+mirror")
    one_key = ["--keys=1", "--requests=1e5", "--nodes=100", "--table=summary", "--no-timing"]
    (row,) = csv.DictReader(io.StringIO(run(program, *one_key, "--mitigation=mirror")))
    assert float(row["peak_load"]) == pytest.approx(50, abs=0.01)


def test_example_gets_the_command_line_checks_and_benchmarks(prefix, root, tmp_path):
    program = built(root / "examples/custom_strategy", prefix, tmp_path)
    own = ["--strategy", "linear", "--hash", "djb2"]
    # 5381 * 33 + 97 is 177670, which is 6 modulo 8; of five nodes, that folds onto 2.
    assert "\na,177670,node-2," in run(program, "locate", *own, "--nodes", "5", "a")
    checks = {row["check"] for row in csv.DictReader(io.StringIO(run(program, "check", *own)))}
    assert "minimal_on_add" in checks
    assert "batch/linear/16" in run(program, "bench", "--benchmark_list_tests")


def test_example_generator_and_trace_format(prefix, root, tmp_path):
    program = built(root / "examples/custom_input", prefix, tmp_path)

    def rows(*options):
        return list(csv.DictReader(io.StringIO(run(program, "--no-timing", *options))))

    hot = rows("--workload=ramp", "--keys=4", "--exact", "--table=hotkeys")
    assert [float(row["share"]) for row in hot] == pytest.approx([0.4, 0.3, 0.2, 0.1])

    trace = tmp_path / "trace"
    trace.write_bytes(b"\xef\xbb\xbf" + b"<a\r\n>a\r\n<a\r\n<b\r\n" * 100_000)
    (row,) = rows("--trace", trace, "--threads=2", "--table=summary")
    assert (row["total_keys"], row["total_requests"], float(row["writes"])) == ("2", "400000", 0.25)

    trace.write_bytes(trace.read_bytes() + b"c")
    refused = subprocess.run([program, "--trace", trace], capture_output=True, text=True)
    assert "line 400001: a line must start with" in refused.stderr


def test_program_of_the_manual(prefix, root, tmp_path):
    (code,) = re.findall(r"```cpp\n(.*?)```", (root / "docs/extending.md").read_text(), re.S)
    source = shutil.copytree(root / "examples/custom_strategy", tmp_path / "source")
    (source / "main.cpp").write_text(code)
    options = ["--strategy=ring", "--nodes=12", "--copies=3", "--resize=fail=any", "--no-timing"]
    table = run(prefix / "bin/skewbench", *options, "--table=movement")
    (row,) = csv.DictReader(io.StringIO(table))
    printed = run(built(source, prefix, tmp_path / "build"))
    assert float(printed) == pytest.approx(float(row["peak_change"]), abs=0.005)
