"""After Genesis-Embodied-AI/quadrants#649: launches on two streams upload their arguments into one device buffer."""
import cupy
import numpy

axpb = cupy.RawKernel(
    """extern "C" __global__ void axpb(const float *arguments, float *x) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        x[i] = arguments[0] * x[i] + arguments[1];
    }""",
    "axpb",
)
arguments, fields = cupy.empty(2, cupy.float32), [cupy.ones(1 << 20, cupy.float32) for _ in range(2)]
cupy.cuda.Device().synchronize()
for index, field in enumerate(fields):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        arguments.set(numpy.array([index + 2, 1], numpy.float32), stream=stream)  # expect: stream-race
        axpb((4096,), (256,), (arguments, field))  # expect: stream-race
cupy.cuda.Device().synchronize()
