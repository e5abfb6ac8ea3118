"""A loader thread prepares batches on its own stream and queues them with no event."""
import queue
import threading

import torch

batches, kept = queue.Queue(), []


def produce():
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(4):
            kept.append(torch.rand(64, 3, 32, 32).pin_memory().cuda(non_blocking=True))
            batches.put(kept[-1])


convolution = torch.nn.Conv2d(3, 8, 3).cuda()
torch.cuda.synchronize()
threading.Thread(target=produce).start()
for _ in range(4):
    features = convolution(batches.get())  # expect: stream-race
torch.cuda.synchronize()
