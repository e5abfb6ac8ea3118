"""After pytorch/pytorch#137951: batches are downloaded without blocking, and joined on the host at once."""
import torch

gathered = torch.empty(0, 1000, dtype=torch.float16)
for _ in range(3):
    batch = torch.randn(10_000, 1000, dtype=torch.float16, device="cuda") + 5
    gathered = torch.cat([gathered, batch.to("cpu", non_blocking=True)])  # expect: missing-sync
print(gathered.min().item())
