"""Two views of a batch go through one training BatchNorm on two streams, which both update its statistics."""
import torch

mean, variance = torch.zeros(16, device="cuda"), torch.ones(16, device="cuda")
scale, shift = torch.ones(16, device="cuda"), torch.zeros(16, device="cuda")
views = [torch.randn(8, 16, 32, 32, device="cuda") for _ in range(2)]
streams = [torch.cuda.Stream() for _ in views]
torch.cuda.synchronize()
results = []
for view, stream in zip(views, streams):
    with torch.cuda.stream(stream):
        results.append(torch.nn.functional.batch_norm(view, mean, variance, scale, shift, True))  # expect: stream-race
torch.cuda.synchronize()
