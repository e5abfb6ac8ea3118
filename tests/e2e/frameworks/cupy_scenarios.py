"""Each way in which CuPy's pool, kernels and copies are followed, wrongly used and rightly."""

import threading

import cupy
import cupyx
from scenario import run_all, scenario

SOURCE = """
extern "C" __global__ void scale(float *from, float *to, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) to[i] = 2 * from[i];
}
extern "C" __global__ void shift(float *values, int first, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[first + i] += 1;
}
"""
scale, shift = cupy.RawKernel(SOURCE, "scale"), cupy.RawKernel(SOURCE, "shift")
synchronise = cupy.cuda.Device().synchronize
streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(2)]


def ready(*shape):
    array = cupy.ones(shape, dtype="float32")
    synchronise()
    return array


@scenario
def elementwise_then_reduction():
    values = ready(1 << 16)
    with streams[0]:
        values += 1
    values.sum()  # expect: stream-race
    cupy.sqrt(values)  # expect: stream-race
    values.get()  # expect: stream-race


@scenario
def blocking_streams_follow_the_default_one():
    values = cupy.arange(1 << 16)
    with cupy.cuda.Stream():
        doubled = values * 2
    doubled.max()


@scenario
def shared_input():
    values, landing = ready(256, 256), cupyx.empty_pinned((256, 256), "float32")
    for stream in streams * 2:
        with stream:
            values.sum(), values.max(axis=1), values @ values, cupy.sort(values), cupy.fft.fft(values), values.cumsum()
            values[values > 0], cupy.concatenate([values, values]), cupy.linalg.norm(values)
    values.get(out=landing, stream=streams[0], blocking=False)
    values.sum()


@scenario
def products():
    values = ready(256, 256)
    with streams[0]:
        square = values @ values
    with streams[1]:
        square + 1  # expect: stream-race
    synchronise()
    with streams[0]:
        values *= 2
    with streams[1]:
        values @ values  # expect: stream-race


@scenario
def views():
    grid = ready(64, 64)
    with streams[0]:
        grid[:, ::2] += 1
    with streams[1]:
        grid[::-1, 1::2] += 1
        cupy.negative(grid[3])  # expect: stream-race


@scenario
def raw_kernels():
    source, first, second = ready(1000), ready(1000), ready(1000)
    with streams[0]:
        scale((4,), (256,), (source, first, cupy.int32(1000)))
    with streams[1]:
        scale((4,), (256,), (source, second, cupy.int32(1000)))
        scale((4,), (256,), (first, second, cupy.int32(1000)))  # expect: stream-race
    synchronise()
    for half, stream in enumerate(streams):
        shift((2,), (256,), (source, cupy.int32(500 * half), cupy.int32(500)), stream=stream)


@scenario
def block_is_reused():
    values = ready(1 << 18)
    with streams[0]:
        values * 2
    del values
    cupy.full(1 << 18, 3, dtype="float32")  # expect: stream-race


@scenario
def address_outlives_its_array():
    target = ready(1000)
    address = ready(1000).data.ptr
    scale((4,), (256,), (cupy.uint64(address), target, cupy.int32(1000)))  # expect: use-after-free


@scenario
def array_from_another_thread():
    made = []
    ready(5000)
    thread = threading.Thread(target=lambda: made.append(ready(5000)))
    thread.start()
    thread.join()
    made[0] += 1


@scenario
def graph_with_temporaries():
    values, result = ready(3 << 16), ready(3 << 16)
    with streams[0]:
        result[...] = values * 2 + 1
        streams[0].begin_capture()
        result[...] = values * 2 + 1
        graph = streams[0].end_capture()
        graph.launch()
        kept = [cupy.zeros(3 << 16, dtype="float32") for _ in range(2)]
        graph.launch()  # expect: use-after-free
    return kept


@scenario
def pinned_arrays():
    values, host = ready(1 << 16), cupyx.zeros_pinned(1 << 16, "float32")
    values.get(out=host, stream=streams[0], blocking=False)
    host.sum()  # expect: missing-sync
    synchronise()
    values.set(host, stream=streams[0])
    host.sum()
    host[:] = 5  # expect: missing-sync


run_all(synchronise)
