"""The files through which the probe reports to gradfix."""

import json
import os

from . import MYPY

if MYPY:
    from .hints import Any


class Log(object):
    """A file of JSON lines. It is unbuffered, so a fork or a sudden exit neither loses nor repeats a line."""

    def __init__(self, path):
        # type: (str) -> None
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def write(self, event, **fields):
        # type: (str, **Any) -> None
        data = (json.dumps(dict(fields, event=event)) + "\n").encode("ascii")
        while data:
            data = data[os.write(self.descriptor, data) :]
