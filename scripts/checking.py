"""What the scripts that check a build of skewbench have in common."""

import argparse
import csv
import io
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

Row = dict[str, str]


def program_at(text: str) -> Path:
    path = Path(text).resolve()
    if shutil.which(path) is None:
        raise argparse.ArgumentTypeError(f"{text} is not a program; build it, or give its path")
    return path


def count(text: str) -> int:
    """A check of nothing would pass."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    built = Path(__file__).resolve().parents[1] / "build" / "skewbench"
    parser.add_argument(
        "--skewbench", type=program_at, default=str(built), help="the program to check"
    )
    return parser


def run(program: Path, words: Sequence[str], folder: str | None = None) -> tuple[str, str]:
    """Its output and its notes. If it fails, this script ends with its message."""
    done = subprocess.run([program, *words], cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr.strip() or f"{program} ended with status {done.returncode}")
    return done.stdout, done.stderr


def rows_in(table: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(table)))


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Signals unwind as Ctrl-C does, so that servers are stopped and folders removed."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:  # As it is under nohup.
            signal.signal(stop, signal.default_int_handler)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
