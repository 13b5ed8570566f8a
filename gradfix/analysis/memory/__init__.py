"""Which tensors share memory, and what edits them in place."""

from gradfix.analysis.memory.aliases import (
    Alias,
    aliases,
    aliases_with_helpers,
    is_returned,
    later_mentions,
    receivers,
    trail,
)
from gradfix.analysis.memory.attribute_arguments import helpers_given
from gradfix.analysis.memory.downstream import LaterEdit, comes_after_backward, later_edits
from gradfix.analysis.memory.layers import members as layers_in
from gradfix.analysis.memory.mutations import Mutation, edits_parameter, input_editors, mutations, parameter_alias
from gradfix.analysis.memory.observers import is_kept, is_observed, is_observed_after
from gradfix.analysis.memory.passed_callables import with_handed_on
from gradfix.analysis.memory.provenance import Birth, is_tuple, opaque_arguments, sources
from gradfix.analysis.memory.updates import TWINNED, Update, may_update_tensor, updates
from gradfix.analysis.memory.views import INPLACE_POSITIONS, Link, inplace_flag, reads_only_metadata, sharing
