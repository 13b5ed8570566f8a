"""Runs the user's script and writes down, as JSON lines, what its custom Functions do.

    python probe.py FOLDER PROJECT MIRROR OPTIONS (SCRIPT | -m MODULE) [ARG...]

This file runs in the user's interpreter, from Python 2.7 with PyTorch 1.0 on. So it stands alone, keeps its types in
comments, and only observes: the verdicts are made in gradfix's own process.
"""

import atexit
import base64
import functools
import importlib
import inspect
import io
import json
import math
import multiprocessing
import os
import random
import re
import runpy
import shutil
import signal
import struct
import sys
import threading
import time
import traceback
import types
import weakref

MYPY = False
if MYPY:
    from collections.abc import Callable, Iterator, Sequence  # noqa: F401  (ruff reads no type comments)
    from typing import Any

    Place = tuple[str, int]
    Record = dict[str, Any]
    Wrapper = Callable[..., Any]

torch = None  # type: Any  # imported once sys.path is the script's

FUNCTIONS = (types.FunctionType, types.MethodType)
GRADIENT_NAME = r"(?i)grad|delta|upstream|^ctx$|^g(_.*|.?)$|^d(_.*|.|l_?d.*|out.*|top)$"
WHOLE_TENSOR = 512  # a larger tensor is recorded as samples, and as statistics of blocks
BLOCKS = 64
SAMPLES = 128
CHUNK = 1 << 20  # elements converted to float64 at a time
CHECKSUMS = 61  # a prime, so that the sums do not line up with rows that add up to zero
THOROUGH_CALLS = 32  # for each call site; later calls get cheaper checks
LINE_SEARCHES = 4  # for each method: how many calls are followed line by line
LINE_SEARCH_SECONDS = 0.5
CUT_SEARCHES = 32  # for each line: how many of its cuts are followed back through the graph
CUT_LEAVES = 1024
GRAPH_NODES = 2000
ERRORS = 20
NEVER = sys.maxsize  # as the number of a backward pass


# Small tools


def replace(owner, name, wrapper):
    # type: (Any, str, Wrapper) -> None
    """Route `owner.name` through `wrapper`, which gets the original first."""
    original = getattr(owner, name, None)
    if original is None:
        return

    def routed(*args, **kwargs):
        # type: (*Any, **Any) -> Any
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, disguise(routed, original))


def disguise(wrapper, original):
    # type: (Any, Any) -> Any
    shared = [name for name in functools.WRAPPER_ASSIGNMENTS if hasattr(original, name)]
    functools.update_wrapper(wrapper, original, shared, ())
    wrapper.__wrapped__ = original
    return wrapper


def or_none(function):
    # type: (Wrapper) -> Wrapper
    """Some tensors (meta, nested, batched) cannot be read. That must not stop the script."""

    def guarded(*args):
        # type: (*Any) -> Any
        try:
            return function(*args)
        except Exception:
            return None

    return guarded


def as_tuple(value):
    # type: (Any) -> tuple[Any, ...]
    return tuple(value) if isinstance(value, (tuple, list)) else (value,)


def tensors_in(values):
    # type: (Any) -> list[Any]
    return [value for value in as_tuple(values) if isinstance(value, torch.Tensor)]


class Tags(object):
    """Values attached to objects, without touching them or keeping them alive."""

    def __init__(self):
        # type: () -> None
        self.entries = {}  # type: dict[int, tuple[Any, Any]]

    def put(self, target, value):
        # type: (Any, Any) -> None
        key, entries = id(target), self.entries
        entries[key] = (weakref.ref(target, lambda _: entries.pop(key, None)), value)

    def get(self, target):
        # type: (Any) -> Any
        entry = self.entries.get(id(target))
        return entry[1] if entry and entry[0]() is target else None


class Log(object):
    """A file of JSON lines. It is unbuffered, so a fork or a sudden exit neither loses nor repeats a line."""

    def __init__(self, path):
        # type: (str) -> None
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def write(self, event, **fields):
        # type: (str, **Any) -> None
        data = (json.dumps(dict(fields, event=event)) + "\n").encode("ascii")
        while data:
            data = data[os.write(self.descriptor, data) :]


# The user's code

LAUNCHERS = (replace.__code__.co_filename, runpy.run_path.__code__.co_filename)
USER_FILES = {}  # type: dict[str, str]


def user_file(code):
    # type: (Any) -> str
    """The absolute path of the code's file, or "" if that is part of PyTorch or of the probe."""
    name = code.co_filename
    if name not in USER_FILES:
        path = os.path.abspath(name)
        foreign = name.startswith("<frozen") or name in LAUNCHERS
        inside_torch = path.startswith(os.path.dirname(os.path.abspath(torch.__file__)) + os.sep)
        USER_FILES[name] = "" if foreign or inside_torch else path
    return USER_FILES[name]


def user_frame(frame):
    # type: (Any) -> Any
    while frame is not None and not user_file(frame.f_code):
        frame = frame.f_back
    return frame


def place_of(frame):
    # type: (Any) -> Place | None
    return None if frame is None else (user_file(frame.f_code), frame.f_lineno)


def variable_name(value, frame):
    # type: (Any, Any) -> str | None
    names = [str(name) for name, held in list(frame.f_locals.items()) if held is value] if frame else []
    return max(sorted(names), key=len) if names else None  # a loop variable is usually the shorter one


def definition(code):
    # type: (Any) -> Place | None
    return None if code is None else (user_file(code), code.co_firstlineno)


def code_of(cls, method):
    # type: (Any, str) -> Any
    """The code of a method, beneath any decorators, if the user wrote it."""
    function = getattr(cls, method, None)  # type: Any
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    # Python 2's functools.wraps leaves the original only in the closure.
    candidates = [function] + [contents(cell) for cell in getattr(function, "__closure__", None) or ()]
    codes = [candidate.__code__ for candidate in candidates if isinstance(candidate, FUNCTIONS)]
    return next((code for code in codes if user_file(code)), None)


@or_none
def contents(cell):
    # type: (Any) -> Any
    return cell.cell_contents


def is_custom(cls):
    # type: (Any) -> bool
    return str(cls.__module__).partition(".")[0] != "torch"


def adapted_object(cls, args):
    # type: (Any, Sequence[Any]) -> Any
    """The user's object, if `cls` only adapts it to a static Function, as in gradfix's callable form."""
    if args and cls.__name__.startswith("_") and not isinstance(args[-1], (torch.Tensor, torch.nn.Module, type)):
        return args[-1] if hasattr(type(args[-1]), "forward") else None
    return None


# Reading tensors and graphs


def flatten(tensor):
    # type: (Any) -> Any
    tensor = torch.detach(tensor)
    if tensor.is_sparse:
        tensor = tensor.coalesce()._values()
    if getattr(tensor.dtype, "is_complex", False):
        tensor = torch.view_as_real(tensor.resolve_conj())
    return tensor.reshape(-1)


@or_none
def quick_fingerprint(tensor):
    # type: (Any) -> Any
    """A third of the cost of `fingerprint`. Behind the version counter's back, it misses an edit that keeps the sum."""
    if tensor.dtype not in (torch.float32, torch.float64) or tensor.is_sparse:
        return fingerprint(tensor)
    total = torch.detach(tensor).sum().item()
    return tensor._version, repr(total), is_finite(total)


@or_none
def fingerprint(tensor):
    # type: (Any) -> Any
    """Changes when the tensor is edited, even behind the version counter's back. It costs one pass and no copy."""
    flat = flatten(tensor)
    body = flat.numel() - flat.numel() % CHECKSUMS
    if flat.element_size() < 4:
        flat = flat.float()
    sums = flat[:body].view(-1, CHECKSUMS).sum(0).tolist() if body else []
    sums += flat[body:].tolist()
    return tensor._version, struct.pack("%dd" % len(sums), *sums), is_finite(sum(sums))


def is_finite(number):
    # type: (float) -> bool
    return not (math.isnan(number) or math.isinf(number))


@or_none
def has_nan_or_infinity(tensor):
    # type: (Any) -> bool
    return not quick_fingerprint(tensor)[2] and not is_finite(
        (flatten(tensor) * 0).sum().item()
    )  # the sum may overflow


@or_none
def overlap(tensors):
    # type: (list[Any]) -> bool
    """Whether an edit to one element would show in another, as in the gradient of `sum()`."""
    expanded = any(size > 1 and not stride for each in tensors for size, stride in zip(each.shape, each.stride()))
    return expanded or len({each.data_ptr() for each in tensors}) < len(tensors)


def with_positions(sparse):
    # type: (Any) -> Any
    """A dense tensor that also tells where the entries of a sparse one are."""
    sparse = torch.detach(sparse)
    if sparse.numel() <= CHUNK:
        return sparse.to_dense()
    sparse = (sparse if sparse.is_sparse else sparse.to_sparse()).coalesce()
    # Indices are scaled to the values, so as not to widen the tolerance, and wrapped, so that a shift by one shows.
    values = flatten(sparse).double()
    positions = (sparse._indices().reshape(-1) % CHECKSUMS).double() / CHECKSUMS
    return torch.cat([values, positions * values.abs().mean()])


@or_none
def summarize(tensor):
    # type: (Any) -> Record
    """The shape, and a bounded list of numbers that stands for the values."""
    flat = flatten(tensor if tensor.layout == torch.strided else with_positions(tensor))
    count = flat.numel()
    if count <= WHOLE_TENSOR:
        numbers = flat.double().tolist()
    else:
        width = count // BLOCKS
        numbers = flat[:: count // SAMPLES | 1].double().tolist() + flat[width * BLOCKS :].double().tolist()
        for rows in flat[: width * BLOCKS].view(BLOCKS, width).split(max(1, CHUNK // width)):
            rows = rows.double()
            extremes = (rows.amin(1), rows.amax(1)) if hasattr(rows, "amin") else (rows.min(1)[0], rows.max(1)[0])
            for statistic in (rows.mean(1), rows.abs().mean(1)) + extremes:
                numbers += statistic.tolist()
    packed = struct.pack("<%dd" % len(numbers), *numbers)
    return {"shape": [int(size) for size in tensor.shape], "numbers": base64.b64encode(packed).decode("ascii")}


def graph_nodes(tensors):
    # type: (list[Any]) -> Iterator[Any]
    """Every autograd node behind the tensors, once, depth first."""
    seen = set()
    waiting = [tensor.grad_fn for tensor in reversed(tensors)]
    while waiting:
        node = waiting.pop()
        if node is not None and node not in seen:
            seen.add(node)
            yield node
            waiting.extend(edge[0] for edge in reversed(node.next_functions))


def leaf_of(node):
    # type: (Any) -> Any
    return node.variable if type(node).__name__ == "AccumulateGrad" else None


@or_none
def leaves_behind(tensor):
    # type: (Any) -> list[Any]
    if tensor.grad_fn is None:
        return [tensor]
    return tensors_in([leaf_of(node) for node in graph_nodes([tensor])])


class Watch(object):
    """Notices which tensors a method edits and, when it follows the method line by line, where."""

    def __init__(self, tensors, method, thorough):
        # type: (list[Any], str, bool) -> None
        self.fingerprint = fingerprint if thorough else quick_fingerprint
        self.tensors = tensors
        self.method = method
        self.baseline = [self.fingerprint(tensor) for tensor in tensors]
        self.edited_at = {}  # type: dict[int, list[Place | None]]
        self.returned_at = []  # type: list[Place | None]
        self.running = []  # type: list[Place | None]
        self.deadline = 0.0

    def all_finite(self, count):
        # type: (int) -> bool
        return all(state[2] for state in self.baseline[:count] if state)

    def edited(self, index):
        # type: (int) -> bool
        return index in self.edited_at or self.fingerprint(self.tensors[index]) != self.baseline[index]

    def follow(self, run):
        # type: (Callable[[], Any]) -> Any
        previous = sys.gettrace()
        self.deadline = time.time() + LINE_SEARCH_SECONDS
        sys.settrace(self.on_event)
        try:
            return run()
        finally:
            sys.settrace(previous)

    def on_event(self, frame, event, _):
        # type: (Any, str, Any) -> Any
        if time.time() > self.deadline:
            sys.settrace(None)
            return None
        if not user_file(frame.f_code):
            return None
        for index in range(len(self.tensors)):
            if self.edited(index):
                self.edited_at.setdefault(index, self.running)
        if event == "return" and frame.f_code.co_name == self.method:
            self.returned_at = self.returned_at or [place_of(frame)]
        self.running = self.lines(user_frame(frame.f_back) if event == "return" else frame)
        return self.on_event

    def lines(self, innermost):
        # type: (Any) -> list[Place | None]
        """The method's current line and, if it has called a helper, the helper's."""
        frame = innermost
        while frame is not None and frame.f_code.co_name != self.method:
            frame = user_frame(frame.f_back)
        return [place_of(innermost)] if frame in (None, innermost) else [place_of(frame), place_of(innermost)]


# What is known about each Function


class Leaf(object):
    """What became of a leaf tensor. It outlives the tensor, which may be gone when the script ends."""

    trained = False
    optimized = False


class Cut(object):
    """The `.data` or `detach()` of a tensor that needs a gradient. It must not keep that tensor's graph alive."""

    def __init__(self, how, place, of_leaf, leaves):
        # type: (str, Place | None, bool, list[Leaf]) -> None
        self.how = how
        self.place = place
        self.of_leaf = of_leaf
        self.leaves = leaves


class Site(object):
    """One line that calls one Function."""

    def __init__(self, place):
        # type: (Place | None) -> None
        self.facts = {"place": place, "first_pass": {}, "reached": False}  # type: Record
        self.calls = 0
        self.cuts = {}  # type: dict[tuple[int, Place | None], Record]

    def note_cut(self, argument, cut):
        # type: (int, Cut) -> Record
        fresh = {"argument": argument + 1, "how": cut.how, "place": cut.place, "of_leaf": cut.of_leaf, "leaves": set()}
        entry = self.cuts.setdefault((argument, cut.place), fresh)
        if len(entry["leaves"]) < CUT_LEAVES:
            entry["leaves"].update(cut.leaves)
        return entry

    def describe(self):
        # type: () -> Record
        cuts = []
        for cut in self.cuts.values():
            starved = [leaf for leaf in cut["leaves"] if not leaf.trained]
            cuts.append(dict(cut, leaves=None, starved=len(starved), optimized=sum(leaf.optimized for leaf in starved)))
        return dict(self.facts, cuts=cuts)


class Subject(object):
    """A custom Function, or a Module that has a `backward`."""

    def __init__(self, cls, files):
        # type: (Any, Tags) -> None
        backward = code_of(cls, "backward") or code_of(cls, "vjp")
        self.skips_unneeded = backward is not None and "needs_input_grad" in backward.co_names
        self.facts = {
            "name": cls.__name__,
            "module": issubclass(cls, torch.nn.Module),
            "forward_at": definition(code_of(cls, "forward")),
            "backward_at": definition(backward),
            "backward_parameters": backward.co_varnames[: backward.co_argcount] if backward else (),
            "lineage": [(files.get(base), base.__name__) for base in cls.__mro__ if files.get(base)],
            "forward": 0,
            "backward": 0,
            "faults": {},
        }  # type: Record
        self.sites = {}  # type: dict[Place | None, Site]
        self.searches = {"forward": LINE_SEARCHES, "backward": LINE_SEARCHES}
        self.wanted = {"forward", "backward"}

    def site(self, frame):
        # type: (Any) -> Site
        place = place_of(frame)
        return self.sites.get(place) or self.sites.setdefault(place, Site(place))

    def run(self, watch, run):
        # type: (Watch, Callable[[], Any]) -> Any
        """Run a method: line by line the first time, and again after a fault whose line is unknown."""
        if watch.method not in self.wanted or not self.searches[watch.method]:
            return run()
        self.wanted.discard(watch.method)
        self.searches[watch.method] -= 1
        return watch.follow(run)

    def note_fault(self, kind, method, position, lines):
        # type: (str, str, int, list[Place | None] | None) -> None
        fault = self.facts["faults"].setdefault(kind, {"position": position + 1, "lines": None})
        fault["lines"] = fault["lines"] or lines
        if not fault["lines"]:
            self.wanted.add(method)


class Call(object):
    """One call of a Function. It lives on the call's autograd node, and holds no tensor strongly."""

    def __init__(self, subject, site, args):
        # type: (Subject, Site, Sequence[Any]) -> None
        self.subject = subject
        self.site = site
        self.slots = [slot for slot, value in enumerate(args) if isinstance(value, torch.Tensor)]
        self.needs = [torch.is_grad_enabled() and args[slot].requires_grad for slot in self.slots]
        self.marked = {"mark_dirty": [], "save_for_backward": [], "mark_non_differentiable": []}  # type: Record
        self.saved_inputs = []  # type: list[tuple[int, Any]]
        self.cuts = {}  # type: dict[int, Record]
        site.calls += any(self.needs)
        self.thorough = site.calls <= THOROUGH_CALLS
        self.linked = False
        self.severed = False
        self.finite = True
        self.number = None  # type: int | None

    def link(self, node):
        # type: (Any) -> None
        self.linked = True
        node._gradfix_call = self


def call_of(node):
    # type: (Any) -> Any
    return getattr(node, "_gradfix_call", None)


class Running(threading.local):
    """The custom Functions whose forward or backward is running in this thread."""

    def __init__(self):
        # type: () -> None
        self.calls = []  # type: list[Call]


class Probe(object):
    """The hooks into PyTorch, and what they have seen."""

    def __init__(self, folder, options):
        # type: (str, Record) -> None
        self.options = options
        self.report = Log(os.path.join(folder, "report.jsonl"))
        self.numbers = Log(os.path.join(folder, "numbers.jsonl")) if options["numbers"] else None
        self.process = os.getpid()
        self.running = Running()
        self.subjects = {}  # type: dict[Any, Subject]
        self.by_class, self.class_files, self.cuts, self.names, self.fates, self.last_use = [Tags() for _ in range(6)]
        self.cut_searches = {}  # type: dict[Place | None, int]
        self.last_cut = None  # type: Cut | None
        self.calls = 0
        self.passes = 0
        self.last_news = 0  # the last pass before which a call did something new, or had an input cut off
        self.leaves = None  # type: list[Any] | None  # those of the backward pass that is running
        self.random_state = None  # type: Any
        self.graph = None  # type: list[Record] | None
        self.errors = []  # type: list[Record]
        self.ending = {"how": "finished"}  # type: Record
        self.has_optimizer = False
        self.finished = False

    def install(self):
        # type: () -> None
        function = torch.autograd.function
        apply = next(vars(base)["apply"] for base in function.Function.__mro__ if "apply" in vars(base))

        def routed(cls, *args, **kwargs):
            # type: (Any, *Any, **Any) -> Any
            return self.on_apply(apply.__get__(None, cls), cls, args, kwargs)

        routed.__name__ = "apply"  # a model that holds `F.apply` is pickled by this name
        function.Function.apply = classmethod(routed)
        replace(function.Function, "__call__", self.on_instance_call)
        replace(function.FunctionMeta, "__init__", self.on_class)
        replace(function.BackwardCFunction, "__init__", self.on_context)
        replace(function.BackwardCFunction, "apply", self.on_backward)
        replace(function.BackwardCFunction, "apply_boxed", self.on_packed_backward)
        replace(function.Function, "_do_backward", self.on_packed_backward)
        context = next(base for base in function.BackwardCFunction.__mro__ if "mark_dirty" in vars(base))
        for name in ("mark_dirty", "save_for_backward", "mark_non_differentiable"):
            replace(context, name, functools.partial(self.on_mark, name))
        replace(torch.autograd, "backward", functools.partial(self.on_pass, ("tensors", "grad_tensors")))
        replace(torch.autograd, "grad", functools.partial(self.on_pass, ("outputs", "inputs", "grad_outputs")))
        replace(torch.nn.Module, "__call__", self.on_module_call)
        replace(torch.optim.Optimizer, "add_param_group", self.on_parameter_group)
        replace(torch.Tensor, "detach", lambda detach, tensor: self.on_cut("detach()", tensor, detach(tensor), 3))
        data = torch.Tensor.data
        torch.Tensor.data = property(lambda tensor: self.on_cut(".data", tensor, data.__get__(tensor), 2), data.__set__)
        replace(type(torch.autograd.Variable), "__call__", self.on_variable)
        replace(os, "_exit", self.on_exit)

    def observing(self):
        # type: () -> bool
        """Not in a forked worker, and not while the JIT records every operation."""
        return os.getpid() == self.process and not torch._C._get_tracing_state()

    def subject(self, cls):
        # type: (Any) -> Subject
        subject = self.by_class.get(cls)  # type: Subject | None
        if subject is None:
            subject = Subject(cls, self.class_files)
            # A factory may define the same class anew on every call.
            subject = self.subjects.setdefault((cls.__name__, subject.facts["forward_at"]), subject)
            self.by_class.put(cls, subject)
        return subject

    def note_call(self, subject, site, kind):
        # type: (Subject, Site, str) -> None
        subject.facts["forward"] += 1
        first = site.facts["first_pass"].get(kind, NEVER)
        if first == NEVER or site.cuts:
            site.facts["first_pass"][kind] = min(first, self.passes)
            self.last_news = self.passes

    def end_test(self):
        # type: () -> None
        """The backward passes of later tests have nothing to do with the calls of this one."""
        for subject in list(self.subjects.values()):
            for site in list(subject.sites.values()):
                first_pass = site.facts["first_pass"]
                first_pass.update({kind: NEVER for kind in first_pass if first_pass[kind] == self.passes})

    def note_error(self, error, frames, phase=None, subject=None):
        # type: (BaseException, Any, str | None, Subject | None) -> Record
        """Keep an error with its innermost context: a test runner may catch it before the probe can."""
        message = traceback.format_exception_only(type(error), error)
        text = "".join(message[-1:] if isinstance(error, SyntaxError) else message).strip()
        text = text.decode("utf-8", "replace") if isinstance(text, bytes) else text
        for known in self.errors:
            if known["message"] == text and known["identity"] == id(error):
                return known
        place = place_of(user_frame(sys._getframe()))
        while frames is not None:
            if user_file(frames.tb_frame.f_code):
                place = (user_file(frames.tb_frame.f_code), frames.tb_lineno)
            frames = frames.tb_next
        if isinstance(error, SyntaxError) and error.filename:
            place = (os.path.abspath(error.filename), error.lineno or 1)
        function = subject and [subject.facts["name"], subject.facts["forward_at"]]
        noted = {"identity": id(error), "message": text, "place": place, "phase": phase, "function": function}
        self.errors = self.errors[-ERRORS:] + [noted]
        return noted

    def run_method(self, call, watch, run):
        # type: (Call, Watch, Callable[[], Any]) -> Any
        self.running.calls.append(call)
        try:
            return call.subject.run(watch, run) if watch.tensors else run()
        except Exception as error:
            self.note_error(error, sys.exc_info()[2], watch.method, call.subject)
            raise
        finally:
            self.running.calls.pop()

    # Forward

    def on_apply(self, apply, cls, args, kwargs):
        # type: (Wrapper, Any, tuple[Any, ...], Record) -> Any
        if not is_custom(cls) or not self.observing():
            return apply(*args, **kwargs)
        adapted = adapted_object(cls, args)
        frame = user_frame(sys._getframe())
        if adapted is not None and frame is not None and frame.f_code.co_name == "__call__":
            frame = user_frame(frame.f_back)
        subject = self.subject(cls if adapted is None else type(adapted))
        values = args + tuple(kwargs.values())
        call = Call(subject, subject.site(frame), values)
        return self.forward(call, values, lambda: apply(*args, **kwargs), adapted)

    def on_instance_call(self, original, instance, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> Any
        if not is_custom(type(instance)):
            return original(instance, *args, **kwargs)
        if self.options["emulate"] and not runs_legacy_functions():
            return call_as_legacy(instance, args)
        subject = self.subject(type(instance))
        call = Call(subject, subject.site(user_frame(sys._getframe())), args)
        call.link(instance)
        return self.forward(call, args, lambda: original(instance, *args, **kwargs), instance)

    def on_context(self, original, context):
        # type: (Wrapper, Any) -> None
        """`apply` makes its context before it runs any of the user's code."""
        calls = self.running.calls
        if calls and not calls[-1].linked:
            calls[-1].link(context)

    def on_mark(self, name, original, context, *tensors):
        # type: (str, Wrapper, Any, *Any) -> Any
        if self.running.calls:
            call = self.running.calls[-1]
            call.marked[name] = [id(tensor) for tensor in tensors]
            if name not in call.subject.facts:
                call.subject.facts[name] = place_of(user_frame(sys._getframe()))
        return original(context, *tensors)

    def forward(self, call, args, run, instance):
        # type: (Call, Sequence[Any], Callable[[], Any], Any) -> Any
        inputs = tensors_in(args)
        nested = bool(self.running.calls) or under_transform()
        training = torch.is_grad_enabled()
        cuts = self.find_cuts(call, inputs) if training else {}
        watch = Watch(inputs if training else [], "forward", call.thorough and any(call.needs))
        recorded = self.numbers is not None and not nested and self.observing()
        before = [summarize(tensor) for tensor in inputs] if recorded else []
        self.note_random_state()
        try:
            result = self.run_method(call, watch, run)
        except Exception:
            self.note_call(call.subject, call.site, "failed")
            raise
        outputs = tensors_in(result)
        if training:
            self.check_inputs(call, watch, outputs, cuts)
        exempt = nested or self.leaves is not None
        self.note_call(call.subject, call.site, "exempt" if exempt else kind_of_call(call, training, outputs))
        if recorded:
            self.record_forward(call, before, outputs, instance)
        return result

    def find_cuts(self, call, inputs):
        # type: (Call, list[Any]) -> dict[int, Cut]
        cuts = {}
        for index, tensor in enumerate(inputs):
            if not call.needs[index]:
                cuts[index] = self.cuts.get(tensor) or self.cuts.get(tensor._base)
        cuts = {index: cut for index, cut in cuts.items() if cut}
        if inputs and not cuts and not any(call.needs) and self.last_cut:
            cut = self.last_cut  # as in F.apply(w.data * 2), where the cut tensor itself never arrives
            return {0: cut} if cut.place == call.site.facts["place"] else {}
        return cuts

    def check_inputs(self, call, watch, outputs, cuts):
        # type: (Call, Watch, list[Any], dict[int, Cut]) -> None
        call.finite = watch.all_finite(len(watch.tensors))
        for index, tensor in enumerate(watch.tensors):
            if id(tensor) in call.marked["mark_dirty"]:
                continue
            returned = any(output is tensor or output._base is tensor for output in outputs)
            if returned:
                call.subject.facts["returns"] = "input"
            if watch.edited(index):
                # Running statistics and work buffers are outside the graph, and may be updated.
                if call.needs[index] or (returned and any(call.needs)):
                    call.subject.note_fault("edited-input", "forward", call.slots[index], watch.edited_at.get(index))
            elif index in cuts:
                call.cuts[index] = call.site.note_cut(call.slots[index], cuts[index])
            elif call.thorough and id(tensor) in call.marked["save_for_backward"]:
                call.saved_inputs.append((call.slots[index], weakref.ref(tensor)))
        if any(output._base is not None for output in outputs):
            call.subject.facts.setdefault("returns", "view")

    def record_forward(self, call, inputs, outputs, instance):
        # type: (Call, list[Any], list[Any], Any) -> None
        assert self.numbers is not None
        self.calls += 1
        call.number = self.calls
        reused = False
        if isinstance(instance, torch.autograd.Function) and any(call.needs):
            reused = self.last_use.get(instance) == self.passes
            self.last_use.put(instance, self.passes)
        self.numbers.write(
            "forward",
            call=call.number,
            function=call.subject.facts["name"],
            place=call.site.facts["place"],
            inputs=inputs,
            needs=call.needs,
            cut=sorted(call.cuts),
            outputs=[summarize(tensor) for tensor in outputs],
            reused=reused,
        )

    def on_class(self, original, cls, *args):
        # type: (Wrapper, Any, *Any) -> None
        """Wrap each new Function's `forward`, to see the calls that bypass autograd."""
        original(cls, *args)
        frame = user_frame(sys._getframe())
        self.class_files.put(cls, frame and user_file(frame.f_code))
        declared = vars(cls).get("forward")
        forward = getattr(declared, "__func__", declared)  # type: Any
        if not is_custom(cls) or not isinstance(forward, types.FunctionType):
            return

        def watched(*args, **kwargs):
            # type: (*Any, **Any) -> Any
            if self.running.calls or not self.observing() or not user_file(sys._getframe(1).f_code):
                return forward(*args, **kwargs)
            return self.direct_forward(cls, args, lambda: forward(*args, **kwargs))

        disguise(watched, forward)
        cls.forward = watched if declared is forward else type(declared)(watched)

    def direct_forward(self, cls, args, run):
        # type: (Any, tuple[Any, ...], Callable[[], Any]) -> Any
        subject = self.subject(cls)
        call = Call(subject, subject.site(user_frame(sys._getframe())), args)
        self.note_call(subject, call.site, "direct" if any(call.needs) else "evaluation")
        try:
            return run()
        except Exception as error:
            self.note_error(error, sys.exc_info()[2], "direct", subject)
            raise

    def on_cut(self, how, source, result, depth):
        # type: (str, Any, Any, int) -> Any
        frame = sys._getframe(depth)
        if user_file(frame.f_code) and source.requires_grad and not self.running.calls:
            place, of_leaf = place_of(frame), source.grad_fn is None
            self.cut_searches[place] = self.cut_searches.get(place, 0) + (not of_leaf)
            leaves = leaves_behind(source) if of_leaf or self.cut_searches[place] <= CUT_SEARCHES else None
            self.last_cut = Cut(how, place, of_leaf, [self.fate(leaf) for leaf in leaves or ()])
            self.cuts.put(result, self.last_cut)
            call = call_of(source.grad_fn)
            if call is not None:
                call.site.facts.setdefault("result_cut", {"how": how, "place": place})
        return result

    def on_variable(self, original, cls, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> Any
        """`Variable(x.data)` is a new tensor, but the same cut."""
        result = original(cls, *args, **kwargs)
        cut = self.cuts.get(args[0]) if args else None
        if cut:
            self.cuts.put(result, cut)
        return result

    def fate(self, leaf):
        # type: (Any) -> Leaf
        fate = self.fates.get(leaf)  # type: Leaf | None
        if fate is None:
            fate = Leaf()
            self.fates.put(leaf, fate)
        return fate

    # Modules and optimizers

    def on_module_call(self, original, module, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> Any
        if self.names.get(module) is None:
            self.meet_module(module)
        subject = self.by_class.get(type(module))
        if subject is not None and self.observing():
            site = subject.site(user_frame(sys._getframe()))
            self.note_call(subject, site, "module" if torch.is_grad_enabled() else "evaluation")
        return original(module, *args, **kwargs)

    @or_none
    def meet_module(self, module):
        # type: (Any) -> None
        cls = type(module)
        self.note_random_state()
        self.names.put(module, cls.__name__)
        unnamed = [(name, each) for name, each in module.named_parameters() if self.names.get(each) is None]
        owner = unnamed and (variable_name(module, user_frame(sys._getframe())) or cls.__name__)
        for name, parameter in unnamed:
            self.names.put(parameter, "%s.%s" % (owner, name))
        if self.by_class.get(cls) is None and takes_a_gradient(cls):
            facts = self.subject(cls).facts
            declared = next(vars(base)["backward"] for base in cls.__mro__ if "backward" in vars(base))
            cls.backward = CountedMethod(declared, facts)

    def on_parameter_group(self, original, optimizer, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> None
        original(optimizer, *args, **kwargs)
        self.has_optimizer = True
        for parameter in optimizer.param_groups[-1]["params"]:
            self.fate(parameter).optimized = True

    # Backward

    def on_backward(self, original, node, *gradients):
        # type: (Wrapper, Any, *Any) -> Any
        return self.backward(call_of(node), gradients, lambda: original(node, *gradients))

    def on_packed_backward(self, original, node, gradients, *rest):
        # type: (Wrapper, Any, Any, *Any) -> Any
        return self.backward(call_of(node), tuple(gradients), lambda: original(node, gradients, *rest))

    def backward(self, call, gradients, run):
        # type: (Call | None, tuple[Any, ...], Callable[[], Any]) -> Any
        if call is None or not self.observing():
            return run()
        subject = call.subject
        subject.facts["backward"] += 1
        call.site.facts["reached"] = True
        incoming = tensors_in(gradients)
        saved = [(slot, reference()) for slot, reference in call.saved_inputs if reference() is not None]
        watch = Watch(incoming + [tensor for _, tensor in saved], "backward", call.thorough)
        before = [summarize(gradient) for gradient in gradients] if call.number else []
        result = self.run_method(call, watch, run)

        edits = [index for index in range(len(watch.tensors)) if watch.edited(index)]
        for index in edits:
            kind = "edited-gradient" if index < len(incoming) else "edited-saved"
            position = index if index < len(incoming) else saved[index - len(incoming)][0]
            subject.note_fault(kind, "backward", position, watch.edited_at.get(index))
        returned = [(as_tuple(result)[slot:] or (None,))[0] for slot in call.slots]
        for index, gradient in enumerate(returned):
            if index in call.cuts and gradient is None and not subject.skips_unneeded:
                call.cuts[index]["has_gradient"] = False
            if call.needs[index] and has_nan_or_infinity(gradient) and call.finite and watch.all_finite(len(incoming)):
                subject.note_fault("not-finite", "backward", call.slots[index], watch.returned_at)
        if call.number and self.numbers:
            edited = any(index < len(incoming) for index in edits)
            self.numbers.write(
                "backward",
                call=call.number,
                function=subject.facts["name"],
                place=subject.facts["backward_at"],
                incoming=before,
                needs=call.needs,
                returned=[summarize(gradient) for gradient in returned],
                severed=call.severed,
                edited=edited,
                overlap=edited and overlap(incoming),
            )
        return result

    def on_pass(self, parameters, original, *args, **kwargs):
        # type: (tuple[str, ...], Wrapper, *Any, **Any) -> Any
        """A call of `backward` or `grad`. One made inside another, as in checkpointing, is part of the same step."""
        if not self.observing() or under_transform():
            return original(*args, **kwargs)
        given = dict(zip(parameters, args), **kwargs)
        roots = tensors_in(given.get(parameters[0]))
        routine = not self.numbers and self.passes - self.last_news > THOROUGH_CALLS
        leaves = [] if routine else self.visit_graph(roots) or []
        if self.leaves is not None or self.running.calls:
            if self.leaves is not None:
                self.leaves += [leaf for leaf in leaves if isinstance(leaf, torch.nn.Parameter)]
            return original(*args, **kwargs)
        frame = user_frame(sys._getframe())
        if self.options["graph"] and self.graph is None:
            self.graph = self.describe_graph(roots, frame)
        self.passes += 1
        self.leaves = leaves
        losses = [summarize(root) for root in roots] if self.numbers else []
        seeds = [summarize(seed) for seed in tensors_in(given.get(parameters[-1]))] if self.numbers else []
        try:
            result = original(*args, **kwargs)
        except Exception as error:
            self.note_error(error, sys.exc_info()[2], "pass")
            raise
        finally:
            self.leaves = None
        if self.numbers:
            self.record_pass(frame, losses, seeds, gradients_of(leaves, given, result))
        if self.passes == self.options["steps"]:
            self.stop("steps")
        return result

    @or_none
    def visit_graph(self, roots):
        # type: (list[Any]) -> list[Any]
        """Note what the loss depends on, and return the leaves."""
        leaves = [root for root in roots if root.requires_grad and root.grad_fn is None]
        for node in graph_nodes(roots):
            leaf, call = leaf_of(node), call_of(node)
            if leaf is not None:
                leaves.append(leaf)
            elif call is not None:
                call.site.facts["reached"] = True
                # An old PyTorch cuts a reused instance's edges when it frees the graph of the previous call.
                call.severed = any(call.needs) and all(edge[0] is None for edge in node.next_functions)
                if call.severed:
                    call.subject.note_fault("instance-reused", "forward", 0, [call.site.facts["place"]])
        for leaf in leaves:
            self.fate(leaf).trained = True
        return leaves

    def name_of(self, leaf, frame):
        # type: (Any, Any) -> Any
        return self.names.get(leaf) or variable_name(leaf, frame)

    def describe_graph(self, roots, frame):
        # type: (list[Any], Any) -> list[Record]
        nodes = [node for node, _ in zip(graph_nodes(roots), range(GRAPH_NODES))]
        numbers = {node: number for number, node in enumerate(nodes)}
        described = []
        for node in nodes:
            leaf, call = leaf_of(node), call_of(node)
            inputs = [numbers.get(edge[0]) for edge in node.next_functions if edge[0] is not None]
            entry = {"name": type(node).__name__, "inputs": inputs}  # type: Record
            if leaf is not None:
                entry.update(name=self.name_of(leaf, frame) or "leaf", shape=list(leaf.shape))
            if call is not None:
                entry.update(name=call.subject.facts["name"], place=call.site.facts["place"], custom=True)
            described.append(dict(entry, root=any(root.grad_fn is node for root in roots)))
        return described

    def note_random_state(self):
        # type: () -> None
        """Draws before the first layer runs only set up weights and data, which are compared as values."""
        if self.numbers and self.random_state is None:
            self.random_state = torch.get_rng_state()

    def record_pass(self, frame, losses, seeds, gradients):
        # type: (Any, list[Any], list[Any], list[tuple[Any, Any]]) -> None
        assert self.numbers is not None
        self.note_random_state()
        leaves = [
            {"name": self.name_of(leaf, frame), "value": summarize(leaf), "gradient": summarize(gradient)}
            for leaf, gradient in gradients
        ]
        drew = not torch.equal(self.random_state, torch.get_rng_state())
        self.numbers.write("pass", place=place_of(frame), losses=losses, seeds=seeds, leaves=leaves, drew=drew)

    # The end of the run

    def finish(self):
        # type: () -> None
        if self.finished or os.getpid() != self.process:
            return
        self.finished = True
        functions = [
            dict(subject.facts, sites=[site.describe() for site in subject.sites.values()])
            for subject in self.subjects.values()
        ]
        self.report.write(
            "end",
            ending=self.ending,
            passes=self.passes,
            functions=functions,
            has_optimizer=self.has_optimizer,
            errors=self.errors,
            graph=self.graph,
        )

    def on_exit(self, original, status):
        # type: (Wrapper, int) -> None
        self.finish()
        original(status)

    def stop(self, how):
        # type: (str) -> None
        """Leave at once. An exception could be swallowed, or make the script save a half-trained model."""
        if os.getpid() == self.process:
            if self.finished:
                return
            self.ending["how"] = how
            self.finish()
            if hasattr(signal, "SIGCHLD") and threading.current_thread().name == "MainThread":
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # DataLoader raises when a worker dies
            for worker in multiprocessing.active_children():
                worker.terminate()
            for stream in (sys.stdout, sys.stderr):
                or_none(lambda stream: stream.flush())(stream)
        os._exit(1 if os.getpid() == self.process and self.ending.get("errors") else 0)  # a test has already failed


def kind_of_call(call, training, outputs):
    # type: (Call, bool, list[Any]) -> str
    if not training:
        return "evaluation"
    if any(output.requires_grad for output in outputs):
        return "differentiable"
    if call.marked["mark_non_differentiable"] or (call.marked["mark_dirty"] and not any(call.needs)):
        return "exempt"
    return "not-differentiable" if any(call.needs) else "constant"


def under_transform():
    # type: () -> bool
    """Whether `torch.func` is at work; it runs Functions by rules of its own."""
    return bool(getattr(torch._C, "_are_functorch_transforms_active", bool)())


def gradients_of(leaves, given, result):
    # type: (list[Any], Record, Any) -> list[tuple[Any, Any]]
    """Pairs of a tensor and its gradient, after `backward` (which returns None) or `grad`."""
    if result is None:
        return [(leaf, leaf.grad) for leaf in leaves]
    inputs = given["inputs"]
    if isinstance(result, dict):
        return [(inputs[name], result[name]) for name in result]
    return list(zip(as_tuple(inputs), result))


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


# Legacy Functions on a PyTorch that has dropped them

LEGACY_CONTEXTS = {}  # type: dict[int, Any]
LEGACY_ADAPTER = []  # type: list[Any]


def runs_legacy_functions():
    # type: () -> bool
    major, minor = torch.__version__.split(".")[:2]
    return (int(major), int(minor)) < (1, 5)


def call_as_legacy(instance, inputs):
    # type: (Any, tuple[Any, ...]) -> Any
    declared = next(vars(base)["forward"] for base in type(instance).__mro__ if "forward" in vars(base))
    if isinstance(declared, (staticmethod, classmethod)):
        return instance.apply(*inputs)
    return LEGACY_ADAPTER[0].apply(*(inputs + (instance,)))


def run_legacy_method(context, name, args):
    # type: (Any, str, tuple[Any, ...]) -> Any
    LEGACY_CONTEXTS[id(context.op)] = context
    try:
        return getattr(context.op, name)(*args)
    finally:
        LEGACY_CONTEXTS.pop(id(context.op), None)


def legacy_forward(context, *args):
    # type: (Any, *Any) -> Any
    context.op = args[-1]
    result = run_legacy_method(context, "forward", args[:-1])
    marked = {id(tensor) for tensor in (context.dirty_tensors or ()) + (context.non_differentiable or ())}

    def editable(output):
        # type: (Any) -> Any
        """Callers were free to edit a returned input or view."""
        if not isinstance(output, torch.Tensor) or id(output) in marked or not any(context.needs_input_grad):
            return output
        return output.clone() if output._base is not None or any(output is arg for arg in args) else output

    return tuple(editable(output) for output in result) if isinstance(result, tuple) else editable(result)


def legacy_backward(context, *gradients):
    # type: (Any, *Any) -> Any
    return as_tuple(run_legacy_method(context, "backward", gradients)) + (None,)


def emulate_legacy_functions():
    # type: () -> None
    """Let an instance stand in for the context of the call that is running, as it once did."""
    function = torch.autograd.Function
    methods = {"forward": staticmethod(legacy_forward), "backward": staticmethod(legacy_backward)}
    LEGACY_ADAPTER.append(type(function)("_LegacyFunction", (function,), dict(methods, __module__="gradfix")))
    function.needs_input_grad = property(lambda op: LEGACY_CONTEXTS[id(op)].needs_input_grad[:-1])
    function.saved_tensors = function.saved_variables = property(lambda op: LEGACY_CONTEXTS[id(op)].saved_tensors)

    def delegate(name, original, op, *tensors):
        # type: (str, Wrapper, Any, *Any) -> Any
        context = LEGACY_CONTEXTS.get(id(op))
        return original(op, *tensors) if context is None else getattr(context, name)(*tensors)

    for name in ("save_for_backward", "mark_dirty", "mark_non_differentiable"):
        replace(function, name, functools.partial(delegate, name))


# The script's surroundings


def stay_on_cpu():
    # type: () -> None
    def on_cpu(value):
        # type: (Any) -> Any
        return "cpu" if isinstance(value, (str, torch.device)) and str(value).startswith("cuda") else value

    def redirect(original, *args, **kwargs):
        # type: (Wrapper, *Any, **Any) -> Any
        return original(*map(on_cpu, args), **{name: on_cpu(value) for name, value in kwargs.items()})

    def load(original, source, map_location=None, *args, **kwargs):
        # type: (Wrapper, Any, Any, *Any, **Any) -> Any
        return original(source, "cpu", *args, **kwargs)

    for owner, name in ((torch.Tensor, "cuda"), (torch.Tensor, "pin_memory"), (torch.nn.Module, "cuda")):
        replace(owner, name, lambda original, target, *args, **kwargs: target)
    for name in ("set_device", "synchronize"):
        replace(torch.cuda, name, lambda *args, **kwargs: None)
    for kind in ("Float", "Double", "Half", "Long", "Int", "Short", "Char", "Byte"):
        setattr(torch.cuda, kind + "Tensor", getattr(torch, kind + "Tensor"))
    replace(torch.Tensor, "to", redirect)
    replace(torch.nn.Module, "to", redirect)
    replace(torch, "load", load)


def seed_everything():
    # type: () -> None
    random.seed(0)
    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    or_none(lambda: importlib.import_module("numpy").random.seed(0))()


class Mirror(object):
    """Keeps the script inside a stand-in for the project, where sources are copies and other files are links."""

    def __init__(self, project, mirror):
        # type: (str, str) -> None
        self.project = project
        self.mirror = mirror

    def install(self):
        # type: () -> None
        sys.meta_path.insert(0, self)
        if sys.version_info[0] > 2:
            replace(importlib.import_module("importlib.machinery").SourceFileLoader, "get_code", self.get_code)
        builtins = importlib.import_module("builtins" if sys.version_info[0] > 2 else "__builtin__")
        guards = []  # type: list[tuple[Any, str, Wrapper]]
        guards += [(builtins, "open", self.before_open), (io, "open", self.before_open)]
        changes = ("mkdir", "rmdir", "remove", "unlink", "rename", "replace")
        guards += [(os, name, self.before_change) for name in changes]
        guards += [(os, "symlink", lambda target, link, *args, **kwargs: self.before_change(link))]
        guards += [(os, "open", self.before_os_open)]
        guards += [(shutil, "rmtree", lambda path, *args, **kwargs: self.unshare(os.path.abspath(path), True))]
        guards += [(torch, "save", lambda obj, f, *args, **kwargs: self.before_open(f, "w"))]
        for owner, name, guard in guards:
            if hasattr(owner, name):
                setattr(owner, name, Guarded(getattr(owner, name), guard))

    def twin(self, path):
        # type: (str) -> str
        """The mirror's own version of a path that leads into the project."""
        real = os.path.realpath(path)
        if not (real + os.sep).startswith(self.project + os.sep):
            return path
        twin = self.mirror + real[len(self.project) :]
        return twin if os.path.exists(twin) and os.path.realpath(twin) == twin else path

    def find_spec(self, *args):
        # type: (*Any) -> None
        """Finds nothing, but sees to it that PYTHONPATH and the like lead into the mirror."""
        if sys.path != getattr(self, "checked", None):
            sys.path[:] = [self.twin(entry) if isinstance(entry, str) else entry for entry in sys.path]
            self.checked = list(sys.path)

    find_module = find_spec

    def get_code(self, original, loader, name):
        # type: (Wrapper, Any, str) -> Any
        """Editable installs and `spec_from_file_location` reach the project without sys.path."""
        twin = self.twin(str(loader.path))
        if twin == str(loader.path):
            return original(loader, name)
        return loader.source_to_code(loader.get_data(twin), twin)

    def before_open(self, file, mode="r", *args, **kwargs):
        # type: (Any, str, *Any, **Any) -> None
        if set(mode) & set("wax+"):
            self.unshare(os.path.abspath(file), "w" not in mode)

    def before_os_open(self, path, flags, mode=None):
        # type: (Any, int, Any) -> None
        if flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT):
            self.unshare(os.path.abspath(path), True)

    def before_change(self, *paths):
        # type: (*Any) -> None
        for path in paths:
            self.unshare(os.path.dirname(os.path.abspath(path)), True)

    def unshare(self, path, keep_content):
        # type: (str, bool) -> None
        """Replace the links on the way to `path`, so that a write does not reach the user's files."""
        if not path.startswith(self.mirror + os.sep):
            return
        self.unshare(os.path.dirname(path), True)
        if os.path.islink(path):
            target = os.path.realpath(path)
            os.unlink(path)
            if os.path.isdir(target):
                os.mkdir(path)
                for name in os.listdir(target):
                    os.symlink(os.path.join(target, name), os.path.join(path, name))
            elif keep_content:
                shutil.copyfile(target, path)


class Guarded(object):
    """A function with a step before it. Like a built-in, and unlike a closure, it does not bind as a method."""

    def __init__(self, function, guard):
        # type: (Wrapper, Wrapper) -> None
        self.function = function
        self.guard = guard
        disguise(self, function)

    def __call__(self, *args, **kwargs):
        # type: (*Any, **Any) -> Any
        or_none(lambda: self.guard(*args, **kwargs))()  # file objects and descriptors have no path
        return self.function(*args, **kwargs)


class PytestPlugin(object):
    """Tells the errors that failed a test from those that a test expected."""

    def __init__(self, probe):
        # type: (Probe) -> None
        self.probe = probe
        self.failures = probe.ending.setdefault("errors", [])

    def pytest_exception_interact(self, call):
        # type: (Any) -> None
        error = self.probe.note_error(call.excinfo.value, call.excinfo.tb)
        if error not in self.failures:
            self.failures.append(error)

    def pytest_runtest_logfinish(self):
        # type: () -> None
        self.probe.end_test()


def run_file(path):
    # type: (str) -> None
    """As `python PATH` does. `runpy` leaves `__file__` relative, and takes `__main__` away before the exit handlers."""
    script = types.ModuleType("__main__")
    script.__file__ = os.path.abspath(path) if sys.version_info[:2] >= (3, 9) else path
    vars(script)["__builtins__"] = vars(sys.modules["__main__"])["__builtins__"]
    with open(path, "rb") as source:
        code = compile(source.read(), os.path.abspath(path), "exec")
    sys.modules["_gradfix_probe"] = sys.modules["__main__"]  # Python 2 clears a module that nothing holds
    sys.modules["__main__"] = script
    exec(code, vars(script))


def run_script(probe, command):
    # type: (Probe, list[str]) -> None
    try:
        if command[:2] == ["-m", "pytest"]:
            sys.argv = command[1:]
            sys.exit(importlib.import_module("pytest").main(command[2:], plugins=[PytestPlugin(probe)]))
        elif command[0] == "-m":
            sys.argv = command[1:]
            runpy.run_module(command[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv = command
            run_file(command[0])
    except SystemExit:
        raise
    except KeyboardInterrupt:
        probe.stop("interrupted")
    except BaseException as error:
        frames = sys.exc_info()[2]
        probe.ending = {"how": "crashed", "errors": [probe.note_error(error, frames)]}
        print_traceback(error, frames)
        sys.exit(1)


def print_traceback(error, frames):
    # type: (BaseException, Any) -> None
    """As Python would have, without the probe's own frames."""
    entries = [entry for entry in traceback.extract_tb(frames) if entry[0] not in LAUNCHERS]
    lines = traceback.format_list(entries) + traceback.format_exception_only(type(error), error)
    sys.stderr.write("Traceback (most recent call last):\n" + "".join(lines))


def main(folder, project, mirror, encoded_options, *command):
    # type: (str, str, str, str, *str) -> None
    global torch
    options = json.loads(encoded_options)
    probe = Probe(folder, options)
    signal.signal(signal.SIGINT, lambda *_: probe.stop("interrupted"))
    if sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
        del sys.path[0]
    try:
        torch = importlib.import_module("torch")
    except Exception as error:
        probe.report.write("no-torch", message=str(error))
        return
    version = "%d.%d" % sys.version_info[:2]
    probe.report.write("start", torch=str(torch.__version__), python=version, legacy=runs_legacy_functions())
    sys.path.insert(0, os.getcwd() if command[0] == "-m" else os.path.dirname(os.path.realpath(command[0])))
    if options["emulate"] and not runs_legacy_functions():
        emulate_legacy_functions()
    probe.install()
    if options["cpu"]:
        stay_on_cpu()
    if options["numbers"]:
        seed_everything()
    if mirror:
        Mirror(project, mirror).install()
    atexit.register(probe.finish)  # after the script's own threads and exit handlers
    run_script(probe, list(command))


if __name__ == "__main__":
    main(*sys.argv[1:])
