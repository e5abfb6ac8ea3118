"""A scheduler builds small pinned tensors from lists, NumPy and clones in each step, and never waits for their uploads."""
import numpy
import torch

total = torch.zeros(8, device="cuda")
for step in range(200):
    total += torch.tensor([step] * 8, pin_memory=True).to("cuda", non_blocking=True)
    total += torch.from_numpy(numpy.ones(8, "float32")).pin_memory().cuda(non_blocking=True)
    total += torch.ones(8, pin_memory=True).cuda(non_blocking=True)
    total += torch.arange(8).to("cuda", non_blocking=True)
    unread = total.to("cpu", non_blocking=True)
assert total[0].item() == 199 * 100 + 400
