"""After triton-inference-server/server#5550: a DLPack capsule hands CuPy a tensor that a side stream still updates."""
import cupy
import torch
from torch.utils.dlpack import to_dlpack

counts = torch.tensor([0, 0, 0, 0], device="cuda")
with torch.cuda.stream(torch.cuda.Stream()):
    counts += torch.tensor([2, 2, 2, 2], device="cuda")
shared = cupy.fromDlpack(to_dlpack(counts))
print(cupy.array_equal(shared, cupy.array([2, 2, 2, 2])))  # expect: stream-race
