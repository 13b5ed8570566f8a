"""What a project says about its Python, outside the code: in shebangs, the README and its packaging."""

import re
from collections.abc import Collection
from pathlib import Path

from gradfix.analysis.age.pins import bounds_at
from gradfix.analysis.age.readme import is_about_the_past, readme_sentences
from gradfix.analysis.age.requirements import files_in, read_text
from gradfix.analysis.syntax import Project

_SHEBANG = re.compile(r"#!.*python([23])")
_CLASSIFIER = re.compile(r"Programming Language :: Python :: ([23])")
_IN_PROSE = re.compile(r"\bpython[\s*`(=<>~:_v-]{0,6}([23])(?!\d)", re.IGNORECASE)
_ALSO_PYTHON3 = re.compile(r"2(?:\.\w+)*\+?\s*(?:/|,|&|or|and)\s*3\b")


def python2_claims(project: Project, known: Collection[Path] = ()) -> int:
    """How many kinds of source name Python 2. There are none if one of them names Python 3.

    A file that is `known` to be for Python 2 does not count again by its shebang. A sentence that names such a file,
    or one with a shebang, adds nothing either.
    """
    files = files_in(project.root)
    packaging = [read_text(files[name]) for name in ("setup.py", "setup.cfg", "pyproject.toml") if name in files]
    oldest, newest, *_ = bounds_at(project, project.root, "python")
    shebangs = {path: found[1] for path in project.paths if (found := _SHEBANG.match(project.text(path)))}
    names = {name for path in (*known, *shebangs) for name in (path.name, f"{path.parent.name}/")}
    sentences = readme_sentences(project.root)
    claims = [
        {major for path, major in shebangs.items() if path not in known},
        {major for text in packaging for major in _CLASSIFIER.findall(text)},
        _in_prose([text for text in sentences if "3" in text or not any(name in text for name in names)]),
        {"2"} if newest and newest < (3, 0) else {"3"} if oldest and oldest >= (3, 0) else set(),
    ]
    return 0 if any("3" in majors for majors in claims) else sum(map(bool, claims))


def _in_prose(prose: list[str]) -> set[str]:
    """To deny Python 2 is to name Python 3, and so is to write `Python 2.7 or 3.5`."""
    sentences = [sentence for sentence in prose if _IN_PROSE.search(sentence)]
    if any(is_about_the_past(sentence) or _ALSO_PYTHON3.search(sentence) for sentence in sentences):
        return {"3"}
    return {major for sentence in sentences for major in _IN_PROSE.findall(sentence)}
