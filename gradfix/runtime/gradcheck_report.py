"""Shows a GradientCheck as text or as JSON."""

from collections import Counter
from collections.abc import Iterator

import click

from gradfix.output.formats import finding_fields
from gradfix.output.text import describe
from gradfix.runtime.gradient_checks import GradientCheck, Judgement
from gradfix.runtime.observations import Record
from gradfix.runtime.wording import ENDINGS, counted, location, location_fields, past_decorators, refusals, versions


def as_text(result: GradientCheck) -> Iterator[str]:
    run, names = result.run, Counter(judgement.function.name for judgement in result.judgements)
    labels = [_label(judgement, names[judgement.function.name] > 1) for judgement in result.judgements]
    width = max(map(len, ["Function", *labels]))
    yield f"{'Function':<{width}}  verdict" if labels else "No custom Function with a backward ran."
    for label, judgement in zip(labels, result.judgements, strict=True):
        yield f"{label:<{width}}  {judgement.verdict}" + f" ({judgement.detail})" * bool(judgement.detail)
    for finding in result.findings:
        yield from ("", click.unstyle(describe(finding)))
    yield from ("", *_notes(result))
    verdicts = Counter(judgement.verdict for judgement in result.judgements)
    outcome = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items())) or "Nothing checked"
    passes = counted(run.passes, "backward pass", "backward passes") + ENDINGS.get(run.ending, "")
    yield f"{outcome} in {passes} ({versions(run)})."


def as_json(result: GradientCheck) -> Record:
    run = result.run
    return {
        "torch": run.torch,
        "python": run.python,
        "ending": run.ending,
        "failure": run.failure if run.failed else None,
        "steps": run.passes,
        "functions": [
            {
                "name": judgement.function.name,
                **location_fields(past_decorators(judgement.line)),
                "verdict": judgement.verdict,
                "kind": judgement.kind,
                "detail": judgement.detail,
            }
            for judgement in result.judgements
        ],
        "findings": list(map(finding_fields, result.findings)),
        "notes": _notes(result),
    }


def _label(judgement: Judgement, is_ambiguous: bool) -> str:
    return judgement.function.name + f" ({location(past_decorators(judgement.line))})" * is_ambiguous


def _notes(result: GradientCheck) -> list[str]:
    run = result.run
    modules = [function.name for function in run.functions if function.is_module and not function.backward_calls]
    return [
        *(f"`{name}` is an nn.Module, whose `backward` autograd never calls (GF107)." for name in modules),
        *([f"Nothing could be checked: {run.why_unchecked}."] if run.why_unchecked else []),
        *refusals(run),
    ]
