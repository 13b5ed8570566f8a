"""Where custom Functions are run."""

import ast
import re

from gradfix.analysis.graph.callees import Invocation, callees
from gradfix.analysis.graph.callers import instance_uses, invocations
from gradfix.analysis.graph.origins import origins
from gradfix.analysis.names import AutogradFunction, possible_function_names
from gradfix.analysis.syntax import Module, Project, Site, is_target, last_name, per_round, walk

_UNCALLED = re.compile(r"\.apply\b(?![(`])")
_OWNER, _ASSIGNED = re.compile(r"\w*$"), re.compile(r"= ?\S+$")


def applications(function: AutogradFunction) -> list[Invocation]:
    """The calls in sight that run this Function's `forward` under autograd, also through a subclass."""
    return [call for call in invocations(function.forward.site) if call.applies] if function.forward else []


def applications_at(module: Module, call: ast.Call) -> list[Invocation]:
    """The Functions whose result a call gives. For a stored `lambda x: F.apply(x, a)`, that is the inner call."""
    found = [callee for callee in callees(module, call) if callee.applies]
    for where, node in origins(Site(module, call.func)):
        if isinstance(node, ast.Lambda) and isinstance(node.body, ast.Call):
            found += [callee for callee in callees(where, node.body) if callee.applies]
    return found


def applications_in(module: Module) -> list[Invocation]:
    """The calls of `F.apply` in a file, also under another name."""
    names = _names_for_apply(module.project) if possible_function_names(module.project) else ()
    return [found for call in module.calls(*names) for found in callees(module, call) if found.applies]


@per_round()
def _names_for_apply(project: Project) -> list[str]:
    """`apply`, and the names that `F.apply` is assigned to."""
    modules = project.modules_mentioning("apply", lambda text: _may_keep_apply(project, text))
    holders = [home.statement_of(use) for home in modules for use in home.attributes("apply") if not home.call_of(use)]
    parts = [part for holder in holders if isinstance(holder, ast.Assign | ast.AnnAssign) for part in walk(holder)]
    return sorted({"apply", *filter(None, map(last_name, filter(is_target, parts)))})


def _may_keep_apply(project: Project, text: str) -> bool:
    lines = (text[text.rfind("\n", 0, use.start()) + 1 : use.start()] for use in _UNCALLED.finditer(text))
    return any(_ASSIGNED.search(line) or _OWNER.findall(line)[0] in possible_function_names(project) for line in lines)


def only_runs_as_plain_code(function: AutogradFunction) -> bool:
    """Whether the class is used through `.forward` alone. It works today, and its `forward` is differentiated."""
    uses = [use.module.attribute_of(use.node) for use in instance_uses(function.cls)]
    return "forward" in uses and None not in uses and "apply" not in uses and not applications(function)
