"""A side stream still downloads a graph's static output when the next replay writes it."""
import torch

model, side = torch.nn.Linear(256, 256).cuda().requires_grad_(False), torch.cuda.Stream()
static_input = torch.zeros(32, 256, device="cuda")
results = [torch.empty(32, 256, pin_memory=True) for _ in range(3)]
model(static_input)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    static_output = model(static_input).relu()
for result in results:
    static_input.normal_()
    graph.replay()  # expect: stream-race
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        result.copy_(static_output, non_blocking=True)
torch.cuda.synchronize()
