"""After a long time on one stream with a recurrent model, a prefetcher, a CuPy stream and a graph come into use."""
import cupy
import torch

recurrent, head = torch.nn.GRU(32, 32, 2, bidirectional=True).cuda(), torch.nn.Linear(64, 1).cuda()
for _ in range(700):
    scores = head(recurrent(torch.randn(6, 4, 32, device="cuda"))[0])
    scores.sum().backward()
features, made = scores.detach() * 2, torch.cuda.Event()
made.record()
later = features + 1
with cupy.cuda.Stream():
    mean = cupy.asarray(later).mean()
side = torch.cuda.Stream()
with torch.cuda.stream(side):
    batch = torch.randn(6, 4, 64).pin_memory().cuda(non_blocking=True)
    made.wait()
    batch += features
torch.cuda.current_stream().wait_stream(side)
graph = torch.cuda.CUDAGraph()
with torch.no_grad(), torch.cuda.graph(graph):
    result = head(batch) + later
graph.replay()
print(result.isfinite().all().item(), mean.shape)
