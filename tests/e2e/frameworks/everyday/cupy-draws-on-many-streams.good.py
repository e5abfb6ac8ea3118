"""Streams with a generator each draw, factor and transform arrays, and all read one that another library call made."""
import cupy

shared = cupy.random.RandomState(0).standard_normal((64, 64), dtype="float32")
made, results = cupy.cuda.get_current_stream().record(), []
own = cupy.linalg.qr(shared)[0]
for seed in range(3):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.wait_event(made)
        noise = cupy.random.RandomState(seed).normal(size=(64, 64), dtype="float32")
        for _ in range(2):
            noise = cupy.linalg.solve(shared + 10 * cupy.eye(64, dtype="float32"), noise)
        results.append(cupy.fft.rfft2(shared) * cupy.linalg.svd(noise @ shared, compute_uv=False)[0])
cupy.cuda.Device().synchronize()
print(own.shape, len(results))
