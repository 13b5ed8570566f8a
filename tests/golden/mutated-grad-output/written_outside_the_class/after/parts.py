def clip(ctx, grad):
    grad = grad.clone()
    array = grad.numpy()
    array.clip(-1, 1, out=array)
    return grad


class Masked:
    @staticmethod
    def backward(ctx, grad):
        grad = grad.clone()
        grad[0] = 0
        return grad


class Unrelated:
    def backward(self, grad):
        grad[0] = 0
        return grad
