"""GF124. A call of `apply` that does not fit `forward`."""

from collections.abc import Iterator

from gradfix.analysis.age import is_caught
from gradfix.analysis.functions import has_plain_signature
from gradfix.analysis.graph import Invocation, applications_in, callees
from gradfix.analysis.names import find_member
from gradfix.analysis.syntax import Module, default_of, has_unpacking
from gradfix.codemods.rule import Diagnostic, Turn, rule


@rule("GF124", "apply-arguments", turn=Turn.LATE)
def apply_arguments(module: Module) -> Iterator[Diagnostic]:
    """`apply` is given too few or too many arguments for `forward`.

    The call raises. Only the author knows the missing value, so this is left to you.

    Example:

    ```python
    from torch.autograd import Function

    class Scale(Function):
        @staticmethod
        def forward(ctx, x, factor):
            return x * factor

    y = Scale.apply(x)
    ```
    """
    for call in dict.fromkeys(application.call for application in applications_in(module)):
        faults = list(map(_fault, callees(module, call)))
        if faults[0] and all(faults) and not has_unpacking(call) and not is_caught(module, call):
            yield Diagnostic(call, faults[0])


def _fault(application: Invocation) -> str | None:
    function = application.applies
    forward = function.forward if function else None
    if not function or not forward or not forward.is_static or not has_plain_signature(forward):
        return None
    # A class that is still partly in the legacy style is a matter for GF101.
    if any(find_member(function.cls, name) for name in ("apply", "__init__")):
        return None
    if not function.setup_context and (not forward.context or function.may_have_setup_context):
        return None
    required = [parameter for parameter in forward.parameters if not default_of(forward.node, parameter)]
    if missing := [f"`{parameter.arg}`" for parameter in required if not application.argument_for(parameter)]:
        return f"`{function.name}.forward` also needs {' and '.join(missing)}, so this call raises."
    if len(application.call.args) > len(forward.parameters) and not forward.node.args.vararg:
        return f"`{function.name}.forward` has no parameter for argument {len(forward.parameters) + 1}, so this raises."
    return None
