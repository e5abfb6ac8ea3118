"""Holds the simulator, virtual devices and a GPU under the guard to what was recorded on a GPU."""

import lzma
import subprocess

import pytest
from conftest import ROOT
from guarded import HERE, driver_flags, guarded, needs_gpu

RECORDED = ROOT / "tests/fixtures/conformance"
SPACES = ["unknown", "host", "device", "pinned", "managed", "array"]
RETURNS = ["unknown", "at once", "staged", "staged in order", "done"]


@pytest.fixture(params=["simulated", "stand-in", pytest.param("gpu", marks=needs_gpu)])
def lines_of(request, cudaguard, nvcc, build_dir):
    """The stand-in is virtual devices over a simulated card, so that they are tested where there is no GPU."""

    def run(devices, source, *arguments):
        program = nvcc(HERE / "conformance" / source, flags=driver_flags(build_dir))
        options = {"simulated": ["--simulate"], "stand-in": ["--no-cupti"], "gpu": []}[request.param]
        if devices > 1 or request.param == "stand-in":
            options += ["--virtual-gpus", devices]
        environment = request.getfixturevalue("stand_in_card") if request.param == "stand-in" else None
        return guarded(cudaguard, *options, program, *arguments, env=environment).output.splitlines()

    return run


def test_right_and_wrong_calls(lines_of):
    recorded = (RECORDED / "calls.txt").read_text().splitlines()
    assert len({line for line in recorded if " -> " in line}) >= 200
    assert lines_of(1, "main.cu") == recorded


def test_random_calls(lines_of):
    recorded = lzma.decompress((RECORDED / "random.txt.xz").read_bytes()).decode().splitlines()
    assert lines_of(1, "random.cu", 1, 10000) == recorded


def test_two_devices(lines_of, request):
    recorded = (RECORDED / "two_devices.txt").read_text().splitlines()
    if "simulated" in request.node.name:
        # Each simulated device has its own limit for a kernel, as two cards have. Virtual devices share one.
        second = recorded.index("idle<<<1, 1, 100000>>>() -> 0", recorded.index("idle<<<1, 1, 100000>>>() -> 0") + 1)
        recorded[second] = "idle<<<1, 1, 100000>>>() -> 1"
    assert lines_of(2, "main.cu", 2) == recorded


@needs_gpu
def test_the_table_says_which_transfers_wait(api, nvcc):
    text = subprocess.check_output([nvcc(HERE / "conformance/waits.cu")], text=True)
    assert len(text.splitlines()) > 40
    for line in text.splitlines():
        name, to, origin, waited = line.split()
        row = api.api_find(name.encode())
        returns = RETURNS[api.api_transfer_return(row, SPACES.index(to), SPACES.index(origin))]
        assert returns in (("done", "staged in order") if waited == "1" else RETURNS[1:4]), line
