"""The trees, scopes and control flow of one file, and the project that holds the files."""

from gradfix.analysis.syntax.flow import ends_tangled, is_tangled, reaching, reaching_end, uses_after, uses_of
from gradfix.analysis.syntax.memo import answer_so_far, per_module, per_round, per_run
from gradfix.analysis.syntax.module import Module, Site, calls_at
from gradfix.analysis.syntax.paths import (
    Fact,
    Loop,
    always_precedes,
    always_reaches,
    body_of,
    contradict,
    facts_at,
    facts_of,
    may_follow,
    mentions_like,
    settled_parts,
    tensor_facts,
)
from gradfix.analysis.syntax.project import CUT_SHORT, Project
from gradfix.analysis.syntax.scopes import (
    Binding,
    alias_name,
    assigned_value,
    assignment_targets,
    binding_of,
    bindings_by_scope,
    bindings_in,
    other_binders,
    returns_of,
    scope_of,
    unused_name,
    visible_bindings,
)
from gradfix.analysis.syntax.suppressions import is_suppressed, may_edit
from gradfix.analysis.syntax.tree import (
    Comprehension,
    FunctionNode,
    all_parameters,
    argument,
    called_name,
    caught_names,
    code_statements,
    default_of,
    falls_through,
    has_decorator,
    has_unpacking,
    integer,
    is_literal,
    is_name,
    is_none,
    is_target,
    is_true,
    keyword,
    last_name,
    parent_map,
    passed_values,
    positional_parameters,
    same_code,
    walk,
)
