"""Gradients are downloaded on a side stream, and the host's optimiser waits only for the default one."""
import torch

model, side = torch.nn.Linear(1024, 1024, bias=False).cuda(), torch.cuda.Stream()
master = model.weight.detach().cpu().pin_memory()
gradient = torch.empty_like(master).pin_memory()
model(torch.randn(8, 1024, device="cuda")).sum().backward()
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    gradient.copy_(model.weight.grad, non_blocking=True)
torch.cuda.current_stream().synchronize()
master.add_(gradient, alpha=-0.1)  # expect: missing-sync
torch.cuda.synchronize()
