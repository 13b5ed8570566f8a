"""What kind of value an expression is: a tensor, an array or a number, with its element type and rank."""

from gradfix.analysis.values.arguments import number
from gradfix.analysis.values.by_name import values_by_name
from gradfix.analysis.values.model import PANDAS, SET, TEXT_FILE, Dtype, Kind, Value, Values
from gradfix.analysis.values.observed import ask, expression_at, observed_classes, observed_forms, questions_of
from gradfix.analysis.values.options import option_declarations
from gradfix.analysis.values.outside_stores import is_reconfigured, is_set_from_outside
from gradfix.analysis.values.proof import (
    element_makers,
    elements_are_proved,
    rank_is_proved,
    rank_rests_on_unseen_callers,
)
from gradfix.analysis.values.query import operand_values, values_of
from gradfix.analysis.values.tables import CASTS, TENSOR_ONLY
from gradfix.analysis.values.usage import imports_library, is_tensor_call, uses_torch
