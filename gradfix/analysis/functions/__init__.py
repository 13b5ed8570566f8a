"""Custom Functions: their uses, and the tensors and gradients that they take and return."""

from gradfix.analysis.functions.boundary import (
    Output,
    gradients_for,
    has_all_callers_in_sight,
    input_aliases,
    is_dirty_input,
    is_left_to_forward,
    is_state,
    is_tensor_input,
    kept_for_backward,
    makes_buffer,
    output_aliases,
    outputs,
    passed_to,
    returned_inputs,
    single_outputs,
    tensor_parameters,
    written_methods,
)
from gradfix.analysis.functions.contexts import (
    Context,
    context_calls,
    context_from,
    is_adapter,
    saving_parameters,
    with_subclasses,
)
from gradfix.analysis.functions.hazards import (
    Hazard,
    argument_edits,
    builds_graph,
    expects_error,
    harmful_edits,
    hazard_of,
    needed_edits,
    reads_saved_tensors,
    result_edits,
    view_updates,
)
from gradfix.analysis.functions.non_tensors import (
    NON_TENSORS,
    describes_a_tensor,
    is_never_tensor,
    is_setting_of_a_layer,
)
from gradfix.analysis.functions.overwrites import saved_tensors, unmarked_edits
from gradfix.analysis.functions.repeats import calls_leading_to
from gradfix.analysis.functions.results import LIST, NONE, SINGLE, UNKNOWN, is_tuple_length, result_lengths
from gradfix.analysis.functions.signatures import (
    Inputs,
    has_plain_signature,
    input_name,
    inputs_of,
    is_marked_non_differentiable,
    may_run_backward,
    never_has_gradient,
    output_counts,
    output_tuples,
    returned_items,
    takes_gradients,
    users_of_backward,
)
from gradfix.analysis.functions.stubs import is_stub
from gradfix.analysis.functions.uses import (
    Instance,
    class_uses,
    instance_at,
    is_applied_twice,
    onward_uses,
    outside_attributes,
    own_methods,
)
