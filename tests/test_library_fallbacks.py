"""Which code counts as already coping with old and new libraries."""

import pytest
from support import module_of

from gradfix.analysis.age import is_fallback

IMPORTS = "import six, sys, torch\n"


@pytest.mark.parametrize(
    "source",
    [
        "try:\n  new = torch.new\nexcept AttributeError:\n  new = torch.old",
        "try:\n  y = torch.old(x)\nexcept AttributeError:\n  y = torch.new(x)",
        "try:\n  from torch import new\nexcept ImportError:\n  new = torch.old",
        "y = torch.new(x) if hasattr(torch, 'new') else torch.old(x)",
        "if torch.__version__ < '0.4':\n  torch.old()",
        "if '0.4' <= torch.__version__:\n  pass\nelse:\n  torch.old()",
        "if torch.__version__.startswith('0.3'):\n  torch.old()",
        "MAJOR = int(torch.__version__.split('.')[0])\nif MAJOR == 1 and small:\n  torch.old()",
        "NEW = torch.__version__ >= '1.8'\nif not NEW:\n  torch.old()",
        "def f():\n  if sys.version_info[0] >= 3:\n    return 1\n  return torch.old()",
        "six.PY2 and torch.old()",
    ],
)
def test_fallbacks(source):
    module = module_of(IMPORTS + source)
    assert is_fallback(module, module.attributes("old")[0])


@pytest.mark.parametrize(
    "source",
    [
        "try:\n  y = torch.old(x)\nexcept:\n  y = 0",
        "try:\n  y = torch.old(x.value)\nexcept AttributeError:\n  y = 0",
        "try:\n  torch.old(x)\nexcept KeyboardInterrupt:\n  torch.save(x)",
        "if hasattr(layer, 'weight'):\n  torch.old(layer.weight)",
        "if args.version < 2:\n  torch.old()",
        "if torch.__version__ >= '0.4':\n  torch.old()",
        "if torch.__version__ < '0.4':\n  pass\nelse:\n  torch.old()",
        "if torch.__version__ < '0.4' or small:\n  torch.old()",
        "if sys.version_info[0] == 3:\n  torch.old()",
        "def f():\n  if torch.__version__ < '0.4':\n    return 1\n  return torch.old()",
    ],
)
def test_code_that_runs_today(source):
    module = module_of(IMPORTS + source)
    assert not is_fallback(module, module.attributes("old")[0])
