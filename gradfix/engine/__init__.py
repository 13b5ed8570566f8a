"""`plan(paths, settings)`: the only code that runs rules. It never writes."""

from gradfix.engine.planning import plan, plan_and_projects

__all__ = ["plan", "plan_and_projects"]
