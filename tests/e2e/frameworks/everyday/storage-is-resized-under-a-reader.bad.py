"""A gathered weight's storage is shrunk to nothing while the default stream still multiplies with it."""
import torch

gather, inputs = torch.cuda.Stream(), torch.randn(64, 512, device="cuda")
shards = [torch.randn(512, 512).pin_memory() for _ in range(3)]
for shard in shards:
    with torch.cuda.stream(gather):
        weight = shard.cuda(non_blocking=True)  # expect: stream-race
    torch.cuda.current_stream().wait_stream(gather)
    inputs = inputs @ weight
    weight.untyped_storage().resize_(0)
torch.cuda.synchronize()
