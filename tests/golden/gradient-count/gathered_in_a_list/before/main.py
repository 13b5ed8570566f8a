from torch.autograd import Function


class Scale(Function):
    @staticmethod
    def forward(ctx, x, y, factor: float):
        return (x + y) * factor

    @staticmethod
    def backward(ctx, grad):
        grads = [grad]
        grads.append(grad)
        return grads


class Sum(Function):
    @staticmethod
    def forward(ctx, x, y, z):
        return x + y + z

    @staticmethod
    def backward(ctx, grad):
        grads = []
        for _ in range(3):
            grads.append(grad)
        return tuple(grads)
