"""A custom backward launches its Triton kernel on a side stream, and returns the gradient without joining it."""
import torch
import triton
import triton.language as tl

side = torch.cuda.Stream()


@triton.jit
def scale(source, target, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, 3 * tl.load(source + at, at < count), at < count)


class Triple(torch.autograd.Function):
    @staticmethod
    def forward(context, values):
        return values * 3

    @staticmethod
    def backward(context, incoming):
        outgoing = torch.empty_like(incoming)
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            scale[(triton.cdiv(incoming.numel(), 256),)](incoming, outgoing, incoming.numel(), 256)
        context.kept = incoming
        return outgoing


values = torch.randn(100_000, device="cuda", requires_grad=True)
Triple.apply(values.sin()).square().sum().backward()  # expect: stream-race
torch.cuda.synchronize()
