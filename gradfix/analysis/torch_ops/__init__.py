"""What PyTorch's operations do."""

from gradfix.analysis.torch_ops.consumers import after_update, consumers, in_arithmetic, index_holder
from gradfix.analysis.torch_ops.operations import Operation, as_operation, operation_on, operation_taking, operations
from gradfix.analysis.torch_ops.table import OPERATIONS, has_inplace_name, operations_with, words
