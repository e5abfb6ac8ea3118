"""A writer thread saves each download once its event is done, while later ones land in the same pinned array."""
import faulthandler
import queue
import tempfile
import threading

import numpy
import torch

faulthandler.enable()
results, jobs, folder = torch.empty(16, 1000, pin_memory=True), queue.Queue(), tempfile.TemporaryDirectory()


def write():
    for index, landed in iter(jobs.get, None):
        landed.synchronize()
        numpy.save(f"{folder.name}/{index}.npy", results[index].numpy())
        torch.save(results[index].clone(), f"{folder.name}/{index}.pt")


writer = threading.Thread(target=write)
writer.start()
for index in range(16):
    results[index].copy_(torch.full((1000,), float(index), device="cuda"), non_blocking=True)
    jobs.put((index, torch.cuda.current_stream().record_event()))
jobs.put(None)
writer.join()
assert all((numpy.load(f"{folder.name}/{index}.npy") == index).all() for index in range(16))
