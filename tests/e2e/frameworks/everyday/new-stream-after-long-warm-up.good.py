"""A stream that is made late uses only what was ready long before, and buffers of its own."""
import torch

model = torch.nn.Sequential(torch.nn.Linear(512, 512), torch.nn.GELU(), torch.nn.Linear(512, 100)).cuda()
inputs, host = torch.randn(128, 512, device="cuda"), torch.randn(128, 512).pin_memory()
with torch.no_grad():
    for _ in range(3000):
        model(inputs)
    table, staging = torch.randn(512, 512, device="cuda"), torch.empty(128, 512, device="cuda")
    torch.cuda.synchronize()
    first = model(inputs @ table)
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        staging.copy_(host, non_blocking=True)
        second = model(staging @ table)
    torch.cuda.synchronize()
print(first.shape, second.shape)
