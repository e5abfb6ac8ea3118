"""For pytest: the tests whose names say so have a bug, and pass without the guard."""

import pytest
import torch


@pytest.fixture
def values():
    yield torch.rand(1 << 16, device="cuda")
    torch.cuda.synchronize()


def test_first(values):
    assert values.max() < 1


@pytest.mark.parametrize("turn", [1, 2])
def test_buggy_stream(values, turn):
    with torch.cuda.stream(torch.cuda.Stream()):
        values.sum()  # expect: stream-race


def test_buggy_download(values):
    values.to("cpu", non_blocking=True).numpy().sum()  # expect: missing-sync


def test_excused(values):
    with torch.cuda.stream(torch.cuda.Stream()):
        values.sum()  # NOLINT(stream-race)


def test_last(values):
    assert values.min() >= 0
