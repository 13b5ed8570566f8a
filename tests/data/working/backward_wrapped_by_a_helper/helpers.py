def pad_grads(cls):
    """Lets backward return only the gradient of the first input."""
    inner = cls.backward
    def backward(ctx, *grads):
        return (inner(ctx, *grads),) + (None,) * (len(ctx.needs_input_grad) - 1)
    cls.backward = staticmethod(backward)
    return cls
