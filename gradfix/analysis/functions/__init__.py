"""Custom Functions: their uses, their state, and the tensors and gradients that they take and return."""

from gradfix.analysis.functions.boundary import (
    Output,
    gradients_for,
    has_all_callers_in_sight,
    input_aliases,
    is_dirty_input,
    is_left_to_forward,
    outputs,
    passed_to,
    returned_inputs,
    single_outputs,
    tensor_parameters,
    written_methods,
)
from gradfix.analysis.functions.contexts import Context, is_adapter, shared_context, with_subclasses
from gradfix.analysis.functions.gradient_faults import Fault, Problem, gradient_faults, is_no_tensor_input
from gradfix.analysis.functions.hazards import (
    Hazard,
    argument_edits,
    builds_graph,
    harmful_edits,
    hazard_of,
    needed_edits,
    result_edits,
    updated_results,
    view_updates,
)
from gradfix.analysis.functions.lost_state import overwritten_buffers, overwritten_variables, replaced_saves
from gradfix.analysis.functions.non_tensors import is_never_tensor, may_be_non_tensor
from gradfix.analysis.functions.overwrites import (
    Effect,
    overwritten_arguments,
    overwritten_intermediates,
    owner_of,
    saved_tensors,
    unmarked_edits,
)
from gradfix.analysis.functions.passed_values import gets_any_value, is_filled_later
from gradfix.analysis.functions.reach import differentiates_twice, is_exported
from gradfix.analysis.functions.repeats import calls_leading_to, may_be_passed_once_freed
from gradfix.analysis.functions.results import LIST, NONE, SINGLE, UNKNOWN, is_tuple_length, result_lengths
from gradfix.analysis.functions.saving import READERS, context_parameter, saving_calls, unsavable
from gradfix.analysis.functions.signatures import (
    has_plain_signature,
    input_name,
    inputs_of,
    is_marked_non_differentiable,
    may_run_backward,
    never_has_gradient,
    output_counts,
    output_tuples,
    takes_gradients,
    users_of_backward,
)
from gradfix.analysis.functions.state import (
    ENTRY_POINTS,
    effects,
    inherited_calls,
    lasting_attributes,
    own_methods,
    receiver,
    self_accesses,
    self_uses,
    stores_of,
)
from gradfix.analysis.functions.stray_backwards import misspelt_backward, stray_backward
from gradfix.analysis.functions.stubs import is_stub
from gradfix.analysis.functions.unclear_uses import unclear_uses, unreadable_mentions
from gradfix.analysis.functions.uses import (
    Instance,
    class_uses,
    family_of,
    instance_at,
    is_added_elsewhere,
    is_applied_twice,
    is_called_as_instance,
    onward_uses,
    outside_attributes,
    stands_beside_modules,
)
