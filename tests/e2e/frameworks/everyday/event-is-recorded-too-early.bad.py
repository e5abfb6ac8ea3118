"""The event that guards an upload is recorded on the current stream, and not on the one that copies."""
import torch

weights, copier = torch.randn(1024, 1024).pin_memory(), torch.cuda.Stream()
inputs = torch.randn(32, 1024, device="cuda")
with torch.cuda.stream(copier):
    on_device = weights.to("cuda", non_blocking=True)
done = torch.cuda.Event()
done.record()
done.wait()
outputs = torch.nn.functional.linear(inputs, on_device)  # expect: stream-race
print(outputs.shape)
torch.cuda.synchronize()
