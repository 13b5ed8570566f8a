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


def start(options_file, command):
    # type: (str, list[str]) -> None
    with open(options_file) as file:
        options = native(json.load(file))
    report = Log(os.path.join(options["folder"], "report.jsonl"))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until there is something to report
    if options["mirror"]:
        contain(options["mirror"], report)  # first, since libraries keep the functions that they find
    gc.disable()  # a tenth of the import would go into collecting nothing
    try:
        importlib.import_module("torch")
    except Exception as error:
        report.write("no-torch", message=str(error))
        return
    gc.enable()
    run(options, report, command)


def native(value):
    # type: (Any) -> Any
    """Python 2 reads JSON strings as `unicode`, and its paths are bytes."""
    if isinstance(value, dict):
        return {native(key): native(item) for key, item in value.items()}
    if isinstance(value, list):
        return [native(item) for item in value]
    return value.encode("utf-8") if PYTHON_2 and hasattr(value, "encode") else value


def run(options, report, command):
    # type: (Record, Log, list[str]) -> None
    from . import calls, cpu, cuts, elsewhere, layers, legacy, marks, passes, releases, script, seeds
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
    for hooks in (cut_hooks, layer_hooks, calls.CallHooks(session, cut_hooks), passes.PassHooks(session, layer_hooks)):
        hooks.install()
    if options["cpu"]:
        cpu.stay_on_cpu()
    if options["numbers"]:
        seeds.seed_everything()
    if options["across_releases"]:
        releases.align(session)
    if options["marks"] is not None:
        marks.Marks(session, options["marks"]).install()
    elsewhere.watch_threads_and_children(session)
    sys.path.insert(0, os.getcwd() if command[0] == "-m" else os.path.dirname(os.path.realpath(command[0])))
    atexit.register(session.finish)  # after the script's own threads and exit handlers
    script.run_script(session, command)
