from torch.nn.modules.loss import _Loss


def _check_no_grad(target):
    assert not target.requires_grad, "The loss gives no gradient to its target; detach it."


def _zero_gradients(x):
    """Zero the gradient of a tensor, or of each tensor in a collection."""
    if not hasattr(x, "grad"):
        for each in x:
            _zero_gradients(each)
    elif x.grad is not None:
        x.grad = x.grad.detach().zero_()


class Attack(_Loss):
    def forward(self, x, target):
        _check_no_grad(target)
        _zero_gradients(x)
