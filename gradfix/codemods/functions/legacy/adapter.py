"""The two small classes that run a file's Functions in the callable form. They are written once a file."""

import ast

from gradfix.analysis.names import autograd_functions
from gradfix.analysis.syntax import Module, unused_name, visible_bindings
from gradfix.rewrite.code import Code, text_of
from gradfix.rewrite.imports import spell
from gradfix.rewrite.statements import insert_definition_before

_CLASSES = '''\
class {adapter}({function}):
    @staticmethod
    def forward(ctx, *args):
        *inputs, ctx.op = args
        return ctx.op.forward({forward_context}*inputs)

    @staticmethod
    def backward(ctx, *grad_outputs):
        grads = ctx.op.backward({backward_context}*grad_outputs)
        return (*grads, None) if isinstance(grads, tuple) else (grads, None)


class {base}:
    """Calling an instance runs its `forward` and `backward` as an autograd Function."""

    def __call__(self, *inputs):
        return {adapter}.apply(*inputs, self)'''
# By whether `forward` and `backward` take a context. Only methods that are also called by hand go without.
_PREFIXES = {(True, True): "_", (False, False): "_Plain", (True, False): "_Saving", (False, True): "_Reading"}


def callable_base(module: Module, needed_by: ast.ClassDef, forward_context: bool, backward_context: bool) -> Code:
    """The name of the base class, with the edit that defines it unless the file has it above `needed_by`."""
    prefix = _PREFIXES[forward_context, backward_context]
    # Every conversion in the file picks the same place, so that their edits count as one.
    first = min((function.node for function in autograd_functions(module) if not function.adapter), key=module.span)
    anchor = next(statement for statement in module.tree.body if module.contains(statement, first))
    function = spell(module, "torch.autograd.Function", anchor)
    adapter, base = f"{prefix}Adapter", f"{prefix}CallableFunction"

    def classes(adapter: str, base: str) -> str:
        return _CLASSES.format(
            adapter=adapter,
            base=base,
            function=text_of(module, function.parts),
            forward_context="ctx, " * forward_context,
            backward_context="ctx, " * backward_context,
        )

    wanted = ast.dump(ast.parse(classes(adapter, base)).body[1])
    existing = [binding.node for binding in visible_bindings(module, base, needed_by)]
    if len(existing) == 1 and ast.dump(existing[0]) == wanted and module.span(existing[0]) < module.span(needed_by):
        return Code((base,), ast.Name(base))
    adapter, base = unused_name(module, adapter), unused_name(module, base)
    edits = insert_definition_before(module, anchor, classes(adapter, base))
    return Code((base,), ast.Name(base), (*function.needs, *edits))
