"""Sampled tokens go to a reused pinned buffer, and are listed after waiting for the previous step's event."""
import torch

host, previous = torch.empty(32, dtype=torch.int64, pin_memory=True), torch.cuda.Event()
previous.record()
for _ in range(3):
    host.copy_(torch.randn(32, 1000, device="cuda").argmax(1), non_blocking=True)
    previous.synchronize()
    tokens = host.tolist()  # expect: missing-sync
    previous.record()
torch.cuda.synchronize()
