"""What a project's README says of the PyTorch or the Python that it needs."""

import re
from pathlib import Path

from gradfix.analysis.age.pins import MAINTAINED, Release
from gradfix.analysis.age.requirements import files_in, read_text

_LINK = re.compile(r"\]\([^)]*\)|https?://\S+")
_RELEASE = r"v?([012])\.(\d{1,2})(?![\d%])(?:\.[\w*]+)*"
_PYTORCH = re.compile(rf"(?<![\w/-])(?:py)?torch(?:[\s*`\[(=<>~:_≥-]|version|v(?=\W)|ver\.){{0,14}}{_RELEASE}", re.I)
_INSTALLED = re.compile(rf'(?:name = "torch"\s+version = "|pytorch/pytorch:){_RELEASE}')
_ENVIRONMENT = re.compile(r"(?:uv|poetry|pdm)\.lock|dockerfile(?:\.\w+)?")
_FURTHER = re.compile(rf"[\s*`)]*(?:,|/|&|-|~|or|and|to)\s*{_RELEASE}")
_OPEN_ENDED = re.compile(r"[>≥]|\d\s*\+|\b(?:later|above|higher|newer|greater|up|least|minimum|latest|master)\b", re.I)
_IS_PAST = re.compile(
    r"\b(?:no|not|never|drop\w*|port(?:ed|ing)?|original\w*|former\w*|old(?:er)?|unsupported|previous\w*|earlier|"
    r"first|initial\w*|legacy|branch|tag|upgrad\w*|migrat\w*|moved|once|used|instead|since|until|before|"
    r"compared|baselines?|authors'|fails?|crashes|broken|incompatible|rewritten|"
    r"(?:comes?|came|converted) from)(?!\w)|n't",
    re.I,
)
# Without these in its sentence or its heading, a release may be that of a book, a file format or a link.
_STATES_A_NEED = re.compile(
    r"^\W*(?:py)?torch|\b(?:requir|prereq|need|must|depend|install|set ?up|test|support|compatib|environ|implement|"
    r"writ|develop|buil[dt]|based|run|work|train|us(?:e|ing)\b|code|repo|version|python|cuda|conda)|环境|依赖",
    re.I,
)
# Such a sentence may warn of a release, or advise it as the cure.
_WARNING = re.compile(r"\b(?:avoid|bugs?|fail\w+|crash\w*)\b", re.I)
_PAST_TENSE = re.compile(r"\b(?:was|were)\b(?! (?:\w+ )?tested)", re.I)


def readme_sentences(root: Path) -> list[str]:
    texts = [read_text(path) for name, path in files_in(root).items() if name.startswith("readme")]
    return [sentence for text in texts for sentence in re.split(r"\n|\. ", _LINK.sub(" ", text))]


def is_about_the_past(sentence: str) -> bool:
    """Whether the sentence denies what it names, or tells of other work or an earlier state of this one."""
    return bool(_IS_PAST.search(sentence) or _PAST_TENSE.search(sentence))


def advises_maintained_release(root: Path) -> bool:
    """Whether the README in the present, a Dockerfile or a lock file names a PyTorch that has no old idioms."""
    texts = [text for text in readme_sentences(root) if not is_about_the_past(text)]
    texts += [read_text(path) for name, path in files_in(root).items() if _ENVIRONMENT.fullmatch(name)]
    mentions = [found for text in texts for pattern in (_PYTORCH, _INSTALLED) for found in pattern.finditer(text)]
    return any((int(found[1]), int(found[2])) >= MAINTAINED for found in mentions)


def release_in_readme(root: Path) -> tuple[Release | None, bool]:
    """The newest PyTorch that is named, unless later ones are allowed or a change is told, and whether it is needed."""
    named, heading, is_needed = [], "", False
    for sentence in readme_sentences(root):
        heading = sentence if sentence.startswith("#") else heading
        for mention in _PYTORCH.finditer(sentence):
            nearby = sentence[max(mention.start() - 10, 0) : mention.end() + 14]
            if is_about_the_past(sentence) or _WARNING.search(sentence) or _OPEN_ENDED.search(nearby):
                return None, False
            is_stated = sentence is heading or any(map(_STATES_A_NEED.search, (sentence, heading)))
            is_needed |= is_stated and " book " not in sentence.lower()
            found: re.Match[str] | None = mention
            while found:
                named.append((int(found[1]), int(found[2])))
                found = _FURTHER.match(sentence, found.end())
    return max(named, default=None), is_needed
