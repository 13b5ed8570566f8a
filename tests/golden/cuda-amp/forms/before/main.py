import torch
from torch.cuda.amp import GradScaler, autocast, custom_bwd


@autocast(False)
def train(scaler: GradScaler):
    with torch.cuda.amp.autocast(dtype=torch.bfloat16):
        return GradScaler(2.0 ** 10)


@custom_bwd
def backward(ctx, grad):
    with autocast():
        return grad
