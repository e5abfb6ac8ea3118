"""After meta-pytorch/torchrec#4191: indices are recorded for the forward stream, but not for the prefetch stream."""
import torch

table = torch.nn.EmbeddingBag(100_000, 64).cuda().requires_grad_(False)
forward, distribute, prefetch = torch.cuda.current_stream(), torch.cuda.Stream(), torch.cuda.Stream()
torch.cuda.synchronize()
results = []
for _ in range(6):
    with torch.cuda.stream(distribute):
        indices = torch.randint(100_000, (512, 32), device="cuda")  # expect: stream-race
    prefetch.wait_stream(distribute)
    with torch.cuda.stream(prefetch):
        results.append(table(indices))
    indices.record_stream(forward)
    del indices
torch.cuda.synchronize()
