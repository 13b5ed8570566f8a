"""Which releases and which Python the code was written for, and where it already copes with several."""

from gradfix.analysis.age.compatibility import conditions_of, is_fallback
from gradfix.analysis.age.history import forget_history
from gradfix.analysis.age.libraries import (
    imported_names,
    is_as_written,
    is_catalogued,
    is_defined_in_project,
    is_library_import,
    is_reexported,
    is_unused_import,
    library_calls,
    library_mentions,
    library_uses,
    listed_prefix,
    spelled_names,
    written_uses,
)
from gradfix.analysis.age.library_objects import (
    Callee,
    function_calls,
    library_callee,
    library_classes,
    may_be_of_another_class,
    may_be_receiver,
    method_calls_on,
    receiver_classes,
    short_name,
)
from gradfix.analysis.age.packages import Loaded, changes_path, loading, may_define, sibling
from gradfix.analysis.age.pins import Release, bounds_of, requires_at_least, supports_older_than
from gradfix.analysis.age.python2_evidence import (
    can_only_mean_sibling,
    is_certainly_python2,
    python2_fix,
    python3_failure_fix,
    ran_on_python2,
    shows_python2,
    shows_python3,
)
from gradfix.analysis.age.python2_guards import futures, handles_both
from gradfix.analysis.age.python2_names import (
    DISSOLVED_MODULES,
    DISTINCT_BUILTINS,
    PLAIN_BUILTINS,
    PLAIN_MODULES,
    RENAMED_MODULES,
    is_lost_import,
    lost_builtins,
)
from gradfix.analysis.age.pytorch import (
    Age,
    age_before,
    age_note,
    age_of,
    is_maintained,
    is_old,
    is_stated_before,
    is_younger_than,
    may_be_older_than,
)
from gradfix.analysis.age.records import Record
from gradfix.analysis.age.safety import decides, failure_fix, is_caught, is_uncalled, silent_fix, surely_reaches
from gradfix.analysis.age.value_guards import LAYOUT_TESTS, RANK_TESTS, is_guarded
