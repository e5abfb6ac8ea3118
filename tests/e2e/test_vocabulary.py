"""cudalint knows PyTorch's names, and those that a project declares."""

import pytest

# The few declarations of PyTorch that these tests need.
TORCH = """#include <cuda_runtime.h>
namespace c10 { struct Device { char type, index; bool is_cuda() const; }; }
namespace at {
struct TensorBase {
    ~TensorBase();
    TensorBase(const TensorBase &);
    template <class T> T *data_ptr() const;
    long numel() const;
    long size(long) const;
    bool is_cuda() const;
    c10::Device device() const;
    void *impl;
};
struct Tensor : TensorBase { Tensor(const Tensor &); ~Tensor(); };
template <class T> T ceil_div(T, T);
}
namespace c10::cuda {
struct CUDAStream { ~CUDAStream(); operator cudaStream_t() const; long id[2]; };
CUDAStream getCurrentCUDAStream(int device = -1);
struct CUDAGuard { CUDAGuard(Device); ~CUDAGuard(); };
void c10_cuda_check_implementation(int);
}
"""
PRELUDE = """#include <mock.h>
using namespace c10::cuda;
#define LAUNCHED() c10_cuda_check_implementation(cudaGetLastError())
__global__ void fill(float *x, long last) { long i = blockIdx.x * 32L + threadIdx.x; if (i <= last) x[i] = 0; }
__global__ void rows(float *x, int width) { x[blockIdx.x * width] = 0; }
__global__ void tiles(float *x, int tile) { x[blockIdx.x * tile] = 0; }
__global__ void each(float *x, long n) { long i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] = 0; }
__global__ void one(float *x) { *x = 0; }
"""
GUARD = "CUDAGuard guard(t.device());"
WAIT = "if (cudaDeviceSynchronize()) return;"
STREAM = "auto stream = getCurrentCUDAStream();"


def launch(stream=", 0, stream", last="t.numel() - 1"):
    return f"fill<<<t.numel() / 32 + 1, 32{stream}>>>(t.data_ptr<float>(), {last}); LAUNCHED();"


def rules(result):
    assert result.summary["complete"]
    return [r["rule"] for r in result.records if r["type"] == "finding" and r["severity"] != "note"]


def lint(tree, body, *options):
    tree.write({"../site-packages/mock.h": TORCH, "op.cu": f"{PRELUDE}void op(at::Tensor t) {{\n{body}\n}}\n"})
    return tree.lint(*options, "op.cu", "--", "-isystem", tree.root.parent / "site-packages")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (GUARD + STREAM + launch(), []),
        (STREAM + launch(), ["missing-device-guard"]),
        (STREAM + GUARD + launch(), ["missing-device-guard"]),
        ("auto stream = getCurrentCUDAStream(t.device().index);" + GUARD + launch(), []),
        (GUARD + launch(stream=""), ["wrong-stream"]),
        (GUARD + WAIT + launch(stream=""), ["wrong-stream"]),
        (GUARD + WAIT + launch(stream="") + WAIT, []),
        (GUARD + STREAM + launch(last="t.numel()"), ["kernel-out-of-bounds"]),
        ("if (cudaSetDevice(t.device().index)) return;" + STREAM + launch(), ["device-not-restored"]),
        ("*t.data_ptr<float>() = 1;", []),
        ("if (t.is_cuda()) *t.data_ptr<float>() = 1;", ["host-deref-device-ptr"]),
        ("if (t.device().is_cuda()) *t.data_ptr<float>() = 1;", ["host-deref-device-ptr"]),
    ],
)
def test_pytorch(tree, body, expected):
    assert rules(lint(tree, body)) == expected


def test_a_launcher_without_tensors_follows_its_file(tree):
    launcher = "}\nvoid launcher(float *x) { one<<<1, 1>>>(x); LAUNCHED();"
    assert rules(lint(tree, launcher)) == []
    assert rules(lint(tree, GUARD + STREAM + launch() + launcher)) == ["wrong-stream"]


NOT_EMPTY = "if (t.numel() == 0) return;"


@pytest.mark.parametrize(
    ("before", "kernel", "shape", "rest", "expected"),
    [
        ("", "one", "at::ceil_div(t.numel(), 32L), 32", "", ["invalid-launch-config"]),
        ("", "one", "min(t.size(0), 4096L), 32", "", ["invalid-launch-config"]),
        ("", "one", "ceil(t.numel() / 32.0), 32", "", ["invalid-launch-config"]),
        (NOT_EMPTY + "int n = t.size(0) * t.size(1) * t.size(2);", "one", "n / 32 + 1, 32", "", ["size-overflow"]),
        (NOT_EMPTY, "one", "t.size(0), 32", "", []),
        ("int hidden = t.size(1);", "one", "1, hidden", "", ["invalid-launch-config"]),
        ("int hidden = t.size(1);", "one", "1, min(hidden, 1024)", "", []),
        (NOT_EMPTY, "one", "dim3(1, t.numel() / t.size(-1)), 32", "", ["invalid-launch-config"]),
        (NOT_EMPTY, "one", "dim3(1, t.numel() / t.size(-1) * t.size(1)), 32", "", ["invalid-launch-config"]),
        (NOT_EMPTY + "if (t.numel() > 0x7fffffff) return;", "rows", "t.size(0), 1", ", t.size(1)", []),
        (NOT_EMPTY + "int tile = t.size(2);", "tiles", "t.size(1) / tile, 1", ", tile", []),
    ],
)
def test_a_tensor_may_be_empty_or_huge(tree, before, kernel, shape, rest, expected):
    call = f"{kernel}<<<{shape}, 0, stream>>>(t.data_ptr<float>(){rest}); LAUNCHED();"
    assert rules(lint(tree, GUARD + STREAM + before + call)) == expected


@pytest.mark.parametrize(
    ("kernel", "shape", "size"),
    [("rows", "t.size(0), 1", "t.size(1)"), ("each", "(t.numel() + 31) / 32, 32", "t.numel()")],
)
def test_an_offset_of_two_factors_into_a_tensor_is_a_note(tree, kernel, shape, size):
    call = f"{kernel}<<<{shape}, 0, stream>>>(t.data_ptr<float>(), {size}); LAUNCHED();"
    *findings, _ = lint(tree, GUARD + STREAM + NOT_EMPTY + call).records
    assert [(finding["rule"], finding["severity"]) for finding in findings] == [("size-overflow", "note")]


@pytest.mark.parametrize(
    ("before", "is_fixed"),
    [(STREAM, True), ("{" + STREAM + "}", False), (STREAM + "cudaStream_t other = stream;", False)],
)
def test_the_fix_passes_the_only_stream_in_scope(tree, before, is_fixed):
    lint(tree, GUARD + before + launch(stream=""), "--fix")
    assert (launch() if is_fixed else launch(stream="")) in (tree.root / "op.cu").read_text()


OWN = """namespace fw {
struct Array { void *impl; float *elements() const; };
cudaStream_t queue();
}
__global__ void fill(float *x) { *x = 0; }
void op(fw::Array array) { fill<<<1, 1>>>(array.elements()); if (cudaGetLastError()) return; }
"""


def test_a_project_declares_its_own_framework(tree):
    tree.write({"op.cu": OWN})
    assert rules(tree.lint()) == []
    tree.write({".cudalint.ini": "[framework]\ntensor = fw::Array\ndata = fw::Array::elements\n"})
    assert sorted(rules(tree.lint())) == ["missing-device-guard", "wrong-stream"]


def test_a_mistake_in_the_framework_is_named(tree):
    tree.write({"op.cu": OWN, ".cudalint.ini": "[framework]\ntensors = fw::Array\n"})
    result = tree.lint()
    assert result.status == 2
    assert "unknown setting 'tensors'" in result.stderr


def test_a_pinned_pool_does_not_wait(tree):
    source = """void *take(size_t); void give(void *);
void upload(void *to, cudaStream_t stream) {
    void *block = take(64);
    if (cudaMemcpyAsync(to, block, 64, cudaMemcpyHostToDevice, stream)) __builtin_abort();
    give(block);
}
"""
    pool = "[functions]\ntake = allocates pinned(bytes)\ngive = frees pinned(pointer)\n"
    tree.write({"a.cu": source, ".cudalint.ini": pool})
    assert rules(tree.lint()) == ["missing-sync"]
