"""Runs every annotated program in testcases/ through cudalint, and through cudaguard: simulated, and on a GPU."""

import os
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import score
from conftest import ROOT
from guarded import guarded, needs_gpu
from nvcc import toolkit_root

TESTCASES = ROOT / "testcases"
LIBRARY_HEADERS = {"-lcublas": "cublas_v2.h", "-lcufft": "cufft.h", "-lcurand": "curand.h", "-lcusparse": "cusparse.h"}
LIBRARY_HEADERS |= {"-lcusolver": "cusolverDn.h", "-lcudnn": "cudnn.h", "-lnccl": "nccl.h"}


def name_of(path):
    return str(path.relative_to(TESTCASES))


def jobs():
    for path in score.find_cases([TESTCASES]):
        yield pytest.param("lint", path, id=f"lint-{name_of(path)}")
        if not score.read_case(path, "guard").lint_only:
            yield pytest.param("guard", path, id=f"guard-{name_of(path)}")


def known_misses(tool, path):
    lines = (TESTCASES / "known-misses.txt").read_text().splitlines()
    entries = [fields for line in lines if (fields := line.partition("#")[0].split())]
    return {rule for entry_tool, name, rule in entries if (entry_tool, name) == (tool, name_of(path))}


def missing_header(path):
    needed = [LIBRARY_HEADERS[flag] for flag in score.read_case(path, "lint").link if flag in LIBRARY_HEADERS]
    needed += [
        header for header in LIBRARY_HEADERS.values() if path.is_file() and f"<{header}>".encode() in path.read_bytes()
    ]
    return next((header for header in needed if not (toolkit_root() / "include" / header).exists()), None)


@pytest.fixture(scope="module")
def verdicts(request, build_dir, program_cache):
    """Starts all the selected cases at once, so that every core compiles while the tests wait in order."""
    # NVIDIA's Python packages have no libcuda to link against; the simulator's serves.
    libraries = [os.environ.get("LIBRARY_PATH"), str(build_dir / "lib/cudaguard/simulate")]
    patch = pytest.MonkeyPatch()
    patch.setenv("LIBRARY_PATH", os.pathsep.join(filter(None, libraries)))
    request.addfinalizer(patch.undo)

    runs = {tool: score.Run(tool, build_dir / "bin", program_cache, tool == "guard") for tool in ("lint", "guard")}

    def judge(tool, path):
        run = runs[tool]
        return score.judge(score.read_case(path, tool, run.simulate), run)

    selected = [item.callspec.params for item in request.session.items if item.function is test_case]
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    yield {(job["tool"], job["path"]): pool.submit(judge, **job) for job in selected if not missing_header(job["path"])}
    pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize(("tool", "path"), list(jobs()))
def test_case(verdicts, tool, path):
    if header := missing_header(path):
        pytest.skip(f"this toolkit lacks {header}")
    misses, false_alarms, failure = verdicts[tool, path].result()
    assert not failure
    assert not false_alarms
    known = known_misses(tool, path)
    assert not {site for site in misses if site[2] not in known}
    if found := known - {rule for _, _, rule in misses}:
        warnings.warn(f"{name_of(path)}: {', '.join(found)} is found now; take it off known-misses.txt", stacklevel=1)
    if misses:
        pytest.xfail("listed in testcases/known-misses.txt")


def compiled(least_gpus=1):
    paths = [job.values[1] for job in jobs() if job.values[0] == "guard"]
    return [pytest.param(path, id=name_of(path)) for path in paths if score.read_case(path, "guard").gpus >= least_gpus]


@needs_gpu
@pytest.mark.parametrize("path", compiled())
def test_case_on_a_gpu(build_dir, program_cache, path):
    if header := missing_header(path):
        pytest.skip(f"this toolkit lacks {header}")
    if path.name.endswith(".bad.cu") and b"// needs-kernels" in path.read_bytes():
        pytest.skip("only --simulate sees inside kernels")
    run = score.Run("guard", build_dir / "bin", program_cache)
    assert score.judge(score.read_case(path, "guard"), run) == (set(), set(), "")


@pytest.mark.parametrize("path", compiled(least_gpus=2))
def test_case_on_virtual_devices_of_a_simulated_card(cudaguard, build_dir, program_cache, stand_in_card, path):
    case = score.read_case(path, "guard", simulated=True)
    program = score.build(case, score.Run("guard", build_dir / "bin", program_cache))
    found = guarded(cudaguard, "--no-cupti", "--virtual-gpus", case.gpus, program, env=stand_in_card)
    sites = {(os.path.basename(finding["file"]), finding["line"], finding["rule"]) for finding in found.findings}
    assert case.expected <= sites
    assert {site for site in found.failures if site[2] not in case.allowed_rules} <= case.expected | case.allowed


def test_every_rule_is_expected_somewhere():
    for tool in ("lint", "guard"):
        cases = [score.read_case(path, tool) for path in score.find_cases([TESTCASES])]
        expected = {rule for case in cases for _, _, rule in case.expected}
        assert expected == {rule for rule, tools in score.RULE_TOOLS.items() if tool in tools}
