"""After ROCm/ATOM#2053: a staging buffer from the default stream's pool is first written by a Triton gather on another."""
import torch
import triton
import triton.language as tl


@triton.jit
def gather(cache, pages, packed, page_size, BLOCK: tl.constexpr):
    page, offsets = tl.program_id(0), tl.arange(0, BLOCK)
    values = tl.load(cache + tl.load(pages + page) * page_size + offsets)
    tl.store(packed + page * page_size + offsets, values)


cache, pages, pack = torch.rand(4096, 1024, device="cuda"), torch.arange(1024, device="cuda") * 3, torch.cuda.Stream()
torch.cuda.synchronize()
score = cache[:1024].exp().sum()
staging = torch.empty(1024, 1024, device="cuda")
with torch.cuda.stream(pack):
    gather[(1024,)](cache, pages, staging, 1024, BLOCK=1024)  # expect: stream-race
torch.cuda.synchronize()
