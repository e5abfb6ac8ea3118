"""After a long warm-up, a metric is computed on a new stream from logits that the default one is still making."""
import torch

model = torch.nn.Sequential(torch.nn.Linear(512, 512), torch.nn.GELU(), torch.nn.Linear(512, 100)).cuda()
inputs = torch.randn(128, 512, device="cuda")
with torch.inference_mode():
    for _ in range(3000):
        model(inputs)
    torch.cuda.synchronize()
    logits = model(inputs)
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        best = logits.argmax(1)  # expect: stream-race
    side.synchronize()
print(best.sum().item())
