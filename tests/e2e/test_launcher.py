"""cudaguard as CI runs it: process trees, signals, time limits, sanitizers, and what makes a run incomplete."""

import json
import os
import signal
import subprocess
import sys

import pytest
from guarded import HERE, driver_flags, guarded, needs_gpu

BUG, OTHER_BUG, CORRECT = "managed_memory_deleted", "memory_lost_to_a_reset", "threads_work_side_by_side"


@pytest.fixture
def build(nvcc, build_dir):
    return lambda *flags: nvcc(HERE / "scenarios/main.cu", flags=[*driver_flags(build_dir), *flags])


@pytest.fixture
def program(build):
    return build()


@pytest.fixture
def simulated(cudaguard):
    return lambda *arguments, **options: guarded(cudaguard, "--simulate", *arguments, **options)


@pytest.fixture
def small_program(tmp_path, nvcc):
    def compile_text(text, *flags, shared=True):
        (tmp_path / "small.cu").write_text(text)
        return nvcc(tmp_path / "small.cu", flags=flags, shared=shared)

    return compile_text


@pytest.mark.parametrize(
    ("script", "status"), [("exit 0", 0), ("exit 7", 7), ("kill -TERM $$", 143), ("kill -SEGV $$", 139)]
)
def test_the_exit_status_passes_through(cudaguard, script, status):
    assert guarded(cudaguard, "sh", "-c", script).status == status


def test_input_and_the_users_preload_pass_through(cudaguard):
    outcome = guarded(
        cudaguard, "sh", "-c", "cat; echo $LD_PRELOAD", input="text ", env=os.environ | {"LD_PRELOAD": "libm.so.6"}
    )
    assert outcome.output.startswith("text ")
    assert outcome.output.endswith(":libm.so.6\n")


def test_a_signal_reaches_the_program(cudaguard):
    script = "trap 'exit 5' TERM; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen([cudaguard, "sh", "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 5


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["no-such-program"], 127, "no-such-program"),
        (["/dev/null"], 126, "/dev/null"),
        (["--bogus", "true"], 125, "--bogus"),
        (["--inject", "malloc", "true"], 125, "malloc"),
        (["--virtual-gpus", "0", "true"], 125, "--virtual-gpus"),
        (["-o", "/no/such/folder/report", "true"], 125, "/no/such/folder/report"),
    ],
)
def test_bad_usage_gets_one_line(cudaguard, arguments, status, cause):
    done = subprocess.run([cudaguard, *arguments], capture_output=True, text=True, check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (status, 1)
    assert cause in done.stderr


def test_a_tree_has_one_report_even_with_cleared_environments(simulated, program):
    outcome = simulated("--error-exitcode", 42, "sh", "-c", f"'{program}' {BUG} & env -i '{program}' {OTHER_BUG}; wait")
    assert (outcome.status, outcome.rules) == (42, {"mismatched-free", "use-after-free"})
    assert outcome.summary["checked"]["processes"] == 2


def test_ranks_write_files_that_merge(cudaguard, program, tmp_path):
    for rank, name in enumerate((BUG, OTHER_BUG)):
        ranks = {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": "2"}
        command = [cudaguard, "--simulate", "--format", "json", "-o", tmp_path / "rank%r.json", program, name]
        assert subprocess.run(command, env=os.environ | ranks, check=False).returncode == 1
    merged = guarded(cudaguard, "--merge", tmp_path / "rank0.json", tmp_path / "rank1.json")
    assert merged.rules == {"mismatched-free", "use-after-free"}


def test_a_timeout_says_where_the_thread_was(simulated, program):
    outcome = simulated("--timeout", 2, program, "hangs")
    assert outcome.status == 124
    assert "was in cudaStreamSynchronize" in json.dumps(outcome.summary)


def test_require_cuda(simulated, program):
    assert simulated("--require-cuda", "true").status == 125
    assert simulated("--require-cuda", program, CORRECT).status == 0


def test_kernels_are_counted(simulated, program):
    executed, skipped = (simulated(*options, program, CORRECT).summary for options in ([], ["--skip-kernels"]))
    assert (executed["checked"]["kernels_executed"], executed["checked"]["kernels_not_executed"]) == (200, 0)
    assert (skipped["checked"]["kernels_not_executed"], skipped["complete"]) == (200, True)


@pytest.mark.parametrize(("name", "cause"), [("unsupported", "cudaImportExternalMemory"), ("through_dlsym", "dlsym")])
def test_what_simulation_cannot_check_is_named(simulated, program, name, cause):
    outcome = simulated(program, name)
    assert (outcome.status, outcome.rules) == (125, set())
    assert cause in outcome.gaps
    assert simulated("--allow-incomplete", program, name).status == 0


def test_carrying_on_after_an_injected_failure(simulated, program):
    outcome = simulated("--inject", "alloc:1", program, "carries_on_without_its_memory")
    assert outcome.rules == {"unallocated-ptr"}
    assert "cudaMalloc failed with cudaErrorMemoryAllocation" in json.dumps(outcome.findings)


def test_a_handled_injected_failure_is_no_finding(simulated, program):
    outcome = simulated("--inject", "cudaStreamCreateWithFlags", program, "another_thread_has_waited")
    assert (outcome.status, outcome.rules) == (9, set())


def test_the_trace_has_every_call(simulated, program, tmp_path):
    simulated("--trace", tmp_path / "trace", program, "default_stream_and_a_blocking_one")
    lines = (tmp_path / "trace").read_text().splitlines()
    assert len(lines) == 6
    assert "fill<<<1, 256, 0, 0x0>>>(0x" in lines[2]


def test_a_probe_for_cuda_does_not_find_the_guard(cudaguard):
    probe = "import ctypes; print([hasattr(ctypes.CDLL(None), name) for name in ('cuInit', 'cudaMalloc')])"
    assert guarded(cudaguard, sys.executable, "-c", probe).output == "[False, False]\n"


def test_a_free_spares_its_neighbour_once_addresses_have_come_round(simulated, small_program):
    program = small_program("""
        int main() {
            char *first, *block = nullptr, *last;
            cudaMallocHost(&first, 2 << 20);
            do {
                cudaFreeHost(last = block);
                cudaMallocHost(&block, 1 << 30);
            } while (block > last);
            cudaFreeHost(first);
            block[0] = 1;
            return cudaFreeHost(block);
        }""")
    assert simulated(program).status == 0


def test_a_locality_domain_has_its_devices_access_to_a_pool(simulated, small_program):
    program = small_program("""
        int main() {
            cudaMemPool_t pool;
            cudaMemAccessFlags flags = cudaMemAccessFlagsProtNone;
            cudaMemLocation second_domain = {(cudaMemLocationType)6, 1 << 8};
            cudaDeviceGetDefaultMemPool(&pool, 0);
            cudaMemPoolGetAccess(&flags, pool, &second_domain);
            return flags;
        }""")
    assert simulated(program).status == 3


def test_a_module_that_python_loads(simulated, small_program):
    module = small_program('extern "C" void run() { int x; cudaFree(&x); }', "-shared", "-Xcompiler", "-fPIC")
    outcome = simulated(sys.executable, "-c", f"import ctypes; ctypes.CDLL({str(module)!r}).run()")
    assert outcome.failures == {("small.cu", 1, "free-non-cuda-memory")}


@needs_gpu
@pytest.mark.parametrize(
    ("mistake", "rule"),
    [("idle<<<1, 2048>>>();", "invalid-launch-config"), ("cudaDeviceSetLimit((cudaLimit)99, 1);", "api-error")],
)
def test_a_static_runtime_that_starts_after_a_shared_one(cudaguard, small_program, mistake, rule):
    flags = ["-shared", "-Xcompiler", "-fPIC"]
    first = small_program('extern "C" void run() { cudaFree(0); }', *flags)
    second = small_program(f'__global__ void idle() {{}} extern "C" void run() {{ {mistake} }}', *flags, shared=False)
    script = "import ctypes, sys; [ctypes.CDLL(module).run() for module in sys.argv[1:]]"
    assert guarded(cudaguard, sys.executable, "-c", script, first, second).failures == {("small.cu", 1, rule)}


def test_what_main_holds_when_it_returns_is_only_a_note(simulated, small_program):
    text = """#include <vector>
    int main() {
        int *plain[4];
        std::vector<int *> owned(4);
        for (int i = 0; i < 4; i++) cudaMalloc(&plain[i], 64), cudaMalloc(&owned[i], 64);
    }"""
    assert {(f["rule"], f["severity"]) for f in simulated(small_program(text)).findings} == {("leak", "note")}


def test_without_debug_information_the_function_is_named(simulated, small_program, tmp_path):
    program = small_program("void release() { int x; cudaFree(&x); }\nint main() { release(); }")
    subprocess.run(["strip", "--strip-debug", "-o", tmp_path / "bare", program], check=True)
    assert [finding["function"] for finding in simulated(tmp_path / "bare").findings] == ["release"]


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_build_runs_unchanged(simulated, build, sanitizer):
    program = build("-Xcompiler", f"-fsanitize={sanitizer}")
    command = ["setarch", "--addr-no-randomize", program]
    correct = simulated(*command, CORRECT)
    assert (correct.status, correct.errors.count("Sanitizer")) == (0, 0), correct.errors
    assert simulated(*command, OTHER_BUG).rules == {"use-after-free"}
