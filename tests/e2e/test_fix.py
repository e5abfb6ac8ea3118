"""--fix and --diff. In the sources in fixes/, «old→new» marks what must change; nothing else may."""

import re
import subprocess

import pytest
from conftest import ROOT
from nvcc import find_nvcc

MARKED = {path.name: path.read_text() for path in (ROOT / "tests/e2e/fixes").iterdir()}
BEFORE = {name: re.sub("«([^→]*)→[^»]*»", r"\1", text) for name, text in MARKED.items()}
AFTER = {name: re.sub("«[^→]*→([^»]*)»", r"\1", text) for name, text in MARKED.items()}
WAYS_TO_SAVE = {
    "utf-8": lambda text: text.encode(),
    "crlf-and-bom": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "latin-1-and-tabs": lambda text: text.replace("    ", "\t").rstrip().encode("latin-1"),
}


@pytest.fixture(autouse=True)
def shared_cache(tree, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tree.cache))


def contents(tree):
    return {path.name: path.read_bytes() for path in tree.root.iterdir()}


def findings(result):
    return [record for record in result.records if record["type"] == "finding"]


@pytest.mark.parametrize("save", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
def test_fixes_are_exact_and_final(tree, save):
    for name, text in BEFORE.items():
        (tree.root / name).write_bytes(save(text))
    expected = {name: save(text) for name, text in AFTER.items()}
    left = findings(tree.lint("--fix"))
    assert contents(tree) == expected
    assert [(f["file"], f["rule"]) for f in findings(tree.lint("--fix"))] == [(f["file"], f["rule"]) for f in left]
    assert contents(tree) == expected
    assert "remedies.cu" not in [finding["file"] for finding in left]


def test_the_fixed_sources_compile(tree):
    tree.write(AFTER | {"all.cu": "".join(f'#include "{name}"\n' for name in AFTER)})
    subprocess.run([find_nvcc(), "-arch=compute_75", "-w", "-c", "all.cu"], cwd=tree.root, check=True)


def test_the_diff_touches_nothing_and_git_applies_it(tree):
    save = WAYS_TO_SAVE["crlf-and-bom"]
    for name, text in BEFORE.items():
        (tree.root / name).write_bytes(save(text))
    before = contents(tree)
    patch = subprocess.run([tree.cudalint, "--diff"], cwd=tree.root, capture_output=True, check=False).stdout
    assert contents(tree) == before
    subprocess.run(["git", "apply"], cwd=tree.root, input=patch, check=True)
    assert contents(tree) == {name: save(text) for name, text in AFTER.items()}


def test_a_write_that_fails_halfway_leaves_the_file_whole(tree):
    tree.write({name: BEFORE[name] for name in ("check.h", "remedies.cu")})
    before = contents(tree)
    tree.lint()  # fills the cache while it can be written
    limited = ["bash", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$0" --fix', tree.cudalint]
    done = subprocess.run(limited, cwd=tree.root, capture_output=True, text=True, check=False)
    assert (done.returncode, contents(tree)) == (2, before)
    assert "remedies.cu" in done.stderr


STOP = "#define CHECK(call) do { if ((call) != cudaSuccess) abort(); } while (0)\n"
SYNC = "void f() {\n    CHECK(cudaSetDevice(0));\n    cudaDeviceSynchronize();\n}\n"
UNSAFE = {
    "vanishes-in-release": f"#ifdef NDEBUG\n#define CHECK(call)\n#else\n{STOP}#endif\n{SYNC}",
    "built-on-assert": f"#include <cassert>\n#define CHECK(call) assert((call) == cudaSuccess)\n{SYNC}",
    "evaluates-twice": f"#define CHECK(call) if ((call) != cudaSuccess || (call) != cudaSuccess) abort()\n{SYNC}",
    "does-more-on-success": f'#define CHECK(call) do {{ if (call) abort(); puts("ok"); }} while (0)\n{SYNC}',
    "shadows-the-argument": "#define CHECK(call) do { cudaError_t e = (call); if (e) abort(); } while (0)\n"
    "void f(cudaEvent_t e) {\n    CHECK(cudaSetDevice(0));\n    cudaEventSynchronize(e);\n}\n",
    "failure-is-tested-by-pointer": STOP + "float *f() {\n    float *p = 0;\n    CHECK(cudaSetDevice(0));\n"
    "    cudaMalloc(&p, 1 << 30);\n    return p ? p : (float *)malloc(4);\n}\n",
    "a-request-may-fail": STOP + "void f() {\n    CHECK(cudaSetDevice(0));\n    cudaDeviceEnablePeerAccess(1, 0);\n}\n",
    "throws-from-a-destructor": "#define CHECK(call) do { if (call) throw 1; } while (0)\n"
    "void f() { CHECK(cudaSetDevice(0)); }\nstruct A {\n    ~A() {\n        cudaDeviceSynchronize();\n    }\n};\n",
    "an-empty-launch-fails": STOP + "__global__ void k() {}\n"
    "void f(int n) {\n    CHECK(cudaSetDevice(0));\n    k<<<n, 1>>>();\n}\n",
}


def test_no_fix_is_made_that_could_change_a_correct_program(tree):
    sources = {f"{name}.cu": "#include <cstdlib>\n" + text for name, text in UNSAFE.items()}
    tree.write(sources | {"safe.cu": "#include <cstdlib>\n" + STOP + SYNC})
    left = {finding["file"] for finding in findings(tree.lint("--fix"))}
    assert {name: (tree.root / name).read_text() for name in sources} == sources
    assert left == set(sources)
