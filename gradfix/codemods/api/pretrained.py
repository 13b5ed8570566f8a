"""GF240."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.age import is_fallback, supports_older_than
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, keyword, last_name
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import Operand, expression, string
from gradfix.rewrite.lists import arguments_of, named, set_arguments

_MODELS = "torchvision.models."
_BUILDERS = re.compile(
    r"alexnet|convnext_|densenet\d|efficientnet_|googlenet|inception_v3|maxvit_|mnasnet\d|mobilenet_v|regnet_|"
    r"(wide_)?resne(t|xt)\d+(_2|_\d+x\dd)?$|shufflenet_|squeezenet\d|swin|vgg\d|vit_|\w+rcnn_|fcos_|retinanet_|ssd|"
    r"deeplabv3_|fcn_|lraspp_|mvit_|r3d_|mc3_|r2plus1d_|s3d|raft_"
)
# What a true flag loads, by the start of the name under `torchvision.models`. The first match counts. None stands for
# builders that have no such weights, or that choose by their other arguments.
_PRETRAINED = {
    r"quantization\.|.*(keypointrcnn|regnet_y_128gf|vit_h_14)": None,
    r"detection\.": "COCO_V1",
    r"segmentation\.": "COCO_WITH_VOC_LABELS_V1",
    r"video\.": "KINETICS400_V1",
    r".*raft_large": "C_T_SKHT_V2",
    r".*raft_small": "C_T_V2",
    r"": "IMAGENET1K_V1",
}
_PRETRAINED_BACKBONE = {r".*ssd300_vgg16": "IMAGENET1K_FEATURES", r"": "IMAGENET1K_V1"}
_NEW_KEYWORDS = {"pretrained": "weights", "pretrained_backbone": "weights_backbone"}


@rule("GF240", "pretrained-flag", triggers=("torchvision", "pretrained"))
def pretrained_flag(module: Module) -> Iterator[Diagnostic]:
    """A torchvision model is built with the deprecated `pretrained` flag.

    The fix names the weights that the flag loads. Those are often not the `DEFAULT` ones, which would change the
    numbers. Quantized and keypoint models choose by their other arguments, and are reported. A project whose
    requirements allow a release without `weights` is left alone.

    Before:

    ```python
    from torchvision import models

    encoder = models.resnet50(pretrained=True)
    critic = models.vgg16(pretrained=warm_start)
    ```

    After:

    ```python
    from torchvision import models

    encoder = models.resnet50(weights="IMAGENET1K_V1")
    critic = models.vgg16(weights="IMAGENET1K_V1" if warm_start else None)
    ```
    """
    if supports_older_than(module, "torchvision", (0, 13)) or supports_older_than(module, "torch", (1, 12)):
        return
    for call in module.nodes(ast.Call):
        if not (flags := _flags(call)) or not _BUILDERS.match(last_name(call.func) or ""):
            continue
        name = qualified_name(module, call.func) or ""
        if name.startswith(_MODELS) and not is_fallback(module, call):
            message = f"`pretrained` is deprecated; pass `weights` to `{last_name(call.func)}`."
            yield Diagnostic(call, message, _fix(module, call, name.removeprefix(_MODELS), flags))


def _flags(call: ast.Call) -> dict[ast.AST, tuple[str, ast.expr]]:
    """Each old argument, with its name and value."""
    flags: dict[ast.AST, tuple[str, ast.expr]] = {
        given: (given.arg, given.value) for given in call.keywords if given.arg and given.arg in _NEW_KEYWORDS
    }
    if len(call.args) == 1:
        first = call.args[0]
        is_switch = isinstance(first, ast.Constant) and isinstance(first.value, bool)
        if is_switch or last_name(first) == "pretrained":
            flags[first] = ("pretrained", first)
    return flags


def weights_for(builder: str, flag: str) -> str | None:
    table = _PRETRAINED if flag == "pretrained" else _PRETRAINED_BACKBONE
    return next(weights for pattern, weights in table.items() if re.match(pattern, builder))


def _fix(module: Module, call: ast.Call, builder: str, flags: dict[ast.AST, tuple[str, ast.expr]]) -> Fix:
    new: dict[ast.AST, Operand] = {}
    for node, (flag, value) in flags.items():
        weights = _weights(module, value, weights_for(builder, flag))
        if not weights or keyword(call, _NEW_KEYWORDS[flag]):
            return MANUAL
        new[node] = named(module, _NEW_KEYWORDS[flag], weights)
    return Fix.safe(set_arguments(module, call, [new.get(passed, passed) for passed in arguments_of(call)]))


def _weights(module: Module, flag: ast.expr, name: str | None) -> Operand | None:
    if isinstance(flag, ast.Constant) and not flag.value:
        return "None"
    if not name:
        return None
    literal = string(module, name, flag)
    return literal if isinstance(flag, ast.Constant) else expression(module, "{} if {} else None", literal, flag)
