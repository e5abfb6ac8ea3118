"""A loss is downloaded without blocking and logged at once, late in a run on one stream."""
import torch

model = torch.nn.Linear(256, 1).cuda()
optimizer = torch.optim.SGD(model.parameters(), 0.01)
history = []
for step in range(1000):
    loss = model(torch.randn(64, 256, device="cuda")).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step == 900:
        on_host = loss.detach().to("cpu", non_blocking=True)
        history.append(on_host.item())  # expect: missing-sync
print(len(history))
