"""A side stream copies blocks into a key cache by index, and attention reads the cache without waiting."""
import torch

cache = torch.zeros(1, 4, 128, 64, device="cuda", dtype=torch.float16)
query, fresh = torch.randn_like(cache[:, :, :1]), torch.randn_like(cache[:, :, :8])
positions, side = torch.arange(8, device="cuda"), torch.cuda.Stream()
side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    cache.index_copy_(2, positions, fresh)
output = torch.nn.functional.scaled_dot_product_attention(query, cache, cache)  # expect: stream-race
torch.cuda.synchronize()
