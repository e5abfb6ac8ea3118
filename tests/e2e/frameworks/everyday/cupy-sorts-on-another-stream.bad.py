"""Random numbers are drawn on one CuPy stream and summed up on another."""
import cupy

first, second = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream(non_blocking=True)
with first:
    samples = cupy.random.standard_normal(1 << 20, dtype=cupy.float32)
with second:
    running = cupy.cumsum(samples)  # expect: stream-race
cupy.cuda.Device().synchronize()
