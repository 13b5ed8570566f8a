from torch.nn.utils import clip_grad_norm
