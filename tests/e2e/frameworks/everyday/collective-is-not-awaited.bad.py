"""An asynchronous all-gather's result is used before wait()."""
import tempfile

import torch
from torch import distributed

distributed.init_process_group("nccl", f"file://{tempfile.mkdtemp()}/store", rank=0, world_size=1)
shard, whole = torch.randn(1 << 16, device="cuda"), torch.empty(1 << 16, device="cuda")
for _ in range(3):  # the watchdog may see one end in time
    work = distributed.all_gather_into_tensor(whole, shard, async_op=True)
    total = whole.sum()  # expect: stream-race
    work.wait()
distributed.destroy_process_group()
