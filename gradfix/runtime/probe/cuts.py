"""Follows the tensors that `.data` and `detach()` take out of the graph."""

import sys

from . import MYPY
from .frames import place_of, user_file
from .graphs import call_of, leaves_behind
from .patching import Tags, replace
from .pytorch import torch
from .subjects import Cut

if MYPY:
    from .hints import Any, Place, Wrapper
    from .session import Session
    from .subjects import Call

CUT_SEARCHES = 32  # for each line: how many of its cuts are followed back through the graph


class CutHooks(object):
    def __init__(self, session):
        # type: (Session) -> None
        self.session = session
        self.cuts = Tags()
        self.searches = {}  # type: dict[Place | None, int]
        self.last_cut = None  # type: Cut | None

    def install(self):
        # type: () -> None
        replace(torch.Tensor, "detach", lambda detach, tensor: self.on_cut("detach()", tensor, detach(tensor), 3))
        data = torch.Tensor.data
        torch.Tensor.data = property(lambda tensor: self.on_cut(".data", tensor, data.__get__(tensor), 2), data.__set__)
        replace(type(torch.autograd.Variable), "__call__", self.on_variable)

    def on_cut(self, how, source, result, depth):
        # type: (str, Any, Any, int) -> Any
        frame = sys._getframe(depth)
        if user_file(frame.f_code) and source.requires_grad and not self.session.running.calls:
            place, of_leaf = place_of(frame), source.grad_fn is None
            self.searches[place] = self.searches.get(place, 0) + (not of_leaf)
            leaves = leaves_behind(source) if of_leaf or self.searches[place] <= CUT_SEARCHES else None
            self.last_cut = Cut(how, place, of_leaf, [self.session.fate(leaf) for leaf in leaves or ()])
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

    def among(self, call, inputs):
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
