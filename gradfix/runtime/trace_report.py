"""Shows a Trace as text or as JSON."""

from collections.abc import Iterator, Sequence

from gradfix.runtime.faults import Fault
from gradfix.runtime.observations import Record, line_from
from gradfix.runtime.tracing import Trace
from gradfix.runtime.wording import ENDINGS, counted, location, location_fields, past_decorators, source_of, versions

_DEEPEST_INDENT = 48  # beyond this many columns, the last branch of the graph stays in its column


def as_text(trace: Trace, *, graph: bool) -> Iterator[str]:
    run = trace.run
    if graph:
        yield from _graph_lines(run.graph) if run.graph else ["There is no graph: no backward pass reached one."]
        yield ""
    if run.functions:
        yield from _table(trace)
    else:
        yield "No custom Function ran." if run.ending != "killed" else "The probe was stopped before it could report."
    for fault in trace.faults:
        yield ""
        yield from _fault_lines(fault)
    yield ""
    passes = counted(run.passes, "backward pass", "backward passes") + ENDINGS.get(run.ending, "")
    if run.passes_in_child and run.passes:
        yield "Child processes made further backward passes, which were not seen."
    if run.failed_passes and not run.failed:
        passes += f", of which {run.failed_passes} raised an error"
    yield f"{_outcome(trace)} {passes} ({versions(run)})."


def _outcome(trace: Trace) -> str:
    if trace.faults:
        return f"{counted(len(trace.faults), 'fault')} in"
    if trace.run.failed:
        return "The script failed after"
    return "No fault in" if trace.run.passes and not trace.failure else "No gradient was checked in"


def as_json(trace: Trace) -> Record:
    run = trace.run
    return {
        "verdict": ("ok", "fault", "failed")[trace.exit_code],
        "torch": run.torch,
        "python": run.python,
        "ending": run.ending,
        "failure": trace.failure,
        "steps": run.passes,
        "functions": [
            {
                "name": function.name,
                **location_fields(past_decorators(function.forward_at)),
                "forward_calls": function.forward_calls,
                "backward_calls": function.backward_calls,
                "verdict": trace.verdict(function),
            }
            for function in run.functions
        ],
        "faults": [_fault_fields(fault) for fault in trace.faults],
        "graph": [_node_fields(node) for node in run.graph],
    }


def _table(trace: Trace) -> Iterator[str]:
    functions = trace.run.functions
    names = [function.name for function in functions]
    labels = [
        function.name + f" ({location(function.forward_at)})" * (names.count(function.name) > 1)
        for function in functions
    ]
    width = max(map(len, ["Function", *labels]))
    yield f"{'Function':<{width}}  forward  backward  verdict"
    for label, function in zip(labels, functions, strict=True):
        yield f"{label:<{width}}  {function.forward_calls:>7}  {function.backward_calls:>8}  {trace.verdict(function)}"


def _fault_lines(fault: Fault) -> Iterator[str]:
    line = past_decorators(fault.line)
    yield " ".join(filter(None, [f"{location(line)}:", fault.rule, fault.message]))
    if line and (text := source_of(line)):
        yield f"    {text}"
    if fault.related:
        yield f"  {fault.related[0]} at {location(past_decorators(fault.related[1]))}"
    if fault.rule:
        yield f"  see `gradfix explain {fault.rule}`"


def _fault_fields(fault: Fault) -> Record:
    related = fault.related and {"message": fault.related[0], **location_fields(past_decorators(fault.related[1]))}
    return {
        "function": fault.function.name if fault.function else None,
        "cause": fault.cause,
        **location_fields(past_decorators(fault.line)),
        "code": fault.rule,
        "message": fault.message,
        "related": related,
    }


def _node_fields(node: Record) -> Record:
    fields = {"custom": False, **node, **location_fields(line_from(node.get("place")))}
    fields.pop("place", None)
    return fields


def _graph_lines(nodes: Sequence[Record]) -> Iterator[str]:
    """A tree, in which a node that several others use is spelled out once. Not recursive: graphs are deep."""
    yield "Graph of the first backward pass (* marks a custom Function):"
    uses = [number for node in nodes for number in node["inputs"]]
    shared = {
        number for number in set(uses) if number is not None and nodes[number]["inputs"] and uses.count(number) > 1
    }
    marks: dict[int, int] = {}
    waiting: list[tuple[int | None, str, str]] = [(n, "", "") for n in reversed(range(len(nodes))) if nodes[n]["root"]]
    while waiting:
        number, branch, indent = waiting.pop()
        if number is None:
            yield f"{branch}... (the graph goes on)"
        elif number in marks:
            yield f"{branch}{_node_label(nodes[number])} (see #{marks[number]})"
        else:
            if number in shared:
                marks[number] = len(marks) + 1
            yield branch + _node_label(nodes[number]) + (f" #{marks[number]}" if number in shared else "")
            # Leaves first, so that the long branch comes last and needs no line beside it.
            inputs = sorted(nodes[number]["inputs"], key=lambda child: child is None or bool(nodes[child]["inputs"]))
            last = (indent + "└─ ", indent + "   " * (len(indent) < _DEEPEST_INDENT))
            waiting += [(child, *last) for child in inputs[-1:]]
            waiting += [(child, indent + "├─ ", indent + "│  ") for child in reversed(inputs[:-1])]


def _node_label(node: Record) -> str:
    if node.get("custom"):
        return f"* {node['name']} ({location(line_from(node['place']))})"
    return f"{node['name']} {node['shape']}" if "shape" in node else str(node["name"])
