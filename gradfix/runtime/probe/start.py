"""Puts the probe together as its options say, and runs the script."""

import atexit
import gc
import importlib
import json
import os
import signal
import sys

from . import MYPY
from .containment import contain
from .log import Log
from .patching import PYTHON_2

if MYPY:
    from .hints import Any, Record
    from .layers import LayerHooks
    from .router import Router
    from .session import Session


def start(options_file, command):
    # type: (str, list[str]) -> None
    with open(options_file) as file:
        options = native(json.load(file))
    report = Log(os.path.join(options["folder"], "report.jsonl"))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until there is something to report
    # First, since libraries keep the functions that they find.
    router = options["mirror"] and contain(options["mirror"], report)
    gc.disable()  # a tenth of the import would go into collecting nothing
    try:
        importlib.import_module("torch")
    except Exception as error:
        report.write("no-torch", message=str(error))
        return
    gc.enable()
    run(options, report, router, command)


def native(value):
    # type: (Any) -> Any
    """Python 2 reads JSON strings as `unicode`, and its paths are bytes."""
    if isinstance(value, dict):
        return {native(key): native(item) for key, item in value.items()}
    if isinstance(value, list):
        return [native(item) for item in value]
    return value.encode("utf-8") if PYTHON_2 and hasattr(value, "encode") else value


def run(options, report, router, command):
    # type: (Record, Log, Router, list[str]) -> None
    from . import calls, cpu, cuts, elsewhere, layers, legacy, passes, releases, script, seeds
    from .checks.sampling import CheckHooks
    from .pytorch import RUNS_LEGACY_FUNCTIONS, torch
    from .session import Session

    session = Session(options, report)
    signal.signal(signal.SIGINT, lambda *_: session.stop("interrupted"))
    python = "%d.%d" % sys.version_info[:2]
    contained = bool(options["mirror"])
    report.write(
        "start", torch=str(torch.__version__), python=python, legacy=RUNS_LEGACY_FUNCTIONS, contained=contained
    )
    if options["emulate"] and not RUNS_LEGACY_FUNCTIONS:
        legacy.emulate_legacy_functions()
    cut_hooks, layer_hooks = cuts.CutHooks(session), layers.LayerHooks(session)
    call_hooks = CheckHooks(session, cut_hooks, router) if options["check"] else calls.CallHooks(session, cut_hooks)
    for hooks in (cut_hooks, layer_hooks, call_hooks, passes.PassHooks(session, layer_hooks)):
        hooks.install()
    if options["cpu"]:
        cpu.stay_on_cpu()
        cpu.answer_about_gpus(session, options["pretend_gpu"])
    if options["numbers"]:
        seeds.seed_everything()
    if options["across_releases"]:
        releases.align(session)
    if not PYTHON_2:
        change_trees(session, layer_hooks)
    elsewhere.watch_threads_and_children(session)
    sys.path.insert(0, os.getcwd() if command[0] == "-m" else os.path.dirname(os.path.realpath(command[0])))
    atexit.register(session.finish)  # after the script's own threads and exit handlers
    script.run_script(session, command)


def change_trees(session, layer_hooks):
    # type: (Session, LayerHooks) -> None
    from . import compiling, marks, releases
    from .rehearsal import downloads, loops, questions, remains

    rehearsal, changers = session.options["rehearsal"], []  # type: Record, list[Any]
    if session.options["marks"] is not None:
        changers.append(marks.Marks(session, session.options["marks"]))
    if rehearsal:
        downloads.skip_downloads(session)
        examiner = remains.Remains(session, rehearsal["root"])
        if rehearsal["turns"]:
            changers.append(loops.Loops(session, layer_hooks, rehearsal))
        if rehearsal["questions"] is not None:
            releases.load_in_one_process()
            changers += [examiner, questions.Questions(session, rehearsal["questions"])]
    if changers:
        compiling.on_compilation([changer.change for changer in changers])
