"""cudalint analyses all the CUDA code that it can reach, and names the rest."""

import json

import pytest
from lint_project import BUG, CLEAN

CHECKED = "#define OK(call) if (call) __builtin_abort()\n"


def database(tree, *commands):
    entries = [{"directory": str(tree.root), "file": command.split()[-1], "command": command} for command in commands]
    tree.write({"build/compile_commands.json": json.dumps(entries)})


def test_every_command_of_a_file_is_analysed(tree):
    tree.write({"a.cu": f"#if MODE == 2 * PART\n{BUG}#endif\n"})
    database(tree, "nvcc -DMODE=1 -DPART=3 -c a.cu", "nvcc -DMODE=6 -DPART=3 -c a.cu")
    result = tree.lint("-p", "build")
    assert (result.errors, result.gaps, result.summary["checked"]["files"]) == (["a.cu"], {}, 1)
    assert "inactive" not in result.remarks


@pytest.mark.parametrize(
    ("condition", "flags"),
    [
        ("defined(__NVCC__) && __CUDACC_VER_MAJOR__ >= 12", ""),
        ("_OPENMP >= 201511", "-Xcompiler -fopenmp"),
        ("defined(__CUDACC_RDC__) && defined(__CUDACC_EXTENDED_LAMBDA__)", "-rdc=true --extended-lambda"),
        ("__CUDA_ARCH_LIST__ == 900", "-arch=sm_90"),
    ],
)
def test_the_compilers_own_macros_are_defined(tree, condition, flags):
    tree.write({"a.cu": f"#if {condition}\n{BUG}#endif\n"})
    database(tree, f"nvcc {flags} -c a.cu")
    result = tree.lint("-p", "build")
    assert result.errors == ["a.cu"]
    assert "inactive" not in result.remarks


@pytest.mark.parametrize(("preamble", "flag"), [("", "-isystem inc"), ("#pragma GCC system_header\n", "-I inc")])
def test_the_projects_headers_are_its_own_however_they_are_included(tree, preamble, flag):
    tree.write({"Makefile": "", "inc/own.h": f"{preamble}inline {BUG}", "a.cu": "#include <own.h>\n"})
    database(tree, f"nvcc {flag} -c a.cu")
    assert tree.lint("-p", "build").errors == ["inc/own.h"]


def test_a_linked_folder_is_walked_once(tree):
    tree.write({"a.cu": CLEAN, "../elsewhere/b.cu": BUG})
    for name in ("first", "second"):
        (tree.root / name).symlink_to(tree.root.parent / "elsewhere")
    assert tree.lint().errors == ["first/b.cu"]


@pytest.mark.parametrize("opening", ["#ifdef EXTRA", "#if LEVEL > 2", "#ifndef ON\n#else", "#if defined(A) && B"])
def test_a_shut_branch_is_tried(tree, opening):
    tree.write({"a.cu": f"{opening}\n{BUG}#endif\n"})
    result = tree.lint()
    assert (result.errors, result.gaps) == (["a.cu"], {})


@pytest.mark.parametrize("opening", ["#if 0", "#ifdef _WIN32", "#define OFF 0\n#if OFF"])
def test_a_branch_that_no_flag_opens_is_named_but_no_gap(tree, opening):
    tree.write({"a.cu": f"{opening}\n{BUG}#endif\n"})
    result = tree.lint()
    assert result.status == 0
    assert "left out CUDA code" in result.remarks


def test_a_branch_that_does_not_parse_is_a_gap_until_a_flag_settles_it(tree):
    tree.write({"a.cu": "#ifdef VENDOR\nvoid f() { vendor_t v; (void)cudaFree(v.p); }\n#endif\n"})
    assert "'-- -UVENDOR'" in tree.lint().gaps["a.cu"]
    assert tree.lint().status == 3
    assert tree.lint("--", "-UVENDOR").status == 0


@pytest.mark.parametrize(
    "template",
    [
        "template <class T, int N> void f(T *, int) { BODY }",
        'template <class T> class A { static_assert(sizeof(T) == 16, ""); void f() { BODY } };',
        "namespace n { struct A { template <class Op> void f(Op op) { op(); BODY } }; }",
        "template <class T> struct A { void used() {} void f() { BODY } };\nvoid g() { A<int>().used(); }",
    ],
)
def test_a_template_without_an_instance_gets_one(tree, template):
    tree.write(
        {"a.cuh": CHECKED + template.replace("BODY", "float *p; OK(cudaMalloc(&p, 4)); *p = 1; OK(cudaFree(p));")}
    )
    result = tree.lint()
    assert (result.errors, result.gaps) == (["a.cuh"], {})


def test_a_template_for_which_no_instance_can_be_guessed_is_a_gap(tree):
    tree.write({"a.cu": "template <class T> void f(T t) { (void)cudaFree(t.storage); }\n"})
    assert "template 'f' has no instance" in tree.lint().gaps["a.cu"]
    assert tree.lint().summary["checked"]["functions"] <= 1
    tree.write({"b.cu": '#include "a.cu"\nstruct S { void *storage; };\nvoid g(S s) { f(s); }\n'})
    assert tree.lint().status == 0


@pytest.mark.parametrize(
    "code",
    [
        "template <class T> void f() { if constexpr (sizeof(T) == 8) {\nCALL } }\nvoid g() { f<int>(); }",
        "auto f = [](auto) {\nCALL };",
        'auto f = [](auto) {\nCALL };\n#include "absent.h"\n',
        "#define DEBUG_ONLY(x)\nvoid f() { DEBUG_ONLY(CALL) }",
    ],
)
def test_a_call_that_the_source_discards_is_named(tree, code):
    tree.write({"a.cu": code.replace("CALL", "cudaDeviceSynchronize();")})
    assert "a.cu:2 (cudaDeviceSynchronize)" in tree.lint().remarks


def test_a_friend_that_is_defined_in_its_class_is_analysed(tree):
    tree.write({"a.cu": "struct S { friend class T; friend " + BUG.replace("bug()", "bug(S &)") + "};\n"})
    assert tree.lint().errors == ["a.cu"]


def test_a_missing_export_macro_costs_nothing(tree):
    tree.write({"a.cu": f"class LIB_EXPORT Solver {{\n{BUG}}};\n"})
    result = tree.lint()
    assert (result.errors, result.gaps, result.remarks) == (["a.cu"], {}, "")


def chain(depth, last):
    return "".join(
        f"static void f{i}(float *p) {{ {f'f{i + 1}(p);' if i < depth else last} }}\n" for i in range(depth, -1, -1)
    )


def test_a_deep_call_with_device_memory_runs_or_is_named(tree):
    main = "int main() { float *p, h; OK(cudaMalloc(&p, 4)); f0(&h); f0(p); OK(cudaFree(p)); }\n"
    tree.write({"a.cu": CHECKED + chain(100, "*p = 1;") + main})
    assert tree.lint().errors == ["a.cu"]
    tree.write({"a.cu": CHECKED + chain(300, "*p = 1;") + main})
    assert "lies too deep" in tree.lint().gaps["a.cu"]


def test_a_costly_function_runs_again_for_another_kind_of_memory(tree):
    work = "".join(f"for (int i = 0; i < n; i++) if (p[i] > {k}) sum += p[i] * {k};\n" for k in range(300))
    calls = "total(h, n);" * 8 + "total(d, n);"
    main = f"int main(int n, char **) {{ float h[9] = {{}}, *d; OK(cudaMalloc(&d, 36)); {calls} OK(cudaFree(d)); }}\n"
    tree.write({"a.cu": f"{CHECKED}float total(float *p, int n) {{ float sum = 0; {work} return sum; }}\n{main}"})
    assert set(tree.lint().errors) == {"a.cu"}


def test_only_functions_that_ran_are_counted_and_each_once(tree):
    shared = "inline void wait() { (void)cudaDeviceSynchronize(); }\nint idle(int x) { return x; }\n"
    program = '#include "shared.h"\nint main() { wait(); }\n'
    tree.write({"shared.h": shared, "a.cu": program, "b.cu": program})
    assert tree.lint().summary["checked"]["functions"] == 3


def test_findcuda_gives_its_flags(tree):
    script = f"""set(source_file "{tree.root}/a.cu")
set(CUDA_NVCC_FLAGS -DFROM_FLAGS=2 ;; ) # list
set(CUDA_NVCC_INCLUDE_DIRS [==[{tree.root}/right one]==])
set(CUDA_NVCC_COMPILE_DEFINITIONS [==[FROM_TARGET=3]==])
"""
    tree.write({"build/CMakeFiles/p.dir/p_generated_a.cu.o.cmake": script, "host.c": "int host;\n"})
    tree.write({"right one/config.h": "", "include/config.h": "#error wrong\n"})
    tree.write({"a.cu": f'#include "config.h"\nstatic_assert(FROM_FLAGS * FROM_TARGET == 6, "");\n{BUG}'})
    database(tree, "cc -c host.c")
    result = tree.lint("-p", "build")
    assert (result.errors, result.gaps, result.remarks.count("a.cu")) == (["a.cu"], {}, 0)


def test_the_ir_and_a_trace_can_be_printed(tree):
    tree.write({"a.cu": BUG})
    assert "call cudaMalloc(&p#0" in tree.lint("--dump-ir").stdout
    assert "(device, cudaMalloc on line 3, bytes 4)" in tree.lint("--trace", "bug").stdout


def test_a_projects_wrapper_does_not_replace_the_toolkits_header(tree):
    other = "#ifdef OTHER_VENDOR\n#include <other.h>\n#endif\n"
    tree.write({"vendors/cuda.h": "#include <cuda.h>\n", "vendors/other.h": "#include <other.h>\n"})
    tree.write({"a.cu": f'{other}#include "vendors/cuda.h"\n{BUG}'})
    result = tree.lint()
    assert (result.errors, result.gaps) == (["a.cu"], {})


def test_an_initialiser_that_a_missing_header_costs_is_no_error(tree):
    source = """#include <absent.h>
template <class T> struct Vector {
    Vector(int n) : storage(new absent::Buffer<T>(n)), data(storage->data()) { (void)cudaMemset(data, 0, n); }
    absent::Buffer<T> *storage;
    T *data;
};
template struct Vector<int>;
"""
    tree.write({"a.cu": source})
    result = tree.lint()
    assert (result.errors, list(result.gaps)) == ([], ["a.cu"])
