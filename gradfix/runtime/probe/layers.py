"""Meets the script's Modules and optimizers: their parameters' names, and a `backward` that autograd never calls."""

import inspect
import re
import sys
import threading
import weakref

from . import MYPY
from .frames import code_of, user_file, user_frame, variable_name
from .patching import or_none, replace
from .pytorch import torch

if MYPY:
    from .hints import Any, Record, Wrapper
    from .session import Session

GRADIENT_NAME = r"(?i)grad|delta|upstream|^ctx$|^g(_.*|.?)$|^d(_.*|.|l_?d.*|out.*|top)$"


class Depth(threading.local):
    depth = 0


class LayerHooks(object):
    def __init__(self, session):
        # type: (Session) -> None
        self.session = session
        self.names = session.names
        self.running = Depth()
        self.model_calls = 0  # of Modules that have parameters, from outside any other
        self.optimizers = []  # type: list[Any]

    def install(self):
        # type: () -> None
        replace(torch.nn.Module, "__call__", self.on_module_call)
        replace(torch.optim.Optimizer, "add_param_group", self.on_parameter_group)

    def on_module_call(self, original, module, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> Any
        if self.names.get(module) is None:
            self.meet_module(module)
        subject = self.session.by_class.get(type(module))
        if subject is not None and self.session.observing():
            site = subject.site(user_frame(sys._getframe()))
            self.session.note_call(subject, site, "module" if torch.is_grad_enabled() else "evaluation")
        running = self.running
        self.model_calls += not running.depth and has_parameters(module)
        running.depth += 1
        try:
            return original(module, *args, **kwargs)
        finally:
            running.depth -= 1

    @or_none
    def meet_module(self, module):
        # type: (Any) -> None
        cls = type(module)
        self.session.note_random_state()
        self.session.seen["ran_model"] = True
        self.names.put(module, cls.__name__)
        unnamed = [pair for pair in module.named_parameters() if self.names.get(pair[1]) is None]
        owner = unnamed and (variable_name(module, user_frame(sys._getframe())) or cls.__name__)
        for name, parameter in unnamed:
            self.names.put(parameter, "%s.%s" % (owner, name))
        if self.session.by_class.get(cls) is None and takes_a_gradient(cls):
            facts = self.session.subject(cls).facts
            declared = next(vars(base)["backward"] for base in cls.__mro__ if "backward" in vars(base))
            cls.backward = CountedMethod(declared, facts)

    def on_parameter_group(self, original, optimizer, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> None
        original(optimizer, *args, **kwargs)
        self.session.seen["has_optimizer"] = True
        if len(optimizer.param_groups) == 1:
            self.optimizers = [known for known in self.optimizers if known()] + [weakref.ref(optimizer)]
        for parameter in optimizer.param_groups[-1]["params"]:
            self.session.fate(parameter).optimized = True

    def name_of(self, leaf, frame):
        # type: (Any, Any) -> Any
        return self.names.get(leaf) or variable_name(leaf, frame)

    @or_none
    def learning_rates(self, leaves):
        # type: (list[Any]) -> list[float | None]
        groups = [group for known in self.optimizers if known() for group in known().param_groups]
        rates = {id(parameter): float(group["lr"]) for group in groups for parameter in group["params"]}
        return [rates.get(id(leaf)) for leaf in leaves]


def has_parameters(module):
    # type: (Any) -> bool
    """It calls none of the Module's methods, which the script may have overridden."""
    held = vars(module)
    return bool(held.get("_parameters")) or any(
        map(has_parameters, filter(is_module, held.get("_modules", {}).values()))
    )


def is_module(value):
    # type: (Any) -> bool
    return isinstance(value, torch.nn.Module)


def takes_a_gradient(cls):
    # type: (Any) -> bool
    """Whether a Module's `backward` is meant for autograd. A training step or an inverse may have that name too."""
    code = code_of(cls, "backward")
    if code is None or "site-packages" in user_file(code):
        return False
    parameters = code.co_varnames[: code.co_argcount + bool(code.co_flags & inspect.CO_VARARGS)]
    return any(re.search(GRADIENT_NAME, name) for name in parameters)


class CountedMethod(object):
    """Counts the uses of a method by the script itself."""

    def __init__(self, method, facts):
        # type: (Any, Record) -> None
        self.method = method
        self.facts = facts

    def __get__(self, instance, owner):
        # type: (Any, Any) -> Any
        self.facts["backward"] += bool(user_file(sys._getframe(1).f_code))
        return self.method.__get__(instance, owner)
