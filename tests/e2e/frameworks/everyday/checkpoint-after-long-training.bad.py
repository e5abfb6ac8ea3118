"""After many steps on one stream, a checkpoint is downloaded on a new one that does not wait for the optimiser."""
import torch

model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10)).cuda()
optimizer = torch.optim.AdamW(model.parameters())
saved = [torch.empty(p.shape, pin_memory=True) for p in model.parameters()]
for _ in range(600):
    optimizer.zero_grad()
    model(torch.randn(64, 256, device="cuda")).square().mean().backward()
    optimizer.step()
with torch.cuda.stream(torch.cuda.Stream()), torch.no_grad():
    for host, parameter in zip(saved, model.parameters()):
        host.copy_(parameter, non_blocking=True)  # expect: stream-race
torch.cuda.synchronize()
print(sum(host.sum() for host in saved))
