"""What is known about each Function, each line that calls it, and each call."""

import sys

from . import MYPY
from .frames import argument_names, code_of, definition, place_of
from .pytorch import torch

if MYPY:
    from .hints import Any, Callable, Place, Record, Sequence
    from .patching import Tags
    from .watch import Watch

THOROUGH_CALLS = 32  # for each call site; later calls get cheaper checks
LINE_SEARCHES = 4  # for each method: how many calls are followed line by line
CUT_LEAVES = 1024
NEVER = sys.maxsize  # as the number of a backward pass


class Leaf(object):
    """What became of a leaf tensor. It outlives the tensor, which may be gone when the script ends."""

    trained = False
    optimized = False
    has_gradient = False  # kept up only for those that a Function uses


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
        self.used = {}  # type: dict[Leaf, str | None]  # the parameters that `forward` uses, with their names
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
        unfed = [name or "" for leaf, name in self.used.items() if leaf.optimized and not leaf.has_gradient]
        return dict(self.facts, cuts=cuts, unfed=unfed)


class Subject(object):
    """A custom Function, or a Module that has a `backward`."""

    def __init__(self, cls, files):
        # type: (Any, Tags) -> None
        backward = code_of(cls, "backward") or code_of(cls, "vjp")
        self.backward = backward
        self.skips_unneeded = backward is not None and "needs_input_grad" in backward.co_names
        self.facts = {
            "name": cls.__name__,
            "module": issubclass(cls, torch.nn.Module),
            "forward_at": definition(code_of(cls, "forward")),
            "backward_at": definition(backward),
            "arguments": argument_names(cls),
            "backward_parameters": backward.co_varnames[: backward.co_argcount] if backward else (),
            "lineage": [(files.get(base), base.__name__) for base in cls.__mro__ if files.get(base)],
            "forward": 0,
            "backward": 0,
            "failed_backward": 0,
            "error": None,
            "faults": {},
            "checks": [],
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
        self.sample = None  # type: Any  # what `gradcheck` keeps of the call

    def link(self, node):
        # type: (Any) -> None
        self.linked = True
        node._gradfix_call = self
