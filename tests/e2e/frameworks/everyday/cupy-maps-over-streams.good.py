"""CuPy streams fill the rows and columns of shared results with library routines, and an event joins them."""
import cupy
import cupyx.scipy.ndimage
import cupyx.scipy.sparse

data = cupy.random.rand(4, 128, 128, dtype=cupy.float32)
rows, columns = cupy.zeros((4, 128), "float32"), cupy.zeros((128, 4), "float32")
links = cupyx.scipy.sparse.identity(128, "float32", "csr")
ready, ends = cupy.cuda.get_current_stream().record(), []
for index in range(4):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.wait_event(ready)
        smooth = cupyx.scipy.ndimage.uniform_filter(data[index], 3)
        cupy.sum(cupy.sort(smooth @ smooth), axis=0, out=rows[index])
        columns[:, index] = links @ cupy.abs(cupy.fft.fft(smooth[0])).cumsum()
        ends.append(stream.record())
for end in ends:
    cupy.cuda.get_current_stream().wait_event(end)
assert cupy.isfinite(rows @ columns).all()
