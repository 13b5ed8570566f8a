from torch.nn.utils import clip_grad_norm_ as clip_grad_norm
