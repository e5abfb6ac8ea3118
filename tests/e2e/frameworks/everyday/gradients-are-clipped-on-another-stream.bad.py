"""The backward pass is called under a side stream, and the default one uses the gradients without waiting."""
import torch

model, side = torch.nn.Linear(512, 512).cuda(), torch.cuda.Stream()
inputs = torch.randn(64, 512, device="cuda")
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    model(inputs).square().sum().backward()
norm = torch.nn.utils.get_total_norm([p.grad for p in model.parameters()])  # expect: stream-race
torch.cuda.synchronize()
