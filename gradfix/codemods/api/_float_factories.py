"""The factories that gave floats for integer arguments, and give integers today."""

from gradfix.analysis.age import Age
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Site
from gradfix.analysis.values import element_makers

# The last release in which each gave floats. `arange` changed between 0.4.0 and 0.4.1.
GAVE_FLOATS = {"torch.arange": (0, 3), "torch.randint": (0, 4)}


def held_floats(tensor: Site, age: Age | None) -> bool:
    """Whether a tensor of integers may have been one of floats, in code that is or looks that old."""
    makers = [name for name, last in GAVE_FLOATS.items() if age and age.release <= last]
    return bool(makers) and any(qualified_name(home, call.func) in makers for home, call in element_makers(tensor))
