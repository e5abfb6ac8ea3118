"""After pytorch/pytorch#2702: a matrix is filled on the default stream and iterated on a new one."""
import torch

size = 1024
matrix = torch.empty(size, size, device="cuda")
for stream in (None, torch.cuda.Stream()):
    matrix.fill_(0.1)
    with torch.cuda.stream(stream):
        square = torch.matmul(matrix, matrix) / size  # expect: stream-race
        print(square.norm().item())
