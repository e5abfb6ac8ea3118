"""CuPy works on its default stream with a tensor that PyTorch is still computing on a side stream."""
import cupy
import torch

side = torch.cuda.Stream()
with torch.cuda.stream(side):
    image = torch.rand(1024, 1024, device="cuda").sqrt()
total = cupy.asarray(image).sum()  # expect: stream-race
torch.cuda.synchronize()
