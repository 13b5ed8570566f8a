"""The rules: one concern a file, in a folder for each family of codes."""

import functools
import importlib
import pkgutil

from gradfix.codemods.rule import Rule


@functools.cache
def all_rules() -> tuple[Rule, ...]:
    """Every rule that a module of this package declares, in the order of their codes."""
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(__path__, f"{__name__}.")]
    rules = {value for module in modules for value in vars(module).values() if isinstance(value, Rule)}
    return tuple(sorted(rules, key=lambda rule: rule.code))
