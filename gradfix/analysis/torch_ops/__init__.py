"""What PyTorch's operations do."""

from gradfix.analysis.torch_ops.consumers import after_update, consumers, in_arithmetic, index_holder
from gradfix.analysis.torch_ops.operations import (
    Operation,
    as_operation,
    library_name,
    operation_on,
    operation_taking,
    operations,
)
from gradfix.analysis.torch_ops.table import (
    KEEP_THEIR_RESULT,
    LAYER_SETTINGS,
    OPERATIONS,
    PARAMETER_LISTINGS,
    RESHAPERS,
    TUPLE_GIVEN_A_DIMENSION,
    TUPLE_RESULTS,
    has_inplace_name,
    operations_with,
    words,
)
