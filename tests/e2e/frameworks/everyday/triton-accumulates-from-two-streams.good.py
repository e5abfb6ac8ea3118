"""Autotuned Triton kernels on two streams fill halves of one result, and add atomically to one histogram."""
import torch
import triton
import triton.language as tl


@triton.autotune([triton.Config({"BLOCK": size}) for size in (128, 512)], ["count"], reset_to_zero=["bins"])
@triton.jit
def classify(values, classes, bins, start, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    chosen = (tl.load(values + start + at, at < count) * 63).to(tl.int32)
    tl.store(classes + start + at, chosen, at < count)
    tl.atomic_add(bins + chosen, 1, at < count)


def run(start):
    classify[lambda meta: (triton.cdiv(half, meta["BLOCK"]),)](values, classes, bins, start, half)


half = 1 << 16
values = torch.rand(2 * half, device="cuda")
classes, bins = torch.empty_like(values, dtype=torch.int32), torch.zeros(64, device="cuda", dtype=torch.int32)
run(0)
bins.zero_()
streams = [torch.cuda.Stream() for _ in range(2)]
for index, stream in enumerate(streams):
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        run(index * half)
for stream in streams:
    torch.cuda.current_stream().wait_stream(stream)
assert bins.sum().item() == 2 * half
