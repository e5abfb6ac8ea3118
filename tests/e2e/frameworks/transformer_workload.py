"""A transformer's training with mixed precision and a pinned loader, in the manner that the argument names."""

import sys
import tempfile

import torch
from torch import distributed, nn
from torch.utils.checkpoint import checkpoint

manner = sys.argv[1]
torch.manual_seed(0)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.head = nn.Embedding(100, 64), nn.Linear(64, 100)
        self.layer = nn.TransformerEncoderLayer(64, 4, 128, batch_first=True)

    def forward(self, tokens):
        hidden = self.embedding(tokens)
        hidden = checkpoint(self.layer, hidden, use_reentrant=False) if manner == "ddp" else self.layer(hidden)
        return self.head(hidden)


model = Model().cuda()
if manner in ("ddp", "fsdp"):
    distributed.init_process_group("nccl", f"file://{tempfile.mkdtemp()}/store", rank=0, world_size=1)
if manner == "ddp":
    model = nn.parallel.DistributedDataParallel(model, device_ids=[0], gradient_as_bucket_view=True)
elif manner == "fsdp":
    from torch.distributed.fsdp import CPUOffloadPolicy, fully_shard

    for part in (model.layer, model):
        fully_shard(part, offload_policy=CPUOffloadPolicy())
elif manner == "compiled":
    model = torch.compile(model, mode="reduce-overhead")
optimizer = torch.optim.AdamW(model.parameters(), fused=True)
scaler = torch.amp.GradScaler(enabled=manner != "fsdp")
data = torch.utils.data.TensorDataset(torch.randint(100, (320, 17)))

for (batch,) in torch.utils.data.DataLoader(data, batch_size=32, pin_memory=True, num_workers=2):
    tokens = batch.cuda(non_blocking=True)
    with torch.autocast("cuda", torch.float16):
        loss = nn.functional.cross_entropy(model(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten())
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
    optimizer.zero_grad()
    print(f"{loss.item():.2f}")
if distributed.is_initialized():
    distributed.destroy_process_group()
