"""PyTorch, CuPy and JAX give the same results under the guard, and no error or warning."""

import importlib.util
import subprocess
import sys

import pytest
from guarded import HERE, guarded, needs_gpu


@needs_gpu
@pytest.mark.parametrize("framework", ["torch", "cupy", "jax"])
def test_framework(cudaguard, framework):
    if not importlib.util.find_spec(framework):
        pytest.skip(f"needs {framework}")
    command = [sys.executable, HERE / f"frameworks/{framework}_workload.py"]
    outcome = guarded(cudaguard, "--require-cuda", *command)
    assert (outcome.status, outcome.rules) == (0, set())
    assert outcome.output == subprocess.run(command, capture_output=True, text=True, check=True).stdout
