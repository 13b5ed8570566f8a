"""Fuzzes the Python 2 lexer or the notebook splicer, and prints each input that breaks a promise.

    python scripts/fuzz.py lexer --seconds 600 [--python2 PATH] [--samples FOLDER]
    python scripts/fuzz.py notebook --seconds 600

With `--python2`, whatever that interpreter compiles must parse after the repairs.
"""

import argparse
import itertools
import json
import random
import re
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from gradfix.model import Replacement
from gradfix.source.document import CannotRender, Document, UnreadableFile, decode
from gradfix.source.lines import normalise, splice
from gradfix.source.parsing import parse
from gradfix.source.python2.repairs import find_repairs, python2_repairs

SAMPLES = (
    *("print 'a', b,\n", "print >>f, 'x\\n', y, z\n", "print (a) % b; print\n", "print(a, end='')\n"),
    *("exec code in g, l\n", "raise E, 'm', tb\n", "raise E, (a, b)\n", "x = `a` <> 0777L + ur'\\u0041\\d'\n"),
    *("try:\n  f()\nexcept (A, B), e:\n  print e\nprint e\n", "try: f()\nexcept A, (x, y): pass\n"),
    *("def f(a, (b, (c, d))=x):\n    '''doc'''\n\treturn b\n", "g = lambda (k, v), w: [k for k in v, w]\n"),
    *("if a:\n\tb\n        c\n", "y.cuda(async=True, k=args.async)\n", "f(async=a, b='async')\n"),
    "async def f(x: int) -> str:\n    async with a as b: await c\n    print(f'{x!r}', *y)\n",
    "match x:\n    case [a, b] if a: print(a)\n",
)
WORDS = (
    *("print", "exec", "raise", "except", "lambda", "def", "for", "in", "if", "else", "not", "async", "await", "None"),
    *("nonlocal", "True", "x", "e", "0", "07", "1L", "1.", "'s'", "'\\n'", "b'é'", "u", "r", "(a, b)", "()", "[]"),
    *"()[]{}`,:;.=*-+%#@'\"\\ \t\f\né",
    *(">>", "<>", "'''", "\\\n", "\n    ", "\n\t", ", ", " # c\n"),
)
CELL_LINES = (
    *("x = f(1)", "def g():", "    return 'é\u2028😀'", "%matplotlib inline", "!ls \\", "  -l", "y = !ls", "f?", ""),
    *("%time z = f(2)", "    %cd /", "%%time", "%%bash", "s = '''", "'''", "(1", "% 2)", "pip install a", "a = '\\n'"),
    *("from __future__ import division", "# </script>", "w = %timeit -o f()", "q = 1\r", "\ud800", "\t"),
)
NEW_TEXTS = ("", "k", "é\\", '"', "import os\n", "a\nb", "\n")
JSON_WORDS = (*'{}[],:"\\ \n', "null", "1e999", '"source"', '"cells"', "\\u", "\\ud800", "\0", "é")
# Valid in Python 2 and left for the parser to report: a stray backslash line, and a keyword as a plain or module name.
UNREPAIRED = re.compile(
    r"^[ \t\f]*\\$|\\\n\Z|True|False|\.\s*None|\bawait\b|async\s+for"
    r"|(import|lambda).*(async|nonlocal)|(async|nonlocal).*import",
    re.MULTILINE,
)
ORACLE = """
import json, sys, warnings
warnings.simplefilter("ignore")
for line in iter(sys.stdin.readline, ""):
    try:
        compile(json.loads(line).encode("utf-8"), "x", "exec")
        print(1)
    except Exception:
        print(0)
    sys.stdout.flush()
"""


def mutate(rng: random.Random, text: str, words: Sequence[str]) -> str:
    pieces = re.findall(r"\w+|.", text, re.DOTALL)
    for _ in range(rng.choice((0, 1, 1, 2, 3, 6))):
        start = rng.randrange(len(pieces) + 1)
        other = rng.randrange(len(pieces) + 1)
        new = rng.choice(([], [rng.choice(words)], [rng.choice(words), " "], pieces[other : other + rng.randrange(9)]))
        pieces[start : start + rng.choice((0, 0, 1, 2))] = new
    return "".join(pieces)


def parses(text: str) -> bool:
    try:
        parse(text)
    except UnreadableFile:
        return False
    return True


def make_source(rng: random.Random, samples: Sequence[str] = SAMPLES) -> str:
    return normalise(mutate(rng, "".join(rng.choices(samples, k=rng.choice((1, 1, 2)))), WORDS))


def check_source(text: str, is_python2: Callable[[str], bool] = lambda text: False) -> None:
    repairs = find_repairs(text)
    edits = sorted((edit for repair in repairs for edit in repair.replacements), key=lambda edit: edit[:2])
    repaired = splice(text, edits)
    if parses(text):
        assert not python2_repairs(text) and (not repairs or UNREPAIRED.search(text)), "valid Python 3 was changed"
    elif not UNREPAIRED.search(text):
        assert parses(repaired) or not is_python2(text), "valid Python 2 does not parse"


def make_notebook(rng: random.Random) -> bytes:
    cells = []
    for _ in range(rng.randrange(5)):
        source = "\n".join(rng.choices(CELL_LINES, k=rng.randrange(5)))
        value = rng.choice((source, re.findall(r".*\n|.+", source), source.splitlines(keepends=True)))
        kind = rng.choice(("code", "code", "markdown"))
        cells.append({"cell_type": kind, "outputs": [{"source": ["x = f(1)"], "n": 1.5}], "source": value})
    text = json.dumps(
        {"cells": cells, "nbformat": 4}, indent=rng.choice((None, 1, "\t")), ensure_ascii=rng.random() < 0.5
    )
    text = text.replace("\n", rng.choice(("\n", "\r\n"))).replace("/", rng.choice(("/", "\\/")))
    return (mutate(rng, text, JSON_WORDS) if rng.random() < 0.3 else text).encode(errors="backslashreplace")


def check_notebook(data: bytes) -> None:
    try:
        document = decode(Path("fuzz.ipynb"), data)
    except UnreadableFile as error:
        assert "not valid JSON" not in error.message or not _is_json(data), "valid JSON was refused"
        return
    assert _is_json(data), "broken JSON was accepted"
    document.text.encode()
    parses(document.text)
    rng = random.Random(data)
    for _ in range(8):
        start = rng.randint(0, len(document.text))
        end = min(start + rng.choice((0, 1, 5, 20)), len(document.text))
        _check_edit(document, Replacement(start, end, rng.choice(NEW_TEXTS)))


def _check_edit(document: Document, edit: Replacement) -> None:
    place = document.locate(edit.start)
    assert place.column <= len(place.source_line) + 1, "a place lies outside its line"
    try:
        rendered = document.render([edit])
    except CannotRender:
        return
    before, after = json.loads(document.data), json.loads(rendered)
    cell = next(cell for cell in document.cells or () if cell.start <= max(edit.start, edit.end - 1) <= cell.end)
    assert rendered.startswith(document.data[: cell.value.start]), "bytes before the cell changed"
    assert rendered.endswith(document.data[cell.value.end :]), "bytes after the cell changed"
    old, new = ("".join(notebook["cells"][cell.number - 1].pop("source")) for notebook in (before, after))
    assert before == after, "something other than the source changed"
    shift = len(normalise(cell.header)) - cell.start
    local = Replacement(max(edit.start, cell.start) + shift, min(edit.end, cell.end) + shift, edit.text)
    assert normalise(new).rstrip("\n") == splice(normalise(old), [local]).rstrip("\n"), f"{edit} went astray"


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data.decode("utf-8-sig"))
    except ValueError:
        return False
    return True


def python2_oracle(interpreter: str) -> Callable[[str], bool]:
    child = subprocess.Popen([interpreter, "-c", ORACLE], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def compiles(text: str) -> bool:
        assert child.stdin and child.stdout
        print(json.dumps(text), file=child.stdin, flush=True)
        return child.stdout.readline() == "1\n"

    return compiles


def excerpts(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.py")):
        for paragraph in path.read_text("latin-1").split("\n\n"):
            if 0 < len(paragraph) < 400:
                yield normalise(textwrap.dedent(paragraph))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=("lexer", "notebook"))
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--python2", help="a Python 2.7 interpreter")
    parser.add_argument("--samples", type=Path, help="a folder of .py files to take more samples from")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    pools = [SAMPLES, list(excerpts(options.samples)) if options.samples else SAMPLES]
    check = partial(check_source, is_python2=python2_oracle(options.python2)) if options.python2 else check_source
    deadline, failures = time.monotonic() + options.seconds, 0
    for rounds in itertools.count(1):
        sample = make_source(rng, rng.choice(pools)) if options.target == "lexer" else make_notebook(rng)
        try:
            check(sample) if isinstance(sample, str) else check_notebook(sample)
        except Exception as error:
            failures += 1
            print(f"{error!r}: {sample!r}", flush=True)
        if time.monotonic() > deadline:
            print(f"{rounds} inputs, {failures} failures")
            break
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
