"""Answers each count on its input with the microseconds of a training step, of the kind that the argument names.

small is so small that calls are all of its time, large keeps the GPU busy, and streams is the small one with its batches
uploaded on a second stream and half of its layers run on a third.
"""

import sys
import time

import torch

kind = sys.argv[1]
width, batch = (4096, 4096) if kind == "large" else (256, 64)
halves = [
    torch.nn.Sequential(*[layer for _ in range(2) for layer in (torch.nn.Linear(width, width), torch.nn.ReLU())])
    for _ in range(2)
]
model = torch.nn.Sequential(*halves[0], *halves[1], torch.nn.Linear(width, 10)).cuda()
optimizer = torch.optim.Adam(model.parameters())
inputs, labels = torch.randn(batch, width, device="cuda"), torch.randint(10, (batch,), device="cuda")
if kind == "streams":
    pinned, upload, branch = inputs.cpu().pin_memory(), torch.cuda.Stream(), torch.cuda.Stream()


def forward_on_streams() -> torch.Tensor:
    main = torch.cuda.current_stream()
    upload.wait_stream(main)
    with torch.cuda.stream(upload):
        uploaded = pinned.cuda(non_blocking=True)
    for consumer in (main, branch):
        consumer.wait_stream(upload)
        uploaded.record_stream(consumer)
    with torch.cuda.stream(branch):
        left = halves[0](uploaded)
    right = halves[1](uploaded)
    main.wait_stream(branch)
    left.record_stream(main)
    return model[-1](left + right)


def time_steps(count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        optimizer.zero_grad()
        scores = forward_on_streams() if kind == "streams" else model(inputs)
        torch.nn.functional.cross_entropy(scores, labels).backward()
        optimizer.step()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / count * 1e6


for line in sys.stdin:
    print(time_steps(int(line)), flush=True)
