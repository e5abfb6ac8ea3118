"""For torchrun: ranks train on one card with workers that load their data. The last rank and the workers have a bug."""

import torch
from torch import distributed


class Noise(torch.utils.data.Dataset):
    """Is made on the card, as by a decoder."""

    def __len__(self):
        return 4

    def __getitem__(self, index):
        with torch.cuda.stream(torch.cuda.Stream()):
            sample = torch.rand(16, device="cuda")
        return sample.cpu()  # expect: stream-race


def main():
    distributed.init_process_group("gloo")  # NCCL wants a card for each rank
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(16, 4).cuda())
    forked = torch.utils.data.DataLoader(torch.rand(64, 16), 8, num_workers=2, pin_memory=True)
    spawned = torch.utils.data.DataLoader(Noise(), 2, num_workers=1, multiprocessing_context="spawn")
    for batch in (*forked, *spawned):
        model(batch.cuda(non_blocking=True)).sum().backward()
    if distributed.get_rank() == distributed.get_world_size() - 1:
        gradient = model.module.weight.grad.to("cpu", non_blocking=True)
        gradient.sum()  # expect: missing-sync
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
