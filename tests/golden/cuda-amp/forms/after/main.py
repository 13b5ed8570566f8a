import torch


@torch.amp.autocast("cuda", enabled=False)
def train(scaler: torch.amp.GradScaler):
    with torch.amp.autocast("cuda", dtype=torch.bfloat16):
        return torch.amp.GradScaler("cuda", 2.0 ** 10)


@torch.amp.custom_bwd(device_type="cuda")
def backward(ctx, grad):
    with torch.amp.autocast("cuda", dtype=torch.float16):
        return grad
