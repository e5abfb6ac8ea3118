"""After cupy/cupy#8068: an array of one stream's arena is dropped while another stream transforms it."""
import cupy

producer, consumer = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream(non_blocking=True)
spectra = []
for step in range(4):
    with producer:
        signal = cupy.full((64, 4096), step, dtype=cupy.complex64)  # expect: stream-race
    consumer.wait_event(producer.record())
    with consumer:
        spectra.append(cupy.fft.fft(signal))
    del signal
consumer.synchronize()
