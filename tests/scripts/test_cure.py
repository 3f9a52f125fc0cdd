from collections.abc import Callable
from pathlib import Path

import pytest
from real_systems.cures import cure, trade
from real_systems.hot_cluster import Setup
from real_systems.processes import NotInstalledError


@pytest.mark.parametrize(
    ("check", "setup"),
    [(cure, Setup("redis", kills=6)), (trade, Setup("redis", kills=6, last_slots=1))],
)
def test_a_real_cluster_is_cured_by_a_script_that_is_killed_midway(
    check: Callable[[Setup, Path, Path], str],
    setup: Setup,
    skewbench: str,
    tmp_path_factory: pytest.TempPathFactory,
) -> None:
    try:
        check(setup, Path(skewbench), tmp_path_factory.mktemp("cure"))
    except NotInstalledError as missing:
        pytest.skip(f"{missing} is not installed")
