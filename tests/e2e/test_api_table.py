"""Holds the API table to NVIDIA's headers: names, parameters, and the layout of CUPTI's parameter records."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from nvcc import toolkit_root

REMOVED = 1 << 5
NEWEST = 13050
HEADERS = {
    "cuda[A-Z]": "cuda_runtime_api.h cuda_profiler_api.h",
    "cu[A-Z]": "cuda.h cudaProfiler.h",
    "cublas": "cublas_v2.h cublasLt.h",
    "cufft": "cufftXt.h",
    "cusparse": "cusparse.h",
    "cusolver": "cusolverDn.h cusolverSp.h",
    "curand": "curand.h",
    "cudnn": "cudnn.h",
    "nccl": "nccl.h",
}


@pytest.fixture(scope="module")
def include():
    """The headers in $CUDA_HEADERS, or else nvcc's."""
    folder = Path(os.environ.get("CUDA_HEADERS") or toolkit_root() / "include")
    if version_of(folder) // 1000 != 13:
        pytest.skip("the rows follow the headers of CUDA 13")
    return folder


def version_of(include):
    return int(re.search(r"#define CUDA_VERSION (\d+)", (include / "cuda.h").read_text())[1])


def names_in(definitions):
    return re.findall(r"^(?:API|SPELLING)\((\w+)", (ROOT / "rules/api" / definitions).read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def newest(include):
    if version_of(include) < NEWEST:
        pytest.skip("needs the newest headers, as `.ci/run toolkits` installs them")
    return include


def prototypes(include, headers, preamble=""):
    """Maps each function that the headers declare to the names of its parameters; an unnamed one is None."""
    source = f"{preamble}#define __attribute__(x)\n" + "".join(f"#include <{header}>\n" for header in headers)
    text = subprocess.check_output(["cc", "-xc++", "-E", "-P", "-w", f"-I{include}", "-"], input=source, text=True)
    found = {}
    for name, parameters in re.findall(r"\b((?:cu|nccl)\w+)\s*\(([^(){};]*)\)\s*;", text):
        declarations = [part.partition("=")[0] for part in parameters.split(",") if part.strip() not in ("", "void")]
        names = [re.search(r"[\w*][\s*]+(\w+)\s*(?:\[\w*\])*\s*$", part) for part in declarations]
        found.setdefault(name, [match and match[1] for match in names])
    return found


@pytest.mark.parametrize("prefix", HEADERS)
def test_rows_match_the_prototypes(api, include, prefix):
    headers = HEADERS[prefix].split()
    if not all((include / header).exists() for header in headers):
        pytest.skip(f"this toolkit lacks {HEADERS[prefix]}")
    declared = prototypes(include, headers)
    reached = set()
    for name, parameters in declared.items():
        if re.match(prefix, name) and (row := api.api_find(name.encode())):
            listed = row.contents.parameter_names()
            assert len(listed) == len(parameters), name
            if name == row.contents.name.decode() and name != "cuDevSmResourceSplitByCount":  # renamed in 13.1
                assert listed == [header or own for header, own in zip(parameters, listed, strict=True)], name
            reached.add(row.contents.name.decode())

    # What is left must be a template, an older version of a function that is declared, or marked as removed.
    templates = (include / "cuda_runtime.h").read_text()
    stems = {re.sub(r"(_v\d+)+$", "", name) for name in declared}
    reached |= {*names_in("runtime_fringe.def"), *names_in("driver_fringe.def"), "cuGraphInstantiate"}
    may_be_newer = prefix.endswith("[A-Z]") and version_of(include) < NEWEST
    for name, row in api.rows.items():
        if re.match(prefix, name) and name not in reached and not may_be_newer:
            assert row.flags & REMOVED or f" {name}(" in templates or re.sub(r"(_v\d+)+$", "", name) in stems, name
    assert reached


def test_every_function_is_known(api, include):
    if version_of(include) > NEWEST:
        pytest.skip("these headers are newer than the table")
    per_thread = prototypes(include, ["cuda_runtime_api.h", "cuda.h"], "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n")
    declared = prototypes(include, ["cuda_runtime_api.h", "cuda.h"]) | per_thread
    assert [name for name in declared if not api.api_knows_symbol(name.encode())] == []


def test_spellings_are_sorted_and_have_rows(api):
    spellings = names_in("spellings.def")
    assert spellings == sorted(set(spellings))
    assert [name for name in spellings if not api.api_find(name.encode())] == []


def test_structs_match_the_headers(newest):
    text = (ROOT / "rules/api_layouts.c").read_text()
    layouts = re.findall(r'\] = \{"([\w ]+)", (\d+), \{(.*?)\}\},', text, re.DOTALL)
    claims = [f"sizeof({name}) == {size}" for name, size, _ in layouts]
    for name, _, fields in layouts:
        for role, field, offset, size in re.findall(r'\[ARG_(\w+)\] = \{"(.*?)", (\d+), (\d+)\}', fields):
            claims.append(f"offsetof({name}, {field}) == {offset}")
            claims += [f"sizeof((({name} *)0)->{field}) == {size}"] * (role not in ("GRID", "BLOCK"))
    source = "#include <cuda.h>\n#include <cuda_runtime_api.h>\n#include <stddef.h>\n"
    source += "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    assert len(layouts) == text.count("[LAYOUT_") - 1
    subprocess.run(["cc", "-w", "-fsyntax-only", f"-I{newest}", "-xc", "-"], input=source, text=True, check=True)


def test_cub_rows_name_real_algorithms(api, include):
    if not (include / "cccl/cub").exists():
        pytest.skip("this toolkit lacks CUB")
    algorithms = [name.split("::")[1:] for name in api.rows if name.startswith("cub::")]
    text = "".join(header.read_text() for header in (include / "cccl/cub/device").glob("*.cuh"))
    classes = dict(re.findall(r"^struct (Device\w+)\n(.*?)^};", text, re.MULTILINE | re.DOTALL))
    assert algorithms
    for owner, name in algorithms:
        assert re.search(rf"\b{name}\(\s*void\* d_temp_storage,", classes[owner]), f"{owner}::{name}"


def test_layouts_match_cupti_records(api, include, tmp_path):
    headers = ["generated_cuda_runtime_api_meta.h", "generated_cuda_meta.h"]
    text = "".join((include / header).read_text() for header in headers)
    records = dict(re.findall(r"typedef struct (\w+)_params_st \{(.*?)\}", text, re.DOTALL))
    expected, prints = [], []
    for record, body in records.items():
        row = api.api_find(record.encode())
        successor = re.sub(r"(_pt[sd][sz])?$", r"_v2\1", record, count=1)
        # A first version whose successor shares its row is a 32-bit relic that no current program calls.
        if not row or (successor in records and api.api_find(successor.encode()).contents.name == row.contents.name):
            continue
        fields = [field for field in re.findall(r"(\w+);", body) if field != "dummy"]
        assert len(fields) == api.api_parameter_count(row), record
        for i, field in enumerate(fields):
            expected.append(f"{record}.{field} {api.api_parameter_offset(row, i)} {api.api_parameter_size(row, i)}")
            prints.append(f"SHOW({record}, {field});")
    source = (
        "#include <cupti.h>\n#include <stddef.h>\n#include <stdio.h>\n"
        '#define SHOW(r, f) printf(#r "." #f " %zu %zu\\n", offsetof(r##_params, f), sizeof(((r##_params *)0)->f))\n'
        f"int main(void) {{ {' '.join(prints)} }}"
    )
    program = tmp_path / "layouts"
    subprocess.run(["cc", "-w", f"-I{include}", "-xc", "-", "-o", program], input=source, text=True, check=True)
    assert len(expected) > 2000
    assert subprocess.check_output(program, text=True).splitlines() == expected
