"""GF239."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_uses, supports_older_than
from gradfix.analysis.syntax import FunctionNode, Module, argument, has_unpacking, is_name
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import Operand, replace, string
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import add_arguments, arguments_of, named, set_arguments
from gradfix.rewrite.renames import rename_use
from gradfix.rewrite.stale_imports import stale_imports

_MODULES = {
    "autocast": "autocast_mode", "custom_fwd": "autocast_mode", "custom_bwd": "autocast_mode",
    "GradScaler": "grad_scaler",
}  # fmt: skip
_OLD_NAMES = {f"torch.cuda.amp.{path}" for name, source in _MODULES.items() for path in (name, f"{source}.{name}")}
_SINCE = {"autocast": (1, 12), "GradScaler": (2, 3), "custom_fwd": (2, 4), "custom_bwd": (2, 4)}
_AUTOCAST_PARAMETERS = ("enabled", "dtype", "cache_enabled")


@rule("GF239", "cuda-amp", triggers=("cuda.amp", "import amp", ", amp"), turn=Turn.AFTER_FIXES)
def cuda_amp(module: Module) -> Iterator[Diagnostic]:
    """`torch.cuda.amp` is deprecated in favour of `torch.amp`.

    The replacements take the device type. The old `autocast` chose float16 even inside a bfloat16 region, where the
    new one would inherit the type, so the fix names it. Subclasses, and `autocast` calls with `*` or `**`, are left
    alone. So is a project whose requirements allow a release that lacks the new name.

    Before:

    ```python
    import torch

    scaler = torch.cuda.amp.GradScaler(enabled=mixed)
    with torch.cuda.amp.autocast(mixed):
        loss = model(x)
    ```

    After:

    ```python
    import torch

    scaler = torch.amp.GradScaler("cuda", enabled=mixed)
    with torch.amp.autocast("cuda", enabled=mixed, dtype=torch.float16):
        loss = model(x)
    ```
    """
    for node, old in library_uses(module, _OLD_NAMES):
        name = old.rpartition(".")[2]
        if not supports_older_than(module, "torch", _SINCE[name]) and (edits := _moved(module, node, name)):
            yield Diagnostic(node, f"`{old}` is deprecated; use `torch.amp.{name}`.", Fix.safe(edits))
    for alias, old, edits in stale_imports(module, _OLD_NAMES):
        yield Diagnostic(alias, f"`{old}` is deprecated; drop its import.", Fix.safe(edits))


def _moved(module: Module, node: ast.expr, name: str) -> list[Edit]:
    new, call, cuda = f"torch.amp.{name}", module.call_of(node), string(module, "cuda", node)
    if name.startswith("custom_"):
        if call:
            return rename_use(module, node, new) + add_arguments(module, call, named(module, "device_type", cuda))
        is_decorator = isinstance(module.parent(node), FunctionNode)
        return replace(module, node, "{}(device_type={})", spell(module, new, node), cuda) if is_decorator else []
    if not call:
        return rename_use(module, node, new) if _names_a_type(module, node) else []
    if name == "GradScaler":
        return rename_use(module, node, new) + set_arguments(module, call, [cuda, *arguments_of(call)])
    if has_unpacking(call) or len(call.args) > len(_AUTOCAST_PARAMETERS):
        return []
    return rename_use(module, node, new) + set_arguments(module, call, [cuda, *_autocast_keywords(module, call)])


def _autocast_keywords(module: Module, call: ast.Call) -> list[Operand]:
    given = zip(_AUTOCAST_PARAMETERS, call.args, strict=False)
    keywords: list[Operand] = [*(named(module, name, value) for name, value in given), *call.keywords]
    enabled = argument(call, 0, "enabled")
    if argument(call, 1, "dtype") or (isinstance(enabled, ast.Constant) and not enabled.value):
        return keywords
    return [*keywords, named(module, "dtype", spell(module, "torch.float16", call))]


def _names_a_type(module: Module, node: ast.AST) -> bool:
    """The old classes are subclasses of the new, so a type test must accept what the rewritten calls make."""
    for parent in module.ancestors(node):
        if isinstance(parent, ast.Call):
            return is_name(parent.func, "isinstance")
        if node in (getattr(parent, "annotation", None), getattr(parent, "returns", None)):
            return True
        node = parent
    return False
