"""On a GPU: PyTorch, CuPy, Triton and JAX give the same results under the guard, and findings only where marked."""

import importlib.util
import os
import re
import subprocess
import sys

import pytest
from guarded import HERE, guarded, needs_gpu

pytestmark = needs_gpu
FOLDER = HERE / "frameworks"
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
MARKED = [*sorted(FOLDER.glob("*_scenarios.py")), *sorted(FOLDER.glob("*/*.py"))]


def command_for(program, *arguments):
    for module in re.findall(r"^import (torch|cupy|jax|triton)$", program.read_text(), re.MULTILINE):
        if not importlib.util.find_spec(module):
            pytest.skip(f"needs {module}")
    return [sys.executable, program, *arguments]


def marked_in(program):
    marks = (re.search(r"# expect: ([a-z-]+)$", line) for line in program.read_text().splitlines())
    return {(program.name, number, mark[1]) for number, mark in enumerate(marks, 1) if mark}


@pytest.mark.parametrize(
    "workload", ["transformer compiled", "transformer ddp", "transformer fsdp", "torch", "cupy", "jax"]
)
def test_a_workload_is_unharmed(cudaguard, workload):
    name, *arguments = workload.split()
    command = command_for(FOLDER / f"{name}_workload.py", *arguments)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as plain:
        outcome = guarded(cudaguard, "--require-cuda", *command)
        assert (outcome.status, outcome.failures) == (0, set()), outcome.errors
        assert outcome.output == plain.communicate()[0]


@pytest.mark.parametrize("program", MARKED, ids=lambda path: path.stem)
def test_findings_are_on_the_marked_lines(cudaguard, program):
    outcome = guarded(cudaguard, "--error-exitcode", 0, *command_for(program))
    assert (outcome.status, outcome.summary["complete"]) == (0, True), outcome.errors
    assert outcome.failures == marked_in(program)


@pytest.mark.parametrize("setting", ["expandable_segments:True", "backend:cudaMallocAsync"])
def test_other_allocators_raise_no_false_alarm(cudaguard, setting):
    command = command_for(FOLDER / "torch_workload.py")
    outcome = guarded(cudaguard, *command, env=os.environ | {"PYTORCH_CUDA_ALLOC_CONF": setting})
    assert (outcome.status, outcome.failures) == (0, set()), outcome.errors


@pytest.mark.parametrize("workers", ["0", "2"])
def test_pytest_fails_the_tests_with_bugs(cudaguard, workers):
    python, suite = command_for(FOLDER / "suite.py")
    options = ["--noconftest", "-p", "no:cacheprovider", "-rf", "-n", workers]
    outcome = guarded(cudaguard, "--", python, "-m", "pytest", *options, suite)
    failed = sorted(re.findall(r"^FAILED \S+::(\S+)", outcome.output, re.MULTILINE))
    assert failed == ["test_buggy_download", "test_buggy_stream[1]", "test_buggy_stream[2]"], outcome.output
    assert (outcome.status, outcome.failures, "3 passed" in outcome.output) == (1, marked_in(suite), True)
    assert all(finding["run"]["test"].split("::")[1] in failed for finding in outcome.findings)


def test_one_report_covers_ranks_and_workers(cudaguard):
    python, program = command_for(FOLDER / "ranks.py")
    outcome = guarded(cudaguard, "--error-exitcode", 0, python, *TORCHRUN, program)
    assert (outcome.status, outcome.summary["complete"]) == (0, True), outcome.errors
    assert outcome.failures == marked_in(program)
    assert [finding["run"]["rank"] for finding in outcome.findings if finding["rule"] == "missing-sync"] == [1]


def test_collectives_between_ranks(cudaguard):
    python, program = command_for(FOLDER / "collectives.py")
    outcome = guarded(cudaguard, "--error-exitcode", 0, python, *TORCHRUN, program)
    assert (outcome.status, outcome.summary["complete"]) == (0, True), outcome.errors
    assert outcome.failures == marked_in(program)
