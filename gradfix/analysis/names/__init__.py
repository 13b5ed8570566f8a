"""What a name means: imports, symbols, classes and their members."""

from gradfix.analysis.names.classes import (
    class_of_method,
    class_of_self,
    classes_meant,
    external_bases,
    find_member,
    inherits,
    is_class,
    is_nn_module,
    is_store,
    is_super_call,
    lineage,
    modules_of_relatives,
    own_member,
    project_lineage,
    relatives,
    self_attributes,
    subclasses,
)
from gradfix.analysis.names.custom_functions import (
    CONTEXT_API,
    FUNCTION_BASES,
    INPLACE_FUNCTION,
    AutogradFunction,
    Method,
    autograd_function,
    autograd_functions,
    function_around,
    function_of_method,
    mixin_users,
    parameter_attributes,
    undefined_context_names,
)
from gradfix.analysis.names.decorators import decorator_names, is_wrapped
from gradfix.analysis.names.function_names import possible_function_names
from gradfix.analysis.names.importers import files_that_may_use, is_much
from gradfix.analysis.names.imports import LIBRARIES, find_import, layout
from gradfix.analysis.names.references import apply_references, references
from gradfix.analysis.names.symbols import (
    External,
    Package,
    Symbol,
    binding_meanings,
    external_calls,
    external_uses,
    global_meanings,
    is_torch_call,
    listed_exports,
    meaning,
    meanings,
    module_at,
    qualified_name,
    star_imports,
    star_sources,
)
