"""After an epoch on one stream, predictions are downloaded on a new stream that waits for nothing."""
import torch

model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.BatchNorm2d(8), torch.nn.AdaptiveAvgPool2d(1)).cuda()
for _ in range(800):
    loss = model(torch.randn(8, 3, 16, 16, device="cuda")).sum()
    loss.backward()
    loss.item()
predictions = model(torch.randn(8, 3, 16, 16, device="cuda")).detach().flatten(1).softmax(1)
with torch.cuda.stream(torch.cuda.Stream()):
    on_host = predictions.cpu()  # expect: stream-race
print(on_host.shape)
