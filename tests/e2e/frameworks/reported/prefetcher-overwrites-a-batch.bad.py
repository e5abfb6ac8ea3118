"""After huggingface/pytorch-image-models#2784: a prefetching loader reuses a batch's block under its consumer."""
import torch


def prefetched(loader):
    stream, ready = torch.cuda.Stream(), None
    for images in loader:
        with torch.cuda.stream(stream):
            upcoming = images.to("cuda", non_blocking=True)  # expect: stream-race
            upcoming.sub_(0.5).div_(0.25)  # expect: stream-race
        if ready is not None:
            yield ready
        torch.cuda.current_stream().wait_stream(stream)
        ready = upcoming
    yield ready


model = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 3), torch.nn.ReLU(), torch.nn.Conv2d(16, 16, 3)).cuda()
total = 0
with torch.no_grad():
    for batch in prefetched(torch.utils.data.DataLoader(torch.rand(256, 3, 64, 64), batch_size=32, pin_memory=True)):
        total = total + model(batch).mean()
print(total.item())
