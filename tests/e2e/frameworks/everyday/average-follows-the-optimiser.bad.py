"""A moving average of the weights is updated on a side stream, which the next step's optimiser does not wait for."""
import copy

import torch

model = torch.nn.Sequential(torch.nn.Linear(128, 128), torch.nn.Tanh(), torch.nn.Linear(128, 1)).cuda()
average, optimizer, side = copy.deepcopy(model), torch.optim.Adam(model.parameters(), fused=True), torch.cuda.Stream()
for _ in range(3):
    optimizer.zero_grad()
    model(torch.randn(16, 128, device="cuda")).mean().backward()
    optimizer.step()  # expect: stream-race
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side), torch.no_grad():
        torch._foreach_lerp_(list(average.parameters()), list(model.parameters()), 0.01)
torch.cuda.synchronize()
