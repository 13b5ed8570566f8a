"""What `torch.autograd.Variable` did: the graph that it cut, and the graph that its `volatile` flag never built."""

from gradfix.analysis.volatile.blocks import Block
from gradfix.analysis.volatile.callers import calls_of
from gradfix.analysis.volatile.conditions import is_boolean
from gradfix.analysis.volatile.counts import is_count
from gradfix.analysis.volatile.detached import (
    FACTORIES,
    is_factory,
    is_loaded_batch,
    memory_root,
)
from gradfix.analysis.volatile.exposure import is_reshaped_later, would_expose_data
from gradfix.analysis.volatile.flags import assigned_flag, flag_wrappers, flags_in, hidden_flags, is_tensor_flag
from gradfix.analysis.volatile.graphless import Edits, edits_of, is_graphless, is_reshaped_elsewhere, was_plain_tensor
from gradfix.analysis.volatile.sharing import is_unshared, needs_no_detaching
from gradfix.analysis.volatile.training import call_may_train
from gradfix.analysis.volatile.volatility import Group, is_clearing, volatile_groups
from gradfix.analysis.volatile.wrappers import VARIABLE, Wrapper, is_under_no_grad, truth, wrappers
