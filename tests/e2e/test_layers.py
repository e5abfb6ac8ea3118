"""Data flows one way, as docs/architecture.md says."""

import re
from collections import defaultdict
from pathlib import Path

import graphlib
import pytest
from conftest import ROOT

MAY_INCLUDE = {
    "common": set(),
    "channel": {"common"},
    "ptx": {"common"},
    "simulator": {"common", "ptx"},
    "state": {"common", "channel"},
    "checks": {"common", "channel", "state"},
}
WRITERS = r"tracker_\w+|(memory|handle)_(add\w*|release|revive|forget)|order_(complete\w*|submit|wait|record|fence)"


def sources(folder):
    return {path.name: path.read_text() for path in (ROOT / "interposer" / folder).rglob("*.[ch]")}


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_a_layer_includes_only_those_below_it(folder):
    included = set(re.findall(r'#include "interposer/(\w+)/', "".join(sources(folder).values())))
    assert included - {folder} <= MAY_INCLUDE[folder]


def test_no_folders_include_each_other():
    below = defaultdict(set)
    for path in (
        path for top in ("analyzer", "interposer", "report", "rules") for path in (ROOT / top).rglob("*.[ch]")
    ):
        folder = path.parent.relative_to(ROOT)
        below[folder] |= {Path(name).parent for name in re.findall(r'#include "(.*/.*)"', path.read_text())} - {folder}
    order = list(graphlib.TopologicalSorter(below).static_order())
    assert order.index(Path("interposer/state")) < order.index(Path("interposer/hooks"))


def test_the_engine_is_used_through_one_header():
    assert set(re.findall(r'#include "interposer/ptx/(.*)"', "".join(sources("simulator").values()))) == {"ptx.h"}


def test_checks_only_read_the_state():
    writes = rf"\b({WRITERS})\(|\b(process\.|thread_role\.|(thread|resource|allocation|handle)->)[\w.\[\]]+ [|&+-]?= "
    assert [name for name, text in sources("checks").items() if re.search(writes, text)] == []
