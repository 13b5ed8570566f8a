"""What to try next when a run has failed, the most modest first."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gradfix.analysis.values import expression_at
from gradfix.codemods.runs import errors
from gradfix.model import Expression, Safety, Spot
from gradfix.runtime.observations import Line
from gradfix.runtime.revival.attempts import TURNS, Attempt, Setup

# Neither shortening nor the lack of a GPU makes these.
_OF_THE_CODE = re.compile(
    r"(ModuleNotFound|Import|Syntax|Indentation|Tab)Error|module '.*' has no attribute|unexpected keyword"
)
MISSING_DATA = (
    r"FileNotFoundError|NotADirectoryError|No such file|[Dd]ataset not found|URLError|HTTPError|Error downloading"
    r"|ConnectionError|Found (no valid file|0 files)|num_samples=0"
)


def is_of_the_code(message: str) -> bool:
    return bool(_OF_THE_CODE.search(message))


def lacks_something(message: str) -> bool:
    """Whether the error is for want of a package or of data."""
    return bool(re.search(MISSING_DATA, message)) or message.startswith("ModuleNotFoundError")


def repairs(failed: Attempt) -> Iterator[Setup]:
    """Setups that may give another plan."""
    setup, scene = failed.informed, failed.scene
    if scene is None:
        return
    setup = replace(setup, to_pass=Line(*expression_at(scene.module, scene.statement)[:2]), is_watched=True)
    guidance = setup.guidance
    codes = {code for known in errors.known_as(scene.message) for code in known.codes.split()}
    for found in failed.proposal.plan.findings:
        is_here = found.path == scene.module.path and found.line in scene.lines_on_disk
        if is_here and found.fix is Safety.UNSAFE and not found.fixed and found.code in codes:
            yield replace(
                setup, guidance=replace(guidance, unsafe=guidance.unsafe | {Spot(found.path, found.line, found.code)})
            )
    if codes:
        failure = scene.failure._replace(follows_a_cut=bool(failed.run.cut_loops))
        yield replace(setup, guidance=replace(guidance, failures=(*guidance.failures, failure)))


def closer_look(failed: Attempt, asked: set[Expression]) -> Setup | None:
    """A run that also watches the failing statement, and what a rule has asked in vain about its error."""
    setup, scene = failed.informed, failed.scene
    if scene is None or not any(known.codes for known in errors.known_as(scene.message)):
        return None
    unseen = {
        expression for expression in scene.expressions if "(" in expression.text and expression.text not in scene.values
    }
    wanted = (unseen - {scene.failure.culprit} | asked) - setup.also_asked - set(failed.asked.values())
    return replace(setup, also_asked=setup.also_asked | wanted, is_watched=True) if wanted else None


def second_opinion(failed: Attempt) -> Setup | None:
    """Longer loops, if the error may come from `squeeze` on what a cut loop left with one entry."""
    scene = failed.scene
    if not (scene and failed.run.cut_loops and failed.setup.turns == TURNS):
        return None
    is_of_shape = {errors.NO_DIMENSION, errors.SAME_COUNT}.intersection(errors.known_as(scene.message))
    modules = filter(None, (failed.proposal.module(frame.path) for frame in failed.frames))
    has_squeeze = any(not call.args for module in modules for call in module.calls("squeeze"))
    return replace(failed.setup, turns=5 * TURNS) if is_of_shape and has_squeeze else None


def longer_runs(failed: Attempt) -> Iterator[Setup]:
    """Setups that give the cut loops back: those that do not train, then the outer ones too, then all."""
    setup, cut = failed.informed, failed.run.cut_loops
    if not cut or (failed.error and is_of_the_code(failed.error.message)):
        return
    idle = {place for place, loop in cut.items() if not loop["trains"]}
    outer = {place for place, loop in cut.items() if loop["is_outer"]}
    for whole in dict.fromkeys(map(frozenset, (idle, idle | outer, cut))):
        if whole:
            yield replace(setup, whole=setup.whole | whole)
