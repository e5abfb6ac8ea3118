"""A fused optimiser's moments are downloaded on a side stream that waited only for the backward pass."""
import torch

weight = torch.randn(512, 512, device="cuda", requires_grad=True)
optimizer, side = torch.optim.AdamW([weight], fused=True), torch.cuda.Stream()
host = torch.empty(512, 512, pin_memory=True)
for _ in range(2):
    weight.square().sum().backward()
    side.wait_stream(torch.cuda.current_stream())
    optimizer.step()
with torch.cuda.stream(side):
    host.copy_(optimizer.state[weight]["exp_avg"], non_blocking=True)  # expect: stream-race
torch.cuda.synchronize()
