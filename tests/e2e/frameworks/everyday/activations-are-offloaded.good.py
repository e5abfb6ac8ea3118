"""Saved activations go to pinned memory on a side stream and come back for the backward pass."""
import torch

side = torch.cuda.Stream()
model = torch.nn.Sequential(*[layer for _ in range(4) for layer in (torch.nn.Linear(256, 256), torch.nn.GELU())]).cuda()
optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9)


def pack(tensor):
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        host = torch.empty_like(tensor, device="cpu", pin_memory=True).copy_(tensor, non_blocking=True)
    tensor.record_stream(side)
    return host


def unpack(host):
    with torch.cuda.stream(side):
        tensor = host.to("cuda", non_blocking=True)
    torch.cuda.current_stream().wait_stream(side)
    tensor.record_stream(torch.cuda.current_stream())
    return tensor


for _ in range(10):
    with torch.autograd.graph.saved_tensors_hooks(pack, unpack):
        loss = model(torch.randn(128, 256, device="cuda")).square().mean()
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
print(loss.isfinite().item())
