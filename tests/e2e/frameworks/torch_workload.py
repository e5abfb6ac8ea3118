"""Streams, events, pinned memory, graphs, threads, forked loaders and a handled out-of-memory error in PyTorch."""

import os
import threading

import torch

torch.manual_seed(0)
torch.backends.cudnn.deterministic = True
nn = torch.nn
model = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Flatten(), nn.Linear(8 * 14 * 14, 10)).cuda()
optimizer = torch.optim.Adam(model.parameters(), capturable=True)
data = torch.utils.data.TensorDataset(torch.randn(256, 3, 16, 16), torch.randint(10, (256,)))
side = torch.cuda.Stream()


def step(images, labels):
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    return loss.detach()


for batch in torch.utils.data.DataLoader(data, batch_size=32, pin_memory=True, num_workers=2):
    with torch.cuda.stream(side):
        images, labels = (tensor.cuda(non_blocking=True) for tensor in batch)
    torch.cuda.current_stream().wait_stream(side)
    images.record_stream(torch.cuda.current_stream())
    labels.record_stream(torch.cuda.current_stream())
    optimizer.zero_grad()
    print(f"{step(images, labels).item():.5f}")

side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    step(images, labels)
torch.cuda.current_stream().wait_stream(side)
graph = torch.cuda.CUDAGraph()
optimizer.zero_grad()
with torch.cuda.graph(graph):
    loss = step(images, labels)
for _ in range(5):
    graph.replay()
print(f"{loss.item():.5f}")

sums = [0.0] * 4


def work(index):
    with torch.cuda.stream(torch.cuda.Stream()):
        matrix = torch.eye(1024, device="cuda") * (index + 1)
        for _ in range(20):
            matrix = torch.sort(matrix @ matrix / (index + 1) + 0).values.clamp(max=2)
        sums[index] = torch.fft.rfft(matrix).abs().max().item() + torch.linalg.inv(torch.eye(8).cuda()).sum().item()


work(0)
threads = [threading.Thread(target=work, args=(index,)) for index in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(sums)

if "PYTORCH_CUDA_ALLOC_CONF" in os.environ:  # the other allocators would fill the card first, under other tests
    torch.cuda.set_per_process_memory_fraction(0.05)
try:
    torch.empty(1 << 40, device="cuda")
except torch.OutOfMemoryError:
    print("out of memory")
torch.cuda.empty_cache()
print(torch.arange(1000, device="cuda").cumsum(0).unique().sum().item())
