"""Stands around the `forward` and `backward` of every custom Function."""

import functools
import sys
import types
import weakref

from . import MYPY
from .captures import noting_parameters
from .frames import adapted_object, is_custom, place_of, user_file, user_frame
from .graphs import call_of
from .legacy import call_as_legacy
from .patching import Tags, disguise, replace
from .pytorch import RUNS_LEGACY_FUNCTIONS, torch, under_transform
from .subjects import Call
from .tensors import as_tuple, has_nan_or_infinity, overlap, summarize, tensors_in
from .watch import Watch

if MYPY:
    from .cuts import CutHooks
    from .hints import Any, Callable, Record, Sequence, Wrapper
    from .session import Session
    from .subjects import Cut


class CallHooks(object):
    def __init__(self, session, cuts):
        # type: (Session, CutHooks) -> None
        self.session = session
        self.cuts = cuts
        self.last_use = Tags()
        self.calls = 0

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

    def run_method(self, call, watch, run):
        # type: (Call, Watch, Callable[[], Any]) -> Any
        self.session.running.calls.append(call)
        try:
            return call.subject.run(watch, run) if watch.tensors else run()
        except Exception as error:
            self.session.note_error(error, sys.exc_info()[2], watch.method, call.subject)
            raise
        finally:
            self.session.running.calls.pop()

    def on_apply(self, apply, cls, args, kwargs):
        # type: (Wrapper, Any, tuple[Any, ...], Record) -> Any
        if not is_custom(cls) or not self.session.observing():
            return apply(*args, **kwargs)
        adapted = adapted_object(cls, args)
        frame = user_frame(sys._getframe())
        if adapted is not None and frame is not None and frame.f_code.co_name == "__call__":
            frame = user_frame(frame.f_back)
        subject = self.session.subject(cls if adapted is None else type(adapted))
        values = args + tuple(kwargs.values())
        call = Call(subject, subject.site(frame), values)
        count, names = len(args), list(kwargs)
        return self.forward(
            call, values, lambda *given: apply(*given[:count], **dict(zip(names, given[count:]))), adapted
        )

    def on_instance_call(self, original, instance, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> Any
        if not is_custom(type(instance)) or (RUNS_LEGACY_FUNCTIONS and self.session.finished):
            return original(instance, *args, **kwargs)
        if self.session.options["emulate"] and not RUNS_LEGACY_FUNCTIONS:
            return call_as_legacy(instance, args)
        subject = self.session.subject(type(instance))
        call = Call(subject, subject.site(user_frame(sys._getframe())), args)
        call.link(instance)
        return self.forward(call, args, functools.partial(original, instance, **kwargs), instance)

    def on_context(self, original, context):
        # type: (Wrapper, Any) -> None
        """`apply` makes its context before it runs any of the user's code."""
        calls = self.session.running.calls
        if calls and not calls[-1].linked:
            calls[-1].link(context)

    def on_mark(self, name, original, context, *tensors):
        # type: (str, Wrapper, Any, *Any) -> Any
        if self.session.running.calls:
            call = self.session.running.calls[-1]
            call.marked[name] = [id(tensor) for tensor in tensors]
            if name not in call.subject.facts:
                call.subject.facts[name] = place_of(user_frame(sys._getframe()))
        return original(context, *tensors)

    def forward(self, call, args, invoke, instance):
        # type: (Call, Sequence[Any], Wrapper, Any) -> Any
        inputs = tensors_in(args)
        nested = bool(self.session.running.calls) or under_transform()
        training = torch.is_grad_enabled()
        cuts = self.cuts.among(call, inputs) if training else {}
        watch = Watch(inputs if training else [], "forward", call.thorough and any(call.needs))
        recorded = self.session.numbers is not None and not nested and self.session.observing()
        before = [summarize(tensor) for tensor in inputs] if recorded else []
        self.session.note_random_state()
        try:
            result = self.run_method(call, watch, lambda: noting_parameters(self.session, call, lambda: invoke(*args)))
        except Exception:
            self.session.note_call(call.subject, call.site, "failed")
            raise
        outputs = tensors_in(result)
        if training:
            self.check_inputs(call, watch, outputs, cuts)
        exempt = nested or self.session.in_pass is not None
        self.session.note_call(call.subject, call.site, "exempt" if exempt else kind_of_call(call, training, outputs))
        if recorded:
            self.record_forward(call, before, outputs, instance)
        return result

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
        assert self.session.numbers is not None
        self.calls += 1
        call.number = self.calls
        reused = False
        if isinstance(instance, torch.autograd.Function) and any(call.needs):
            reused = self.last_use.get(instance) == self.session.passes
            self.last_use.put(instance, self.session.passes)
        self.session.numbers.write(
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
        self.session.class_files.put(cls, frame and user_file(frame.f_code))
        declared = vars(cls).get("forward")
        forward = getattr(declared, "__func__", declared)  # type: Any
        if not is_custom(cls) or not isinstance(forward, types.FunctionType):
            return

        def watched(*args, **kwargs):
            # type: (*Any, **Any) -> Any
            if self.session.running.calls or not self.session.observing() or not user_file(sys._getframe(1).f_code):
                return forward(*args, **kwargs)
            return self.direct_forward(cls, args, lambda: forward(*args, **kwargs))

        disguise(watched, forward)
        cls.forward = watched if declared is forward else type(declared)(watched)

    def direct_forward(self, cls, args, run):
        # type: (Any, tuple[Any, ...], Callable[[], Any]) -> Any
        subject = self.session.subject(cls)
        call = Call(subject, subject.site(user_frame(sys._getframe())), args)
        self.session.note_call(subject, call.site, "direct" if any(call.needs) else "evaluation")
        try:
            return run()
        except Exception as error:
            self.session.note_error(error, sys.exc_info()[2], "direct", subject)
            raise

    def on_backward(self, original, node, *gradients):
        # type: (Wrapper, Any, *Any) -> Any
        return self.backward(call_of(node), gradients, lambda: original(node, *gradients))

    def on_packed_backward(self, original, node, gradients, *rest):
        # type: (Wrapper, Any, Any, *Any) -> Any
        return self.backward(call_of(node), tuple(gradients), lambda: original(node, gradients, *rest))

    def backward(self, call, gradients, run):
        # type: (Call | None, tuple[Any, ...], Callable[[], Any]) -> Any
        if call is None or not self.session.observing():
            return run()
        subject = call.subject
        subject.facts["backward"] += 1
        call.site.facts["reached"] = True
        if self.session.in_pass is not None:
            self.session.in_pass.append(subject)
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
        if call.number and self.session.numbers:
            edited = any(index < len(incoming) for index in edits)
            self.session.numbers.write(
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


def kind_of_call(call, training, outputs):
    # type: (Call, bool, list[Any]) -> str
    if not training:
        return "evaluation"
    if any(output.requires_grad for output in outputs):
        return "differentiable"
    if call.marked["mark_non_differentiable"] or (call.marked["mark_dirty"] and not any(call.needs)):
        return "exempt"
    return "not-differentiable" if any(call.needs) else "constant"
