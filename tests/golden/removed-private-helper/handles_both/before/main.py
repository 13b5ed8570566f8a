try:
    from torch.autograd.gradcheck import zero_gradients
except ImportError:
    zero_gradients = None

zero_gradients(x)
