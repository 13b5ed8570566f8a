"""PyTorch and torchvision names that have a drop-in replacement."""

_INITIALIZERS = (
    "uniform normal constant eye dirac xavier_uniform xavier_normal kaiming_uniform kaiming_normal orthogonal sparse"
)
_TRANSFORMS = "vmap grad grad_and_value vjp jvp jacrev jacfwd hessian functionalize"

DEPRECATED_IN_TORCH = {
    **{f"torch.nn.init.{name}": f"torch.nn.init.{name}_" for name in _INITIALIZERS.split()},
    **{f"functorch.{name}": f"torch.func.{name}" for name in _TRANSFORMS.split()},
    "torch.nn.utils.clip_grad_norm": "torch.nn.utils.clip_grad_norm_",
    "torch.nn.utils.clip_grad.clip_grad_norm": "torch.nn.utils.clip_grad.clip_grad_norm_",
    "torch.nn.NLLLoss2d": "torch.nn.NLLLoss",
    "torch.nn.modules.NLLLoss2d": "torch.nn.modules.NLLLoss",
    "torch.nn.modules.loss.NLLLoss2d": "torch.nn.modules.loss.NLLLoss",
}

REMOVED_FROM_TORCH = {
    "torch._six.string_classes": "(str, bytes)",
    "torch._six.int_classes": "int",
    "torch._six.container_abcs": "collections.abc",
    "torch._six.inf": "math.inf",
    "torch._six.nan": "math.nan",
    "torch._six.imap": "map",
    "torch._six.queue": "queue",
    "torch._six.builtins": "builtins",
    "torch._six.StringIO": "io.StringIO",
    "torch._six.FileNotFoundError": "FileNotFoundError",
    "torch._six.PY2": "False",
    "torch._six.PY3": "True",
    "torch._six.PY37": "True",
    "torch._utils._accumulate": "itertools.accumulate",
    "torch.tensor.Tensor": "torch.Tensor",
    "torch.utils.data.dataset._accumulate": "itertools.accumulate",
    "torch.utils.data.dataloader.string_classes": "(str, bytes)",
    "torch.utils.data.dataloader.int_classes": "int",
    "torch.utils.data.dataloader.container_abcs": "collections.abc",
    "torch.utils.data.dataloader.pin_memory_batch": "torch.utils.data._utils.pin_memory.pin_memory",
    "torch.utils.model_zoo.HASH_REGEX": "torch.hub.HASH_REGEX",
    "torch.utils.model_zoo._download_url_to_file": "torch.hub.download_url_to_file",
    "torch.utils.model_zoo.urlparse": "urllib.parse.urlparse",
    "torch.hub._download_url_to_file": "torch.hub.download_url_to_file",
}

REMOVED_FROM_TORCHVISION = {
    "torchvision.transforms.Scale": "torchvision.transforms.Resize",
    "torchvision.transforms.RandomSizedCrop": "torchvision.transforms.RandomResizedCrop",
    "torchvision.transforms.transforms.Scale": "torchvision.transforms.transforms.Resize",
    "torchvision.transforms.transforms.RandomSizedCrop": "torchvision.transforms.transforms.RandomResizedCrop",
    "torchvision.transforms.functional.scale": "torchvision.transforms.functional.resize",
    "torchvision.models.utils.load_state_dict_from_url": "torch.hub.load_state_dict_from_url",
    "torchvision.models.vgg.cfg": "torchvision.models.vgg.cfgs",
}
