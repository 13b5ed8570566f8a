import torch


class Scaler(torch.cuda.amp.GradScaler):
    pass


region = torch.amp.autocast('cuda')
