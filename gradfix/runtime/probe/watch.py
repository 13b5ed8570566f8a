"""Notices which tensors a method edits, and on which line."""

import sys
import time

from . import MYPY
from .frames import place_of, user_file, user_frame
from .tensors import fingerprint, quick_fingerprint

if MYPY:
    from .hints import Any, Callable, Place

LINE_SEARCH_SECONDS = 0.5


class Watch(object):
    """Notices which tensors a method edits and, when it follows the method line by line, where."""

    def __init__(self, tensors, method, thorough):
        # type: (list[Any], str, bool) -> None
        self.fingerprint = fingerprint if thorough else quick_fingerprint
        self.tensors = tensors
        self.method = method
        self.baseline = [self.fingerprint(tensor) for tensor in tensors]
        self.edited_at = {}  # type: dict[int, list[Place | None]]
        self.returned_at = []  # type: list[Place | None]
        self.running = []  # type: list[Place | None]
        self.deadline = 0.0

    def all_finite(self, count):
        # type: (int) -> bool
        return all(state[2] for state in self.baseline[:count] if state)

    def edited(self, index):
        # type: (int) -> bool
        return index in self.edited_at or self.fingerprint(self.tensors[index]) != self.baseline[index]

    def follow(self, run):
        # type: (Callable[[], Any]) -> Any
        previous = sys.gettrace()
        self.deadline = time.time() + LINE_SEARCH_SECONDS
        sys.settrace(self.on_event)
        try:
            return run()
        finally:
            sys.settrace(previous)

    def on_event(self, frame, event, _):
        # type: (Any, str, Any) -> Any
        if time.time() > self.deadline:
            sys.settrace(None)
            return None
        if not user_file(frame.f_code):
            return None
        for index in range(len(self.tensors)):
            if self.edited(index):
                self.edited_at.setdefault(index, self.running)
        if event == "return" and frame.f_code.co_name == self.method:
            self.returned_at = self.returned_at or [place_of(frame)]
        self.running = self.lines(user_frame(frame.f_back) if event == "return" else frame)
        return self.on_event

    def lines(self, innermost):
        # type: (Any) -> list[Place | None]
        """The method's current line and, if it has called a helper, the helper's."""
        frame = innermost
        while frame is not None and frame.f_code.co_name != self.method:
            frame = user_frame(frame.f_back)
        return [place_of(innermost)] if frame in (None, innermost) else [place_of(frame), place_of(innermost)]
