"""scripts/plot.py and scripts/make_results.py, run as a user runs them."""

import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import make_results
import pytest
from skewbench_plot import cases, chart, cli, figures, findings
from skewbench_plot.results import PlotError, Results
from skewbench_plot.sweep import Sweep

NODES = ["東京-1", "<script>x()</script>", "$x^$", "NA", "null", "007", "_hidden", "a&amp;b"]
KEYS = ["</td><img src=x>", "", "$y_$", "NA", "007", "会員:1"]  # The hottest first.
SMALL = ["--keys", "500", "--requests", "5000", "--no-timing"]


def call(*words, **options):
    return subprocess.run(words, capture_output=True, encoding="utf-8", **options)


@pytest.fixture(scope="module")
def awkward(skewbench, root, tmp_path_factory):
    """Plotted as the installed program is: through a link to a copy, from another folder."""
    home = tmp_path_factory.mktemp("awkward")
    (home / "nodes.csv").write_text("name\n" + "\n".join(NODES) + "\n", encoding="utf-8")
    rows = [f'"{key}",{1000 - 100 * rank}' for rank, key in enumerate(KEYS)]
    rows += [f"k{i},1" for i in range(300)]
    (home / "keys.csv").write_text("key,count\n" + "\n".join(rows) + "\n", encoding="utf-8")
    words = ["--trace", "keys.csv", "--cluster", "nodes.csv", "--resize", "add=<b>大阪"]
    call(skewbench, *words, "--out", "out", cwd=home, check=True)

    shutil.copytree(root / "scripts", home / "share")
    (home / "skewbench-plot").symlink_to(home / "share/plot.py")
    done = call(home / "skewbench-plot", "out", cwd=home)
    assert done.returncode == 0, done.stderr
    return home / "out", done


@pytest.fixture
def plain(skewbench, tmp_path):
    call(skewbench, *SMALL, "--exact", "--resize", "none", "--out", tmp_path / "out", check=True)
    return tmp_path / "out"


def test_it_knows_every_axis_of_the_program(skewbench):
    """One that it lacked would pool different cases as if they were seeds."""
    header = call(skewbench, *SMALL, "--table", "heat").stdout.partition("\n")[0].split(",")
    own = {"window", "first_request", "time", "partition", "node", "requests", "share"}
    assert set(header) - own == {"scenario", "seed", "layout", *cases.AXES}


def test_it_prints_the_files_that_it_wrote(awkward):
    folder, done = awkward
    names = ("load", "movement", "flows", "throughput")
    expected = [f"out/{name}.{kind}" for name in names for kind in ("png", "svg")]
    assert done.stdout.split() == [*expected, "out/report.html"]
    for name in names:
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert done.stderr == "" or not chart.cjk_fonts()


def test_names_and_keys_stay_text_in_figures(awkward):
    texts = set(ElementTree.parse(awkward[0] / "load.svg").getroot().itertext())
    assert {*NODES, "<b>大阪", f"hottest key, {KEYS[0]}"} <= texts


def test_without_a_japanese_font_it_says_what_to_install(awkward, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(chart, "cjk_fonts", list)
    assert cli.main([str(awkward[0]), "--out", str(tmp_path)]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "fonts-noto-cjk" in line


def test_only_its_own_stale_figures_are_removed(awkward, plain, tmp_path):
    out = tmp_path / "figures"
    shutil.copytree(awkward[0], out)
    shutil.copy(out / "flows.png", out / "flows-before.png")
    (out / "timeline.png").write_bytes(b"a user's own")
    assert cli.main([str(plain), "--out", str(out)]) == 0
    left = {path.name for path in out.iterdir() if path.suffix in (".png", ".svg")}
    assert left == {"load.png", "load.svg", "flows-before.png", "timeline.png"}
    assert not list(plain.glob("*.png"))


def test_the_same_results_give_the_same_page_and_a_part_says_so(skewbench, tmp_path, capsys):
    words = [*SMALL, "--exact", "--resize", "none", "--nodes", "3,4", "--part", "2/2"]
    call(skewbench, *words, "--out", tmp_path, check=True)
    pages = []
    for _ in range(2):
        assert cli.main([str(tmp_path)]) == 0
        pages.append((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert pages[0] == pages[1]
    assert "part 2 of 2" in pages[0]
    assert "part 2 of 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "damage", "status", "message"),
    [
        ("run.json", None, 2, "has no run.json"),
        ("run.json", lambda text: text.replace('_version": 1', '_version": 2'), 1, "version is 2"),
        ("run.json", lambda text: text[:40], 1, "not a record of a run"),
        ("run.json", lambda text: text.replace('"parts": 1', '"parts": "1"'), 1, "not a record"),
        ("summary.csv", None, 1, "nothing to draw"),
        ("summary.csv", lambda text: text.replace("peak_load", "peak"), 1, "peak_load"),
        ("load.csv", lambda text: text[:-30], 1, "load.csv is damaged"),
    ],
)
def test_bad_folders_get_one_line_and_no_files(plain, capsys, name, damage, status, message):
    if damage is None:
        (plain / name).unlink()
    else:
        (plain / name).write_text(damage((plain / name).read_text()))
    before = set(plain.iterdir())
    assert cli.main([str(plain)]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert set(plain.iterdir()) == before


def test_a_python_without_the_libraries_hands_over_or_says_what_to_install(root, tmp_path):
    system = "/usr/bin/python3"
    if not shutil.which(system) or call(system, "-c", "import matplotlib, pandas").returncode:
        pytest.skip(f"{system} does not have the libraries")
    # -S hides installed packages from this Python, but not from the one that takes over.
    (tmp_path / "python").symlink_to(system)
    handed = call(tmp_path / "python", "-S", root / "scripts/plot.py", tmp_path / "missing")
    assert (handed.returncode, "is not a folder" in handed.stderr) == (2, True)
    alone = call(system, "-S", root / "scripts/plot.py", tmp_path)
    assert (alone.returncode, "python3-matplotlib" in alone.stderr) == (1, True)


@pytest.mark.parametrize("study", make_results.STUDIES)
def test_each_study_runs_and_gives_the_figures_that_it_keeps(skewbench, root, tmp_path, study):
    folder = root / "results" / study
    kept = set(make_results.STUDIES[study])
    plotter = make_results.PLOTTERS.get(study)
    tables = [] if plotter else ["summary.csv"]
    assert {path.name for path in folder.iterdir()} == {"study.conf", *tables, *kept}
    words = ["--config", folder / "study.conf", *SMALL, "--seeds", "1", "--out", tmp_path]
    words += ["--warmup", "0"] * (study in ("mitigations", "flash", "resize"))
    call(skewbench, *words, *["--window", "500"] * (study == "resize"), check=True)
    if plotter:
        call(sys.executable, root / "scripts" / plotter, tmp_path, check=True)
        assert kept <= {path.name for path in tmp_path.iterdir()}
    else:
        assert kept <= {f"{drawn.name}.png" for drawn in figures.charts(Sweep(Results(tmp_path)))}


def test_make_results_replaces_a_studys_files(skewbench, root, tmp_path):
    folder = tmp_path / "vnodes"
    folder.mkdir()
    settings = (
        "keys = 500\nexact = true\nstrategy = ring:vnodes={1,9}\nresize = none\nno-timing = true"
    )
    (folder / "study.conf").write_text(settings)
    script = [sys.executable, root / "scripts/make_results.py", "--results", tmp_path, skewbench]
    call(*script, "vnodes", check=True)
    assert {p.name for p in folder.iterdir()} == {"study.conf", "summary.csv", "peak-vnodes.png"}
    direct = call(skewbench, "--config", folder / "study.conf", "--table", "summary")
    assert (folder / "summary.csv").read_text() == direct.stdout
    assert "choose from strategies" in call(*script, "vnode").stderr


def test_a_released_folder_is_drawn_and_explained(skewbench, root, tmp_path, capsys):
    assert cli.main([str(root / "tests/data/results-format-1"), "--out", str(tmp_path)]) == 0
    assert capsys.readouterr().err == ""
    assert {"load", "movement", "flows", "timeline"} <= {p.stem for p in tmp_path.glob("*.png")}
    assert "<dt>Why</dt>" in (tmp_path / "report.html").read_text(encoding="utf-8")


def stand_in(folder, script):
    folder.mkdir(exist_ok=True)
    (folder / "skewbench").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "skewbench").chmod(0o755)
    return str(folder / "skewbench")


def test_it_finds_the_program_beside_it_then_in_the_build_then_on_the_path(tmp_path, monkeypatch):
    monkeypatch.delenv("SKEWBENCH_BUILD", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setattr(sys, "argv", [str(tmp_path / "bin/skewbench-plot")])
    monkeypatch.setattr(findings, "__file__", str(tmp_path / "scripts/skewbench_plot/findings.py"))
    with pytest.raises(PlotError, match="not on PATH"):
        findings.find_program()
    for folder in ("path", "build", "bin"):
        assert stand_in(tmp_path / folder, "") == findings.find_program()


@pytest.mark.parametrize(
    ("script", "message"),
    [(None, "has no skewbench program"), ("echo too old >&2; exit 2", "failed (too old)")],
)
def test_without_findings_it_draws_and_says_why(plain, monkeypatch, capsys, script, message):
    monkeypatch.setenv("SKEWBENCH_BUILD", str(plain.parent))
    if script:
        stand_in(plain.parent, script)
    assert cli.main([str(plain)]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert message in (plain / "report.html").read_text(encoding="utf-8")


def test_the_page_shows_topics_that_it_does_not_know(plain, monkeypatch):
    finding = {"scenario": 1, "topic": "weather", "subject": None, "text": "<Rain>."}
    monkeypatch.setenv("SKEWBENCH_BUILD", str(plain.parent))
    stand_in(plain.parent, f"echo '{json.dumps([finding])}'")
    page = cli.make_files(Results(plain))["report.html"].decode()
    assert "<dt>Weather</dt><dd><p>&lt;Rain&gt;.</p>" in page
