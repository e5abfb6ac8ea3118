"""Holds every instruction that the engine supports to what a real card made of it."""

import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT
from guarded import HERE, needs_gpu
from nvcc import toolkit_root

sys.path.insert(0, str(HERE / "instructions"))
from device import module_text
from forms import all_forms

RECORDING = ROOT / "tests/fixtures/conformance/instructions.txt.xz"
NOT_RECORDED = {"brkpt"}  # which only ends a kernel, as the trap of kernels/faults.cuh does


def replay(runtime, **environment):
    command = [sys.executable, HERE / "instructions/record.py", runtime, RECORDING]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)
    assert done.stdout == f"{len(all_forms())} of {len(all_forms())} forms agree\n", done.stdout + done.stderr[-500:]
    return done.stderr


@pytest.mark.parametrize("has_avx2", [True, False])
def test_the_engine_agrees_with_the_recording(build_dir, has_avx2):
    if has_avx2 and " avx2 " not in open("/proc/cpuinfo").read():
        pytest.skip("this processor has no AVX2")
    tunables = "" if has_avx2 else "glibc.cpu.hwcaps=-AVX2"
    loaded = replay(build_dir / "lib/cudaguard/simulate/libcudart.so.13", GLIBC_TUNABLES=tunables, LD_DEBUG="files")
    assert bool(re.search(r"calling init: .*x86-64-v3/libcudaguard-ptx", loaded)) == has_avx2


@needs_gpu
def test_a_card_agrees_with_the_recording():
    replay(next(toolkit_root().glob("lib*/libcudart.so.1?")))


def test_the_recording_has_every_form_and_every_vector_loop():
    recorded = set(re.findall(r"[a-z][\w:]*(?:\.[\w:]+)*", module_text(all_forms())))
    spelled = [set(mnemonic.split(".")) for mnemonic in recorded]
    sources = {path.name: path.read_text() for path in (ROOT / "interposer/ptx").rglob("*.c")}
    tables = re.findall(r"const Form \w+\[\] = \{.*?\n\};", "".join(sources.values()), re.DOTALL)
    names = set(re.findall(r'^    \{"([^"]+)",', "".join(tables), re.MULTILINE))
    assert len(names) > 100
    assert {name for name in names if not any(set(name.split(".")) <= words for words in spelled)} == NOT_RECORDED
    loops = re.findall(r'\{"([^"]+)", \w+, "[48p]+"\}', sources["vectors.c"])
    assert [row for row in loops if not recorded & set(row.split())] == []
