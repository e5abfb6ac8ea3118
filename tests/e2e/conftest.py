"""Fixtures for the end-to-end tests, which run the programs in $BUILD_DIR (default: build)."""

import os
import subprocess
import sys
from pathlib import Path

import api_table
import pytest
from lint_project import Tree

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))


def pytest_runtest_setup(item):
    from guarded import HAS_GPU

    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def build_dir():
    return Path(os.environ.get("BUILD_DIR", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def cudalint(build_dir):
    return build_dir / "bin" / "cudalint"


@pytest.fixture(scope="session")
def cudaguard(build_dir):
    return build_dir / "bin" / "cudaguard"


@pytest.fixture(scope="session")
def program_cache(build_dir):
    return Path(os.environ.get("PROGRAM_CACHE", build_dir / "programs"))


@pytest.fixture(scope="session")
def nvcc(program_cache):
    """nvcc(file, ..., flags=[], shared=True) returns a program built with -g, cached by content.

    `shared` chooses the cudart.
    """
    from nvcc import build

    def compile_program(*files, flags=(), shared=True):
        return build([Path(file).resolve() for file in files], [str(flag) for flag in flags], program_cache, shared)

    return compile_program


@pytest.fixture
def cc(tmp_path):
    from nvcc import toolkit_root

    def build(name, text, *flags):
        command = ["cc", "-w", f"-I{toolkit_root()}/include", "-xc", "-", "-xnone", "-o", tmp_path / name, *flags]
        subprocess.run(command, input=text, text=True, check=True)
        return tmp_path / name

    return build


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    return api_table.load(ROOT, tmp_path_factory.mktemp("api") / "api.so")


@pytest.fixture(scope="session")
def stand_in_card(build_dir, tmp_path_factory):
    """An environment in which a copy of the simulator is the machine's runtime and driver, for runs without --simulate.

    The copy does not know the variable that --virtual-gpus sets, and so stays one card.
    """
    folder = tmp_path_factory.mktemp("card")
    simulator = (build_dir / "lib/cudaguard/libcudaguard-simulate.so").read_bytes()
    assert b"CUDAGUARD_VIRTUAL_GPUS" in simulator
    (folder / "libcuda.so.1").write_bytes(simulator.replace(b"CUDAGUARD_VIRTUAL_GPUS", b"CUDAGUARD_IGNORED_GPUS"))
    for name in ("libcuda.so", "libcudart.so.12", "libcudart.so.13"):
        (folder / name).symlink_to("libcuda.so.1")
    return os.environ | {
        "LD_PRELOAD": str(folder / "libcuda.so.1"),
        "LD_LIBRARY_PATH": f"{folder}:{build_dir}/lib/cudaguard",
    }


@pytest.fixture
def tree(tmp_path, cudalint, build_dir):
    """An empty project. Tests share one cache, and so the precompiled prelude."""
    (tmp_path / "a project").mkdir()
    return Tree(tmp_path / "a project", cudalint, build_dir / "test-cache")
