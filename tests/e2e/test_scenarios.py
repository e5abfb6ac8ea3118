"""Runs each program of scenarios/ simulated and, where there is a GPU, with a static and with a shared runtime."""

import re

import pytest
from guarded import HERE, driver_flags, guarded, needs_gpu

MODES = {"simulated": ["--simulate"], "static": [], "shared": [], "no-cupti": ["--no-cupti"]}
# Without CUPTI, what a real runtime hands out is the driver's own function.
UNSEEN = {("driver_function_from_the_runtime", "no-cupti")}


def scenarios():
    for file in sorted((HERE / "scenarios").glob("*.cuh")):
        text = file.read_text()
        for found in re.finditer(r"^SCENARIO\((\w+)\)(.*)\n(?s:.*?)^}", text, re.MULTILINE):
            marks = re.finditer(r"// finds: ([a-z-]+)", found[0])
            sites = {(file.name, text.count("\n", 0, found.start() + mark.start()) + 1, mark[1]) for mark in marks}
            yield pytest.param(found[1], sites, "on a GPU" in found[2], id=found[1])


@pytest.fixture(params=[pytest.param(mode, marks=[] if mode == "simulated" else needs_gpu) for mode in MODES])
def mode(request):
    return request.param


@pytest.fixture
def run(cudaguard, nvcc, build_dir, mode):
    def run_scenario(name, flags=()):
        program = nvcc(HERE / "scenarios/main.cu", flags=[*driver_flags(build_dir), *flags], shared=mode != "static")
        return guarded(cudaguard, *MODES[mode], "--timeout", 60, program, name)

    return run_scenario


@pytest.mark.parametrize(("name", "sites", "needs_card"), list(scenarios()))
def test_scenario(run, mode, name, sites, needs_card):
    if (needs_card and mode == "simulated") or (name, mode) in UNSEEN:
        pytest.skip("this mode cannot see it")
    outcome = run(name)
    assert outcome.failures == sites, outcome.errors
    assert outcome.status == (1 if sites else 0), outcome.errors
    assert sites or outcome.summary["complete"]


def test_per_thread_default_stream(run):
    assert run("default_stream_and_a_blocking_one", ["--default-stream", "per-thread"]).rules == {"stream-race"}


def test_the_programs_own_fault_handler_runs_after_the_finding(run):
    assert run("own_handler_still_runs").output == "recovered\n"
