"""Upload, compute and download overlap on three streams with two buffers each, under the profiler."""
import torch

upload, compute, download = (torch.cuda.Stream() for _ in range(3))
model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.LayerNorm(256)).cuda().requires_grad_(False)
staging, landing = ([torch.empty(64, 256, pin_memory=True) for _ in range(2)] for _ in range(2))
inputs, outputs = (torch.empty(2, 64, 256, device="cuda") for _ in range(2))
uploaded, computed, landed = ([torch.cuda.Event() for _ in range(2)] for _ in range(3))
torch.cuda.synchronize()
total = 0.0
with torch.profiler.profile(record_shapes=True, profile_memory=True, with_stack=True) as profile:
    for step in range(20):
        slot = step % 2
        if step >= 2:
            while not landed[slot].query():
                pass
            total += landing[slot].numpy().sum()
        staging[slot].fill_(step)
        with torch.cuda.stream(upload):
            inputs[slot].copy_(staging[slot], non_blocking=True)
            uploaded[slot].record()
        with torch.cuda.stream(compute):
            uploaded[slot].wait()
            outputs[slot] = model(inputs[slot])
            computed[slot].record()
        with torch.cuda.stream(download):
            computed[slot].wait()
            landing[slot].copy_(outputs[slot], non_blocking=True)
            landed[slot].record()
    torch.cuda.synchronize()
assert any(event.device_type == torch.autograd.DeviceType.CUDA for event in profile.events())
