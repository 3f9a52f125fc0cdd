"""Unity groups must accept whatever compiles source by source."""

import subprocess
from pathlib import Path

import pytest

GROUPS = Path(__file__).parents[2] / "cmake" / "unity_groups.cmake"
PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(twins CXX)
include("{GROUPS}")
file(GLOB sources *.cpp)
add_executable(twins ${{sources}})
skewbench_group_sources(twins)
"""


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_two_sources_may_have_the_same_local_name(tmp_path, generator):
    root = tmp_path / "a folder"
    root.mkdir()
    (root / "CMakeLists.txt").write_text(PROJECT)
    (root / "tens.h").write_text("#define TENS 4\n")
    (root / "tens.cpp").write_text(
        '#include "tens.h"\nstatic int digit() { return TENS; }\nint tens() { return digit(); }\n'
    )
    (root / "main.cpp").write_text(
        "int tens();\nstatic int digit() { return 2; }\n"
        "int main() { return 10 * tens() + digit(); }\n"
    )

    def run(*command):
        return subprocess.run(command, cwd=root, capture_output=True, text=True)

    assert run("cmake", "-B", "b", "-G", generator, "-DCMAKE_UNITY_BUILD=ON").returncode == 0
    assert len(list(root.glob("b/**/Unity/*.cxx"))) == 1
    run("cmake", "--build", "b")
    assert run("b/twins").returncode == 42

    (root / "tens.h").write_text("#define TENS 7\n")
    run("cmake", "--build", "b")
    assert run("b/twins").returncode == 72

    (root / "tens.h").write_text("#define TENS undeclared\n")
    failed = run("cmake", "--build", "b")
    assert failed.returncode != 0
    assert "undeclared" in failed.stdout + failed.stderr
    assert "redefinition" not in failed.stdout + failed.stderr
