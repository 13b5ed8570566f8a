"""Where a value comes from and where it goes, across calls, attributes and containers."""

from gradfix.analysis.graph.applications import applications, applications_at, applications_in, only_runs_as_plain_code
from gradfix.analysis.graph.attributes import (
    attribute_definitions,
    attribute_reads,
    attribute_stores,
    class_of_context,
    classes_of,
    constructions,
    direct_sources,
    is_buffer,
    making_calls,
    reads_of,
    returned_values,
    wrapped_module,
)
from gradfix.analysis.graph.callees import (
    Invocation,
    applications_through,
    callees,
    parameters_for,
    results_of,
    settled_flags,
)
from gradfix.analysis.graph.callers import (
    arguments_for,
    calls_around,
    calls_of,
    destinations,
    has_unseen_callers,
    instance_uses,
    invocations,
    is_widely_used,
)
from gradfix.analysis.graph.containers import (
    ADDING_METHODS,
    Key,
    Slots,
    behind,
    key_of,
    keys_match,
    packed_from,
    position_in,
    shuffled,
    through_container,
    unpacked,
)
from gradfix.analysis.graph.flows import (
    Place,
    added_to,
    appended_inside,
    comes_from,
    earlier_places,
    goes_to,
    later_places,
    members,
)
from gradfix.analysis.graph.indirect_callees import possible_callees
from gradfix.analysis.graph.origins import origins
from gradfix.analysis.graph.walker import Mark, Trail, follow
