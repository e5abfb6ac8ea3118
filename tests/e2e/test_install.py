"""An installation works after it has been moved, and its manuals and completion know every option."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT
from nvcc import find_nvcc

EXAMPLE = ROOT / "testcases/host-deref-device-ptr/inspect-velocity-field.bad.cu"
TOOLS = ["cudalint", "cudaguard"]
USER_PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CUDA)
find_package(cudalint 0.1 REQUIRED)
enable_testing()
add_executable(app "{EXAMPLE}")
target_link_libraries(app PRIVATE cudalint::headers)
cudalint_add_target(lint TARGETS app OPTIONS --no-cache)
cudaguard_add_test(NAME guarded SIMULATE COMMAND app)
"""


def run(*command, status=0, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options)
    assert done.returncode == status, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def options_of(prefix, tool):
    return set(re.findall(r"^  (?:-., )?(--?[a-z-]+)", run(prefix / "bin" / tool, "--help"), re.MULTILINE))


def test_a_cmake_project_lints_a_target_and_guards_a_test(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(USER_PROJECT)
    settings = {"PREFIX_PATH": prefix, "CUDA_COMPILER": find_nvcc(), "CUDA_ARCHITECTURES": "75-virtual"}
    definitions = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
    run("cmake", "-S.", "-Bbuild", "-GNinja", "-DCMAKE_BUILD_TYPE=Debug", *definitions, cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert "[host-deref-device-ptr]" in run("cmake", "--build", "build", "--target", "lint", cwd=tmp_path, status=1)
    assert "[host-deref-device-ptr]" in run("ctest", "--output-on-failure", cwd=tmp_path / "build", status=8)


@pytest.mark.parametrize("tool", TOOLS)
def test_the_man_page_has_every_option(prefix, tool):
    page = (prefix / f"share/man/man1/{tool}.1").read_text().replace("\\-", "-").replace("\\fP", "")
    assert options_of(prefix, tool) - set(re.findall(r"(?<![\w-])--?[a-z-]+", page)) == set()


@pytest.mark.parametrize("tool", TOOLS)
def test_bash_completes_options_and_rules(prefix, tool):
    def complete(*words):
        script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
            _cudalint_complete "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        completion = prefix / "share/bash-completion/completions" / tool
        return run("bash", "-c", script, "bash", completion, prefix / "bin" / tool, *words).split()

    assert set(complete("-")) == options_of(prefix, tool)
    assert complete("--format", "=", "s") == ["sarif"]
    assert complete("--disable", "leak,double") == ["leak,double-free"]


@pytest.mark.skipif(not all(map(shutil.which, ["dpkg-shlibdeps", "file"])), reason="needs dpkg-dev and file")
def test_the_deb_declares_its_needs_and_both_tools_run_from_it(build_dir, tmp_path, nvcc):
    run("cpack", "--config", build_dir / "CPackConfig.cmake", "-G", "DEB", "-B", tmp_path)
    [package] = tmp_path.glob("cudalint_*.deb")
    needs = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("libclang1-", "libclang-common-", "libjansson", "libdw"))
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    environment = os.environ | {"PATH": f"{tmp_path}/root/usr/bin:{os.environ['PATH']}"}
    for command in (["cudalint", "--no-cache", EXAMPLE], ["cudaguard", "--simulate", nvcc(EXAMPLE)]):
        assert "[host-deref-device-ptr]" in run(*command, status=1, env=environment, cwd=tmp_path)
