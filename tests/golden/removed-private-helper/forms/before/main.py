from torch._jit_internal import weak_module, weak_script_method
from torch.autograd.gradcheck import zero_gradients
from torch.nn.modules.loss import _assert_no_grad, _Loss


@weak_module
class Attack(_Loss):
    @weak_script_method
    def forward(self, x, target):
        _assert_no_grad(target)
        zero_gradients(x)
