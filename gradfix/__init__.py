"""Repair custom autograd Functions and migrate PyTorch 0.x projects.

The names listed here are the public API. Every submodule is private.
"""

from typing import TYPE_CHECKING

from gradfix.model import Change, Finding, GradfixError, Plan, Safety, Settings

if TYPE_CHECKING:
    from gradfix.engine import plan

__all__ = ["Change", "Finding", "GradfixError", "Plan", "Safety", "Settings", "__version__", "plan"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # The engine loads every layer, which importing one of them should not.
    if name != "plan":
        raise AttributeError(f"module 'gradfix' has no attribute '{name}'")
    from gradfix.engine import plan

    return plan
