"""--simulate executes kernels: the scenarios of kernels/, what their findings say, and what it cannot execute."""

import json
import os
import re
import subprocess
import sys

import pytest
from guarded import HERE, guarded, needs_gpu, scenarios

SCENARIOS = [scenario for scenario in scenarios("kernels") if "of its own" not in scenario.values[2]]
CORRECT = [scenario.values[0] for scenario in SCENARIOS if not scenario.values[1]]
OPTIMISED = [scenario.values[0] for scenario in SCENARIOS if "only optimised" in scenario.values[2]]
FAULTING = [scenario.values[0] for scenario in SCENARIOS if "card" in scenario.values[2]]
PRINTED = "host first\n-3|  one|x   |0002.500|1.000000e-03|ffffffffffffffff|1099511627776|-2|%|+0.5|010|ab\n"
ASSERTION = "faults.cuh:3: void need_positive(int): block: [0,0,0], thread: [0,0,0] Assertion `value > 0` failed.\n"


@pytest.fixture(scope="module")
def program(nvcc):
    """With nvcc's own choice of runtime, the static one."""
    return nvcc(HERE / "kernels/main.cu", flags=["--extended-lambda", "-lineinfo"], shared=False)


@pytest.fixture
def simulated(cudaguard):
    return lambda *arguments, **options: guarded(cudaguard, "--simulate", "--timeout", 100, *arguments, **options)


@pytest.mark.parametrize(("name", "sites", "remark"), SCENARIOS)
def test_scenario(simulated, program, name, sites, remark):
    outcome = simulated(program, name)
    assert outcome.failures == sites, outcome.errors
    assert (outcome.status, outcome.summary["complete"], outcome.summary["remarks"]) == (1 if sites else 0, True, [])


@needs_gpu
@pytest.mark.parametrize("name", CORRECT + FAULTING)
def test_scenario_on_a_card(program, name):
    done = subprocess.run([program, name], capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout == (PRINTED if name == "printing" else "")
    assert name != "assertion_fails" or done.stderr.endswith(ASSERTION)


def test_correct_scenarios_built_for_a_debugger(simulated, nvcc):
    program = nvcc(HERE / "kernels/main.cu", flags=["--extended-lambda", "-G"])
    outcomes = {name: simulated(program, name) for name in CORRECT if name not in OPTIMISED}
    assert {name: outcome.failures for name, outcome in outcomes.items() if outcome.status} == {}


def test_thrust_in_separately_compiled_and_compressed_code(simulated, nvcc):
    files = [HERE / "kernels/libraries.cu", HERE / "kernels/linked.cu"]
    outcome = simulated(nvcc(*files, flags=["-arch=sm_90", "-rdc=true", "-Xfatbin=-compress-all"], shared=False))
    assert (outcome.status, outcome.output) == (0, f"{sum(range(1001))} {sum(range(50021))}\n"), outcome.failures


def test_what_kernels_print(simulated, program):
    assert simulated(program, "printing").output == PRINTED
    assert ASSERTION in simulated(program, "assertion_fails").errors


def story(outcome):
    [finding] = [finding for finding in outcome.findings if finding["severity"] == "error"]
    return [finding["message"], *((note["line"], note["message"]) for note in finding["notes"])]


def line_of(file, text):
    return next(n for n, line in enumerate((HERE / "kernels" / file).read_text().splitlines(), 1) if text in line)


def test_an_overrun_names_the_thread_the_object_and_its_origin(simulated, program):
    message, origin, launch = story(simulated(program, "atomic_past_the_bins"))
    assert message.endswith("atomically updates 4 bytes at offset 64 of device memory, which has 64")
    assert origin[0] == line_of("kernels.cuh", "cudaMalloc") and "from this cudaMalloc" in origin[1]
    assert launch == (line_of("bounds.cuh", "T % 17"), "in thread 16 of block 0 of this launch")


def test_the_html_report_draws_bounds_and_both_sides_also_from_json(simulated, program, cudaguard, tmp_path):
    def page_of(name):
        outcome = simulated(program, name)
        (tmp_path / "run.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in [*outcome.findings, outcome.summary]))
        command = [cudaguard, "--merge", tmp_path / "run.jsonl", "--format", "html", "-o", "/dev/stdout"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout

    stretches = re.findall(r'<span>([^<]*)</span><i class="from">(\d+)', page_of("atomic_past_the_bins"))
    assert stretches == [("64 bytes of the object", "0"), ("4 bytes accessed outside it", "64")]
    one, other = re.findall("<section><h4>(?s:.*?)</section>", page_of("sum_is_read_without_a_barrier"))
    assert "reads offset 0" in one and re.search(r'"line hit">.*atomicAdd.*\n.*atomically updates it here', other)


def test_a_race_names_both_accesses(simulated, program):
    message, other, _ = story(simulated(program, "sum_is_read_without_a_barrier"))
    assert "reads offset 0 of the shared variable 'sum', which another thread atomically updates" in message
    assert other[0] == line_of("races.cuh", "atomicAdd(&sum, T)")


@pytest.mark.parametrize("name", ["first_and_last_of_many_blocks", "many_blocks_overrun_and_race"])
def test_findings_repeat_on_any_number_of_cores(simulated, program, name):
    def stories(*prefix):
        findings = simulated(*prefix, program, name).findings
        return sorted([f["message"], *(note["message"] for note in f["notes"])] for f in findings)

    alone = stories("taskset", "-c", min(os.sched_getaffinity(0)))
    assert alone and [stories() for _ in range(3)] == [alone] * 3


def test_a_race_that_a_card_survives_gives_its_result(simulated, program):
    assert simulated("--error-exitcode", 0, program, "race_that_a_card_survives").status == 0
    assert simulated("--disable", "kernel-race", program, "race_that_a_card_survives").status == 0
    assert simulated(program, "volatile_race_that_a_card_survives").status == 0


def test_untouched_device_memory_costs_nothing(cudaguard, program):
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); print(resource.getrusage(-1)[2])"
    )
    command = [sys.executable, "-c", measure, cudaguard, "--simulate", program, "both_ends_of_a_vast_allocation"]
    assert int(subprocess.check_output(command)) < 100 << 10


def test_a_timeout_names_the_kernel(simulated, program):
    outcome = simulated("--timeout", 3, program, "never_ends")
    assert outcome.status == 124
    assert any("kernel 'run<" in text and "of its 3 blocks" in text for text in outcome.summary["remarks"])


def test_a_kernel_that_never_ran_is_a_gap(simulated, program):
    outcome = simulated(program, "process_ends_before_its_kernel")
    assert (outcome.status, "had not finished" in outcome.gaps) == (125, True)


def test_skipped_kernels_are_no_gap_and_a_host_pointer_is_then_a_warning(simulated, program):
    assert simulated("--skip-kernels", program, "past_a_variable").status == 0
    outcome = simulated("--skip-kernels", program, "kernel_follows_a_host_pointer")
    assert [(f["rule"], f["severity"]) for f in outcome.findings] == [("host-ptr-to-device", "warning")]


def test_a_rule_can_be_turned_off(simulated, program):
    assert simulated("--disable", "kernel-race", program, "shift_in_place").status == 0


OVERRUN = """__global__ void fill(int *values) { values[threadIdx.x] = 1; }
extern "C" int run() {
    int *values;
    cudaMalloc(&values, 4);
    fill<<<1, 2>>>(values);
    return cudaFree(values);
}
int main() { return run(); }
"""


@pytest.fixture
def overrun(nvcc, program_cache):
    source = program_cache / "small" / "overrun.cu"
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(OVERRUN)
    return lambda *flags: nvcc(source, flags=flags, shared=False)


def test_without_line_information_the_finding_is_at_the_launch(simulated, overrun):
    outcome = simulated(overrun())
    assert outcome.failures == {("overrun.cu", 5, "kernel-out-of-bounds")}
    assert "-lineinfo" in str(outcome.summary["remarks"])


def test_a_kernel_without_ptx_is_named_with_the_remedy(simulated, overrun):
    outcome = simulated(overrun("-gencode=arch=compute_90,code=sm_90"))
    assert (outcome.status, "kernel 'fill'" in outcome.gaps, "code=compute_90" in outcome.gaps) == (125, True, True)


def test_a_static_runtime_in_a_library(simulated, overrun, tmp_path):
    library = overrun("-shared", "-Xcompiler=-fPIC")
    subprocess.run(
        ["cc", "-xc", "-", "-xnone", library, "-o", tmp_path / "user"],
        input=b"int run(); int main() { return run(); }",
        check=True,
    )
    for command in ([tmp_path / "user"], [sys.executable, "-c", f"import ctypes; ctypes.CDLL({str(library)!r}).run()"]):
        assert simulated(*command).failures == {("overrun.cu", 5, "kernel-out-of-bounds")}


def test_a_stripped_static_runtime_is_told_how_to_relink(simulated, overrun, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "stripped", overrun()], check=True)
    outcome = simulated(tmp_path / "stripped")
    assert outcome.status == 125
    assert all(way in outcome.gaps for way in ("-cudart=shared", "CUDA_USE_STATIC_CUDA_RUNTIME=OFF"))


LOADER = """#include <cuda.h>
#include <stdio.h>
int main(int count, char **words) {
    CUcontext context; CUmodule module; CUfunction function; CUdeviceptr answer; int value = 0;
    cuInit(0); cuDevicePrimaryCtxRetain(&context, 0); cuCtxSetCurrent(context);
    int status = cuModuleLoadData(&module, words[1]);
    if (status) return printf("%d", status), 0;
    cuModuleGetFunction(&function, module, "k"); cuModuleGetGlobal(&answer, NULL, module, "answer");
    cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, NULL, NULL); cuMemcpyDtoH(&value, answer, 4);
    return printf("%d", value), cuModuleUnload(module);
}
"""
MODULE = """.version 8.0\r\n.target sm_80\r\n.address_size 64\r\n.global .u32 answer = 40; /* caf\xe9 */\r
.entry k() {{\r\n.reg .b32 %r<2>;\r\n{}\r\nred.global.add.u32 [answer], (1 << 2) - 2;\r\n}}"""


@pytest.mark.parametrize(
    ("line", "output", "gap"),
    [
        ("", "42", None),
        ("bra DONE; wgmma.fence.sync.aligned; DONE:", "42", None),
        ("wgmma.fence.sync.aligned;", "40", "kernel 'k', which was not executed: it needs the instruction wgmma.fence"),
        ("add.novel.u32 %r0, %r1, 1;", "40", "add.novel.u32, on line 7"),
        ("add.u32 %r0, %r1 1;", "218", "line 7 of the PTX: expected ';', not '1'"),
        ("bra NOWHERE;", "218", "NOWHERE is not declared"),
    ],
)
def test_a_module_that_the_driver_loads(simulated, cc, build_dir, line, output, gap):
    loader = cc("loader", LOADER, f"-L{build_dir}/lib/cudaguard/simulate", "-lcuda")
    outcome = simulated(loader, MODULE.format(line))
    assert outcome.output == output
    assert gap in outcome.gaps and outcome.status in (1, 125) if gap else outcome.status == 0


def test_an_unwritten_value_is_followed_through_a_warps_reduction(simulated, cc, build_dir):
    loader = cc("loader", LOADER, f"-L{build_dir}/lib/cudaguard/simulate", "-lcuda")
    lines = ".shared .u32 s; ld.shared.u32 %r0, [s]; redux.sync.add.u32 %r1, %r0, 1; st.global.u32 [answer], %r1;"
    assert simulated(loader, MODULE.format(lines)).rules == {"uninitialized-device-read"}


@pytest.mark.parametrize(
    ("between", "is_race"),
    [
        ("", True),
        ("cp.async.wait_group 0;", True),
        ("cp.async.commit_group; cp.async.wait_group 1;", True),
        ("cp.async.commit_group; cp.async.bulk.wait_group 0;", True),
        ("cp.async.commit_group; cp.async.wait_group 0;", False),
        ("cp.async.commit_group; cp.async.commit_group; cp.async.wait_group 1;", False),
        ("cp.async.wait_all;", False),
    ],
)
def test_an_asynchronous_copy_must_be_waited_for(simulated, cc, build_dir, between, is_race):
    loader = cc("loader", LOADER, f"-L{build_dir}/lib/cudaguard/simulate", "-lcuda")
    lines = f".shared .u32 s; cp.async.ca.shared.global [s], [answer], 4; {between} ld.shared.u32 %r0, [s];"
    assert simulated(loader, MODULE.format(lines)).rules == ({"kernel-race"} if is_race else set())
