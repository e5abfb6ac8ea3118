"""The kernels of an extension that is compiled here, as PyTorch's tutorial writes them."""

import tempfile

import torch
from scenario import run_all, scenario
from torch.utils.cpp_extension import load_inline

KERNELS = """
#include <cuda_runtime.h>
__global__ void twice(const float *in, float *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = 2 * in[i];
}
void launch_twice(const float *in, float *out, int count, cudaStream_t stream) {
    twice<<<(count + 255) / 256, 256, 0, stream>>>(in, out, count);
}
"""
OPERATORS = """
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>
void launch_twice(const float *in, float *out, int count, cudaStream_t stream);
at::Tensor twice(const at::Tensor &in, bool on_current) {
    at::Tensor out = at::empty_like(in);
    launch_twice(in.data_ptr<float>(), out.data_ptr<float>(), in.numel(),
                 on_current ? c10::cuda::getCurrentCUDAStream().stream() : nullptr);
    return out;
}
TORCH_LIBRARY(sample, library) { library.def("twice", twice); }
"""
with tempfile.TemporaryDirectory() as folder:
    options = {"is_python_module": False, "no_implicit_headers": True, "build_directory": folder}
    load_inline("sample", OPERATORS, KERNELS, **options)
twice = torch.ops.sample.twice


def ready():
    values = torch.rand(100_000, device="cuda")
    torch.cuda.synchronize()
    return values


@scenario
def after_a_long_time_on_one_stream():
    values = ready()
    for _ in range(6000):
        values.neg_()
    doubled = twice(values, True)
    with torch.cuda.stream(torch.cuda.Stream()):
        doubled.sum()  # expect: stream-race


@scenario
def on_the_current_stream():
    values = ready()
    with torch.cuda.stream(torch.cuda.Stream()):
        assert torch.equal(twice(values + 1, True), 2 * (values + 1))


@scenario
def on_the_default_stream():
    values = ready()
    with torch.cuda.stream(torch.cuda.Stream()):
        shifted = values + 1
        twice(shifted, False)  # expect: stream-race


@scenario
def result_is_read_on_another_stream():
    values = ready()
    with torch.cuda.stream(torch.cuda.Stream()):
        doubled = twice(values, True)
    doubled.sum()  # expect: stream-race


@scenario
def captured():
    values, graph = ready(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = twice(values, True) + 1
    graph.replay()
    assert torch.equal(result, 2 * values + 1)


@scenario
def left_out_of_a_graph():
    values, graph = ready(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        twice(values, False) + 1  # expect: wrong-stream


run_all(torch.cuda.synchronize)
