"""Threads with a stream each serve a recurrent and a convolutional model, and use sparse and linear algebra."""
from concurrent.futures import ThreadPoolExecutor

import torch

nn = torch.nn
words, recurrent = nn.Embedding(100, 64).cuda(), nn.LSTM(64, 64, 2, bidirectional=True).cuda().eval()
vision = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.InstanceNorm2d(8, track_running_stats=True)).cuda().eval()
links = torch.eye(128, device="cuda").to_sparse_csr()
torch.linalg.cholesky(torch.eye(4, device="cuda"))
torch.cuda.synchronize()


def serve(seed):
    with torch.cuda.stream(torch.cuda.Stream()), torch.no_grad():
        hidden = recurrent(words(torch.randint(100, (12, 4), device="cuda")))[0].flatten(0, 1)
        mixed = links @ hidden.T
        factor = torch.linalg.cholesky(mixed.T @ mixed + torch.eye(48, device="cuda"))
        pixels = vision(torch.rand(2, 3, 16, 16, device="cuda"))
        return (factor.topk(3).values.sum() + pixels[pixels > 0].sum()).isfinite().item()


with ThreadPoolExecutor(4) as pool:
    assert all(pool.map(serve, range(24)))
