"""Two models with batch norm and fused optimisers train on a stream each, behind one frozen stem."""
import torch

nn = torch.nn
stem = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8)).cuda().eval().requires_grad_(False)
models = [nn.Sequential(nn.Conv2d(8, 8, 3), nn.BatchNorm2d(8), nn.Flatten(), nn.LazyLinear(2)).cuda() for _ in range(2)]
images = torch.randn(4, 3, 12, 12, device="cuda")
for model in models:
    model(stem(images))
optimizers = [kind(model.parameters(), 0.01, fused=True) for kind, model in zip((torch.optim.Adam, torch.optim.SGD), models)]
scalers, streams = [torch.amp.GradScaler() for _ in models], [torch.cuda.Stream() for _ in models]
torch.cuda.synchronize()
for _ in range(5):
    for model, optimizer, scaler, stream in zip(models, optimizers, scalers, streams):
        with torch.cuda.stream(stream):
            with torch.autocast("cuda"):
                loss = model(stem(images)).square().mean()
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
torch.cuda.synchronize()
