"""Layers that are made to work in place after their construction, by `layer.inplace = True`."""

import ast
import re

from gradfix.analysis.graph import origins
from gradfix.analysis.memory.views import INPLACE_POSITIONS
from gradfix.analysis.syntax import Module, Project, Site, assigned_value, facts_at, is_true, last_name, per_round

_SWITCH = re.compile(r"(?<!self)\.inplace *= *True")


def is_switched_to_inplace(module: Module, construction: ast.Call) -> bool:
    name = last_name(construction.func) or ""
    return name.lower() in INPLACE_POSITIONS and any(
        Site(module, construction) in origins(layer, True) or _is_picked_by_kind(layer, name)
        for layer in _switched_layers(module.project)
    )


def _is_picked_by_kind(layer: Site, name: str) -> bool:
    """Whether a test such as `isinstance(m, nn.ReLU)` or `hasattr(m, "inplace")` leads here."""
    words = {word for test, outcome in facts_at(*layer) if outcome for word in re.findall(r"\w+", test)}
    return name in words or {"hasattr", "inplace"} <= words


@per_round(on_cycle=())
def _switched_layers(project: Project) -> tuple[Site, ...]:
    modules = project.modules_mentioning("inplace", _SWITCH.search)
    stores = [(module, store) for module in modules for store in module.stores("inplace")]
    return tuple(Site(module, store.value) for module, store in stores if is_true(assigned_value(module, store)))
