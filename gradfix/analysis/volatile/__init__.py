"""The calls of `torch.autograd.Variable`, and the graph that its `volatile` flag never built."""

from gradfix.analysis.volatile.callers import calls_of
from gradfix.analysis.volatile.conditions import Condition, is_boolean
from gradfix.analysis.volatile.detached import (
    FACTORIES,
    SAME_MEMORY,
    SIZE_QUERIES,
    is_constructor,
    is_factory,
    outermost_alias,
)
from gradfix.analysis.volatile.flags import assigned_flag, flag_wrappers, is_tensor_flag
from gradfix.analysis.volatile.places import variable_key
from gradfix.analysis.volatile.spread import Spread, running_scope
from gradfix.analysis.volatile.statements import ScopeFlow
from gradfix.analysis.volatile.taint import Certainty, Doubt, Effects, Taint, combined
from gradfix.analysis.volatile.training import call_may_train, functions_named, may_train
from gradfix.analysis.volatile.wrappers import VARIABLE, Wrapper, is_under_no_grad, truth, wrappers
