"""After ROCm/pytorch#3194: an offloaded layer's weight is uploaded on a transfer stream that nothing waits for."""
import torch

layer = torch.nn.Linear(2048, 2048, bias=False).half().requires_grad_(False)
parked, transfer = layer.weight.data.pin_memory(), torch.cuda.Stream()
inputs = torch.randn(16, 2048, device="cuda", dtype=torch.float16)
for _ in range(3):
    with torch.cuda.stream(transfer):
        layer.weight.data = parked.to("cuda", non_blocking=True)
    outputs = layer(inputs)  # expect: stream-race
    layer.weight.data = parked
    torch.cuda.synchronize()
