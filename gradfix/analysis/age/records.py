"""The comment in which a file keeps the age that its fixes have made invisible."""

import re
from typing import NamedTuple

from gradfix.analysis.age.pins import Release
from gradfix.analysis.syntax import Module, per_module

_OPENING = "# gradfix: looked like "
_RECORD = re.compile(rf"^{_OPENING}(?:PyTorch (?:(\d+)\.(\d+) to )?(\d+)\.(\d+))?(?: and )?(Python 2)?", re.MULTILINE)


class Record(NamedTuple):
    release: Release | None = None
    oldest: Release | None = None
    is_python2: bool = False

    @property
    def comment(self) -> str:
        bounds = filter(None, dict.fromkeys((self.oldest, self.release)))
        releases = " to ".join(f"{major}.{minor}" for major, minor in bounds)
        parts = [f"PyTorch {releases}"] * bool(releases) + ["Python 2"] * self.is_python2
        return f"{_OPENING}{' and '.join(parts)} code. Delete this line once the file has no findings."


@per_module
def record_in(module: Module) -> Record:
    found = _RECORD.search(module.text) if _OPENING in module.text else None
    if not found:
        return Record()
    release = (int(found[3]), int(found[4])) if found[3] else None
    return Record(release, (int(found[1]), int(found[2])) if found[1] else release, bool(found[5]))
