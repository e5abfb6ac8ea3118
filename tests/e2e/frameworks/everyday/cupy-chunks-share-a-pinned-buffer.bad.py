"""CuPy uploads chunks through one pinned buffer, which NumPy refills without waiting."""
import cupy
import cupyx
import numpy

chunks = numpy.random.rand(4, 1 << 18).astype("float32")
staging, on_device = cupyx.empty_pinned(1 << 18, "float32"), cupy.empty(chunks.shape, "float32")
with cupy.cuda.Stream(non_blocking=True) as stream:
    for index, chunk in enumerate(chunks):
        numpy.multiply(chunk, 2, out=staging)  # expect: missing-sync
        on_device[index].set(staging, stream)
stream.synchronize()
