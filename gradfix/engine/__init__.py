"""`plan(paths, settings)`: the only code that runs rules. It never writes."""

from gradfix.engine.planning import plan

__all__ = ["plan"]
