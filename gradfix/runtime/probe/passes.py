"""Stands around each backward pass: what its graph holds, and which numbers it gives."""

import functools
import sys

from . import MYPY
from .frames import place_of, user_frame
from .graphs import call_of, graph_nodes, leaf_of
from .patching import or_none, replace
from .pytorch import torch, under_transform
from .subjects import THOROUGH_CALLS
from .tensors import as_tuple, summarize, tensors_in

if MYPY:
    from .hints import Any, Record, Wrapper
    from .layers import LayerHooks
    from .session import Session

GRAPH_NODES = 2000
FIRST_LOSSES = 4


class PassHooks(object):
    def __init__(self, session, layers):
        # type: (Session, LayerHooks) -> None
        self.session = session
        self.layers = layers
        self.losses = session.seen.setdefault("losses", [])
        self.leaves = []  # type: list[Any]  # those of the pass that is running

    def install(self):
        # type: () -> None
        replace(torch.autograd, "backward", functools.partial(self.on_pass, ("tensors", "grad_tensors")))
        replace(torch.autograd, "grad", functools.partial(self.on_pass, ("outputs", "inputs", "grad_outputs")))

    def on_pass(self, parameters, original, *args, **kwargs):
        # type: (tuple[str, ...], Wrapper, *Any, **Any) -> Any
        """A call of `backward` or `grad`. One made inside another, as in checkpointing, is part of the same step."""
        session = self.session
        if not session.observing() or under_transform():
            session.note_unobserved_pass()
            return original(*args, **kwargs)
        given = dict(zip(parameters, args), **kwargs)
        roots = tensors_in(given.get(parameters[0]))
        routine = not session.numbers and session.passes - session.last_news > THOROUGH_CALLS
        leaves = [] if routine else self.visit_graph(roots) or []
        if session.in_pass is not None or session.running.calls:
            if session.in_pass is not None:
                self.leaves += [leaf for leaf in leaves if isinstance(leaf, torch.nn.Parameter)]
            return original(*args, **kwargs)
        frame = user_frame(sys._getframe())
        if session.options["graph"] and "graph" not in session.seen:
            session.seen["graph"] = self.describe_graph(roots, frame)
        session.passes += 1
        self.leaves = leaves
        called = session.in_pass = []
        losses = [summarize(root) for root in roots] if session.numbers else []
        seeds = [summarize(seed) for seed in tensors_in(given.get(parameters[-1]))] if session.numbers else []
        try:
            result = original(*args, **kwargs)
        except Exception as error:
            self.note_failure(session.note_error(error, sys.exc_info()[2], "pass"), called, frame)
            raise
        finally:
            session.in_pass, self.leaves = None, []
        session.note_gradients()
        if session.builds_graph:
            self.await_second_order([gradient for _, gradient in gradients_of(leaves, given, result)])
        if len(self.losses) < FIRST_LOSSES and roots:
            self.losses.append(or_none(lambda loss: repr(float(torch.detach(loss).sum())))(roots[0]))
        if session.numbers:
            self.record_pass(frame, losses, seeds, gradients_of(leaves, given, result))
        if session.passes >= (session.options["steps"] or sys.maxsize):
            session.stop("steps")
        return result

    def await_second_order(self, gradients):
        # type: (list[Any]) -> None
        """A wrong second derivative matters once the script takes it. That cannot be seen if no graph is left."""
        seen, self.session.builds_graph = self.session.seen, False
        differentiable = [gradient for gradient in tensors_in(gradients) if gradient.requires_grad]
        seen["second_order"] = seen.get("second_order") or not differentiable
        for gradient in differentiable:
            gradient.register_hook(lambda _: seen.update(second_order=True))

    def note_failure(self, error, called, frame):
        # type: (Record, list[Any], Any) -> None
        """The script may catch the error and go on, as one that skips bad batches does."""
        session = self.session
        failed = session.seen.setdefault("failed_passes", {"count": 0, "error": error})
        failed["count"] += 1
        # PyTorch checks a backward's results when it has returned, so the last one called is the one at fault.
        for subject in called[-1:]:
            subject.facts["error"] = subject.facts["error"] or error
        for subject in called:
            subject.facts["failed_backward"] += 1
        if session.numbers:
            session.numbers.write("failed-pass", place=place_of(frame), message=error["message"])
        if session.passes > (session.options["steps"] or sys.maxsize):
            session.stop("steps")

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
            self.session.fate(leaf).trained = True
        return leaves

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
                entry.update(name=self.layers.name_of(leaf, frame) or "leaf", shape=list(leaf.shape))
            if call is not None:
                entry.update(name=call.subject.facts["name"], place=call.site.facts["place"], custom=True)
            described.append(dict(entry, root=any(root.grad_fn is node for root in roots)))
        return described

    def record_pass(self, frame, losses, seeds, gradients):
        # type: (Any, list[Any], list[Any], list[tuple[Any, Any]]) -> None
        session = self.session
        assert session.numbers is not None
        session.note_random_state()
        rates = self.layers.learning_rates([leaf for leaf, _ in gradients]) or [None] * len(gradients)
        leaves = [
            {
                "name": self.layers.name_of(leaf, frame),
                "value": summarize(leaf),
                "gradient": summarize(gradient),
                "rate": rate,
            }
            for (leaf, gradient), rate in zip(gradients, rates)
        ]
        drew = not torch.equal(session.random_state, torch.get_rng_state())
        changed = len(session.seen["marks_reached"]) if "marks_reached" in session.seen else None
        session.numbers.write(
            "pass", place=place_of(frame), losses=losses, seeds=seeds, leaves=leaves, drew=drew, changed=changed
        )


def gradients_of(leaves, given, result):
    # type: (list[Any], Record, Any) -> list[tuple[Any, Any]]
    """Pairs of a tensor and its gradient, after `backward` (which returns None) or `grad`."""
    if result is None:
        return [(leaf, leaf.grad) for leaf in leaves]
    inputs = given["inputs"]
    if isinstance(result, dict):
        return [(inputs[name], result[name]) for name in result]
    return list(zip(as_tuple(inputs), result))
