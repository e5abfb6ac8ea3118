"""For torchrun: NCCL between two ranks. To share a card they pose as two hosts, and talk over the loopback interface."""

import os

import torch
from scenario import run_all, scenario
from torch import distributed, nn
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard

rank = int(os.environ["RANK"])
os.environ.update(NCCL_HOSTID=f"rank{rank}", NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1")
distributed.init_process_group("nccl", device_id=torch.device("cuda", 0))
torch.manual_seed(0)


def layers():
    return nn.Sequential(nn.Linear(64, 256), nn.BatchNorm1d(256), nn.Linear(256, 256), nn.Linear(256, 8)).cuda()


def train(model):
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    for _ in range(4):
        model(torch.randn(16, 64, device="cuda")).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()


@scenario
def replicated():
    for options in ({}, {"gradient_as_bucket_view": True, "find_unused_parameters": True}):
        model = nn.SyncBatchNorm.convert_sync_batchnorm(layers())
        train(nn.parallel.DistributedDataParallel(model, bucket_cap_mb=0.05, **options))


@scenario
def sharded():
    model = layers()
    for part in (model[0], model[2], model):
        fully_shard(part)
    train(model)
    train(FullyShardedDataParallel(layers(), auto_wrap_policy=lambda **_: True, device_id=0))


@scenario
def every_kind_is_awaited():
    for _ in range(3):
        part, other, whole = (torch.ones(size, device="cuda") for size in (1000, 1000, 2000))
        distributed.all_gather_into_tensor(whole, part, async_op=True).wait()
        distributed.reduce_scatter_tensor(other, whole * 2, async_op=True).wait()
        distributed.all_gather(list(whole.chunk(2)), other + 1, async_op=True).wait()
        distributed.all_to_all_single(part, other, async_op=True).wait()
        distributed.reduce(part, 0, async_op=True).wait()
        (distributed.irecv if rank else distributed.isend)(part, 1 - rank).wait()
        sending = distributed.broadcast(other, 0, async_op=True)
        if rank == 0:
            other.sum()
        sending.wait()
        barrier = distributed.barrier(async_op=True)
        torch.ones(1, device="cuda")
        barrier.wait()
        distributed.all_gather_object([None, None], (part + other).sum().item())


@scenario
def results_are_used_early():
    for _ in range(3):  # the watchdog may see one end in time
        gradient, whole = torch.ones(1000, device="cuda"), torch.empty(2000, device="cuda")
        work = distributed.all_reduce(gradient, async_op=True)
        gradient.sum()  # expect: stream-race
        work.wait()
        work = distributed.all_gather_into_tensor(whole, gradient, async_op=True)
        gradient.zero_()  # expect: stream-race
        work.wait()


run_all(torch.cuda.synchronize)
distributed.destroy_process_group()
