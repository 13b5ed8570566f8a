"""Where custom Functions are run."""

import ast
import re

from gradfix.analysis.graph.callees import Invocation, callees
from gradfix.analysis.graph.callers import instance_uses, invocations
from gradfix.analysis.graph.origins import origins
from gradfix.analysis.names import AutogradFunction, possible_function_names
from gradfix.analysis.syntax import Module, Project, Site, per_round

_ALIAS = re.compile(r"\.apply\b(?!\()")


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
    """`apply`, and the words that `F.apply` may be assigned to. The text is searched, to spare parsing."""
    texts = map(project.text, project.mentioning("apply"))
    openings = [text[max(use.start() - 200, 0) : use.start()] for text in texts for use in _ALIAS.finditer(text)]
    targets = [opening.rpartition("=")[0].rpartition("\n")[2] for opening in openings]
    return sorted({"apply", *re.findall(r"\w+", " ".join(targets))})


def only_runs_as_plain_code(function: AutogradFunction) -> bool:
    """Whether the class is used through `.forward` alone. It works today, and its `forward` is differentiated."""
    uses = [use.module.attribute_of(use.node) for use in instance_uses(function.cls)]
    return "forward" in uses and None not in uses and "apply" not in uses and not applications(function)
