"""Where grad mode is on, what needs a gradient, and whether one can come back."""

from gradfix.analysis.gradients.paths import CUTS, Paths, may_be_differentiated, paths_from, records_no_graph
from gradfix.analysis.gradients.sources import Sources, sources_of
