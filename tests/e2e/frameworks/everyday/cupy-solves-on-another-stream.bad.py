"""A linear system is solved on one CuPy stream, and the solution fetched on another."""
import cupy

matrix, right = cupy.eye(256) * 2, cupy.ones((256, 4))
cupy.cuda.Device().synchronize()
with cupy.cuda.Stream(non_blocking=True):
    solution = cupy.linalg.solve(matrix, right)
scaled = solution * 2  # expect: stream-race
cupy.cuda.Device().synchronize()
