"""Triton's kernels, written and compiled, on PyTorch's tensors."""

import torch
import triton
import triton.language as tl
from scenario import run_all, scenario
from torch.cuda import Stream, stream


@triton.jit
def double(source, target, count, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + places, 2 * tl.load(source + places, places < count), places < count)


@triton.jit
def bump(values, first, last, BLOCK: tl.constexpr):
    places = first + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(values + places, tl.load(values + places, places < last) + 1, places < last)


def ready(count):
    tensors = [torch.rand(5000, device="cuda") for _ in range(count)]
    torch.cuda.synchronize()
    return tensors


@scenario
def kernels_and_operators():
    source, first, second = ready(3)
    with stream(Stream()):
        double[(5,)](source, first, 5000, 1024)
    double[(5,)](source, second, 5000, 1024)
    source.sum()
    first.sum()  # expect: stream-race
    double[(5,)](first, second, 5000, 1024)  # expect: stream-race
    source.zero_()  # expect: stream-race


@scenario
def halves():
    [values] = ready(1)
    for first in (0, 2500):
        with stream(Stream()):
            bump[(3,)](values, first, first + 2500, 1024)


@scenario
def compiled_function():
    function, [values] = torch.compile(lambda tensor: tensor.sin() + 1), ready(1)
    function(values)
    torch.cuda.synchronize()
    with stream(Stream()):
        result = function(values)
    result.sum()  # expect: stream-race
    torch.cuda.synchronize()
    with stream(Stream()):
        values.mul_(2)
    function(values)  # expect: stream-race


run_all(torch.cuda.synchronize)
