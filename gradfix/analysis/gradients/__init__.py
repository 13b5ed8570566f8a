"""Where grad mode is on, what needs a gradient, and whether one can come back."""

from gradfix.analysis.gradients.mode import (
    GradMode,
    is_run_by_autograd,
    records_no_graph,
    runs_untracked,
    switched_mode,
)
from gradfix.analysis.gradients.paths import CUTS, Paths, may_be_differentiated, paths_from
from gradfix.analysis.gradients.tracking import (
    Sources,
    any_tracked,
    computed_from,
    differentiations,
    is_tracked,
    makes_leaf,
    sources_of,
)
