"""Where a value comes from and where it goes, across calls, attributes and containers."""

from gradfix.analysis.graph.applications import applications, applications_at, only_runs_as_plain_code
from gradfix.analysis.graph.calls import (
    Invocation,
    arguments_for,
    attribute_definitions,
    attribute_reads,
    callees,
    classes_of,
    destinations,
    instance_uses,
    invocations,
    is_widely_used,
    origins,
    reads_of,
    returned_values,
)
from gradfix.analysis.graph.containers import (
    ADDING_METHODS,
    Slots,
    key_of,
    keys_match,
    position_in,
    shuffled,
    through_container,
    unpacked,
)
from gradfix.analysis.graph.indirect_arguments import indirect_arguments
