"""Each way in which PyTorch's operators, allocators and graphs are followed, wrongly used and rightly."""

import copy
import io
import threading

import torch
from scenario import run_all, scenario
from torch.cuda import Stream, current_stream, stream
from torch.profiler import ProfilerActivity, profile

nn = torch.nn


def ready(*shape):
    tensor = torch.rand(*shape, device="cuda")
    torch.cuda.synchronize()
    return tensor


@scenario
def input_older_than_the_first_stream():
    product = ready(512, 512).square()
    with stream(Stream()):
        product.relu()  # expect: stream-race


@scenario
def product_reads_a_product():
    weight = ready(512, 512)
    with stream(Stream()):
        hidden = weight @ weight
    hidden @ weight  # expect: stream-race


@scenario
def update_under_a_reader():
    weights = [ready(256) for _ in range(80)]
    with stream(Stream()):
        weights[70].sum()
    torch._foreach_mul_(weights, 2)  # expect: stream-race


@scenario
def views():
    grid = ready(64, 8, 32)
    with stream(Stream()):
        grid[:, :4].mul_(2)
    grid[:, 4:].mul_(3)
    grid[5, 6].sum()
    torch.zeros_like(grid)
    grid[:, 3:5].sum()  # expect: stream-race


@scenario
def rows_picked_by_index():
    table, rows = ready(64, 32), torch.arange(64, device="cuda")
    torch.cuda.synchronize()
    with stream(Stream()):
        table.index_fill_(0, rows[:32], 1)
    table.index_fill_(0, rows[32:], 2)
    table.sum()  # expect: stream-race


@scenario
def scalar_from_two_streams():
    total = ready(1)
    with stream(Stream()):
        total.add_(1)
    total.add_(2)  # expect: stream-race


@scenario
def block_is_split_after_its_release():
    side, large = Stream(), ready(3 << 20)
    torch.cuda.empty_cache()
    with stream(side):
        large.sum()
    del large
    first = torch.empty(1 << 20, device="cuda")
    second = torch.ones(1 << 20, device="cuda")  # expect: stream-race
    return first, second


@scenario
def upload_is_released_under_its_consumer():
    side, source = Stream(), torch.rand(1 << 20).pin_memory()
    for _ in range(3):
        with stream(side):
            batch = source.cuda(non_blocking=True)  # expect: stream-race
        current_stream().wait_stream(side)
        batch.square()
        del batch


@scenario
def downloads():
    values = ready(1 << 18)
    values.sum().to("cpu", non_blocking=True).item()  # expect: missing-sync
    values.to("cpu", non_blocking=True).numpy().sum()  # expect: missing-sync
    values[:9].to("cpu", non_blocking=True).tolist()  # expect: missing-sync
    values.to("cpu", non_blocking=True).mul(2)  # expect: missing-sync
    torch.save(values.to("cpu", non_blocking=True), io.BytesIO())  # expect: missing-sync
    landed = values.to("cpu", non_blocking=True)
    current_stream().synchronize()
    assert torch.equal(landed, values.cpu())


@scenario
def neighbours_of_a_copy():
    slots, values = torch.zeros(4, 100, pin_memory=True), ready(100)
    slots[1].copy_(values, non_blocking=True)
    slots[2].fill_(1)
    slots[3].cuda(non_blocking=True)
    assert slots[3].sum() == 0
    with open("/dev/zero", "rb", buffering=0) as zeros:
        assert zeros.readinto(slots[0].numpy()) == 400


@scenario
def backward_reads_too_early():
    weight, gradient = ready(256, 256).requires_grad_(), ready(256, 256)
    result = weight.tanh()
    with stream(Stream()):
        gradient.mul_(2)
    result.backward(gradient)  # expect: stream-race


@scenario
def shared_models_on_two_streams():
    models = [nn.LSTM(32, 32, 2), nn.TransformerEncoderLayer(32, 4, 64), nn.Conv1d(16, 4, 3), nn.BatchNorm1d(16)]
    models, inputs = [model.cuda().eval() for model in models], ready(8, 16, 32)

    def infer():
        with torch.no_grad(), stream(Stream()):
            for model in models * 3:
                model(inputs)
            inputs.sort().values.cumsum(0).unique(), torch.fft.rfft(inputs), torch.linalg.qr(inputs[0])

    infer()
    threads = [threading.Thread(target=infer) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)


def captured(function):
    function()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = function()
    return graph, result


@scenario
def graph_on_a_reused_block():
    inputs = [ready(1 << 16)]
    graph, _ = captured(lambda: inputs[0] * 2)
    inputs.clear()
    inputs += [torch.zeros(1 << 16, device="cuda") for _ in range(4)]
    graph.replay()  # expect: use-after-free


@scenario
def graph_on_another_stream():
    inputs = ready(1 << 16)
    graph, result = captured(lambda: nn.functional.dropout(inputs.sin()) + 1)
    graph.replay()
    torch.cuda.synchronize()
    with stream(Stream()):
        graph.replay()
    result.sum()  # expect: stream-race
    torch.cuda.synchronize()
    with stream(Stream()):
        inputs.zero_()
    graph.replay()  # expect: stream-race


@scenario
def graphed_callables():
    model = nn.Sequential(nn.Linear(64, 64), nn.Dropout(), nn.Linear(64, 8)).cuda()
    first, second = torch.cuda.make_graphed_callables((model, copy.deepcopy(model)), ((ready(4, 64),), (ready(4, 64),)))
    for _ in range(3):
        (first(ready(4, 64)) + second(ready(4, 64))).sum().backward()


@scenario
def race_under_the_profiler():
    values = ready(1 << 16)
    for _ in range(2):
        with profile(activities=[ProfilerActivity.CUDA, ProfilerActivity.CPU]) as profiler:
            with stream(Stream()):
                values.mul_(2)
            values.sum()  # expect: stream-race
            torch.cuda.synchronize()
        assert any("reduce_kernel" in event.name for event in profiler.events())
    with stream(Stream()):
        values.mul_(2)
    values.mean()  # expect: stream-race


run_all(torch.cuda.synchronize)
