"""A server captures a graph for each batch size in one pool, with a forked branch, and replays them in any order."""
import torch

left, right = (torch.nn.Linear(128, 128).cuda().half().requires_grad_(False) for _ in range(2))
tokens, result = (torch.zeros(16, 128, device="cuda", dtype=torch.float16) for _ in range(2))
branch, graphs, pool = torch.cuda.Stream(), {}, torch.cuda.graph_pool_handle()


def forward(size):
    branch.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(branch):
        shared = right(tokens[:size]).sigmoid()
    routed = left(tokens[:size]).softmax(-1)
    torch.cuda.current_stream().wait_stream(branch)
    result[:size] = routed + torch.nn.functional.dropout(shared)


for size in (16, 8, 2):
    forward(size)
    graphs[size] = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graphs[size], pool=pool):
        forward(size)
for size in (2, 16, 8, 8, 2):
    tokens[:size].copy_(torch.randn(size, 128).half().pin_memory(), non_blocking=True)
    graphs[size].replay()
    result[:size].argmax(-1).tolist()
    torch.cuda.empty_cache()
