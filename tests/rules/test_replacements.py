"""Each replacement of a removed name, member or keyword runs on today's libraries, and gives the old result."""

import importlib.util
import inspect
import json
import pkgutil
import subprocess
import sys

import pytest
from support import TESTS, assert_close

from gradfix.codemods.libraries import changes
from gradfix.codemods.libraries.changes import signature_change
from gradfix.codemods.libraries.helpers import HELPERS
from gradfix.codemods.libraries.tables.keywords import KEYWORDS
from gradfix.codemods.libraries.tables.renamed import RENAMED_ELSEWHERE
from gradfix.codemods.libraries.tables.rewritten import FUNCTIONS, MEMBERS, OLD_CALLS

DATA = TESTS / "data" / "replacements"
NEIGHBOURS = ("attr", "h5py", "matplotlib", "pandas", "PIL", "setuptools", "sklearn", "torchvision", "yaml")
has_neighbours = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, NEIGHBOURS)), reason="needs the libraries of the `test` extra"
)
# torchvision's compiled operators do not load beside a CPU build of torch, and no replacement needs them.
WITHOUT_VISION_KERNELS = """
import torch, unittest.mock
with unittest.mock.patch("torch.library.register_fake", lambda *args: lambda function: function):
    import torchvision
"""
# The stack of 2018 lacks these, so their results are written out.
OLDER = {
    "creator": ("(x * 2).creator.name()", "MulBackward0"),
    "masked_copy": ("x.masked_copy(x > 0, x * 3).tolist()", [3]),
    "masked_copy_": ("x.clone().masked_copy_(x > 0, x * 3).tolist()", [3]),
    "data_tensor": ("torch.utils.data.TensorDataset(x, -x).data_tensor.tolist()", [1]),
    "target_tensor": ("torch.utils.data.TensorDataset(x, -x).target_tensor.tolist()", [-1]),
    "torch.utils.data.TensorDataset": (
        "torch.utils.data.TensorDataset(target_tensor=x, data_tensor=-x)[0][0].item()",
        -1,
    ),
    "scipy.stats.chisqprob": ("scipy.stats.chisqprob(2, 2)", 0.367879),
    "torchvision.datasets.utils.makedir_exist_ok": ("torchvision.datasets.utils.makedir_exist_ok('.')", None),
    "set_axis_bgcolor": ("plt.gca().set_axis_bgcolor('red')", None),
    "assertItemsEqual": ("unittest.TestCase().assertItemsEqual([1, 2], [2, 1])", None),
}


def expected():
    return json.loads((DATA / "expected.json").read_text())


def result_of(project):
    """In a process of its own, so that these libraries stay out of the one that other tests fork."""
    command = [sys.executable, "-c", f"{WITHOUT_VISION_KERNELS}\nimport runpy; runpy.run_path('main.py')"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_every_form_and_helper_has_an_example():
    rows = {*FUNCTIONS, *OLD_CALLS, *HELPERS, *(name for name, row in MEMBERS.items() if row.new)}
    assert rows - {*expected(), *OLDER} == set()


@pytest.mark.torch
@has_neighbours
def test_code_of_2018_gives_its_old_results(project):
    project.write((DATA / "main.py").read_text()).fix("--from-torch", "1.0")
    assert project.codes("--from-torch", "1.0") == []
    assert_close(result_of(project), expected())


@pytest.mark.torch
@has_neighbours
def test_older_code_runs(project):
    project.write(f"""
        import json, unittest, scipy.stats, torch, torchvision, matplotlib
        matplotlib.use("Agg")
        import matplotlib.pyplot as plt
        x = torch.ones(1, requires_grad=True)
        print(json.dumps([{", ".join(code for code, _ in OLDER.values())}]))
    """)
    assert_close(result_of(project.fix()), [result for _, result in OLDER.values()])


def measured_moves():
    for owner in changes._lines():
        for names in changes._record(owner).get("moved", {}).values():
            yield from (changes.successor(f"{owner}.{name}") for name in names)


@pytest.mark.torch
@has_neighbours
def test_every_new_name_exists(project):
    names = sorted({*RENAMED_ELSEWHERE.values(), *measured_moves()})
    project.write(f"import pkgutil\nprint(len([pkgutil.resolve_name(name) for name in {names}]))")
    assert result_of(project) == len(names)


@pytest.mark.torch
@has_neighbours
@pytest.mark.filterwarnings("ignore")
def test_every_new_keyword_is_taken():
    exec(WITHOUT_VISION_KERNELS)
    for name, keywords in KEYWORDS.items():
        function = pkgutil.resolve_name(name)
        if inspect.isbuiltin(function):
            continue
        parameters = inspect.signature(function).parameters
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
        for old, new in keywords.items():
            texts = new.values() if isinstance(new, dict) else [new]
            assert old not in parameters, (name, old)
            assert takes_any or all(text.partition("=")[0] in parameters for text in texts if text), (name, old)


def test_a_change_is_found_under_each_path_and_for_methods():
    assert signature_change("torchvision.utils.save_image").renamed == {"filename": "fp"}
    assert signature_change("pandas.core.frame.DataFrame.drop").moved[0] == "axis"
    assert signature_change("torch.nn.Linear") is None


@pytest.mark.torch
@has_neighbours
def test_image_bounds_may_be_tensors(project):
    """`x.max()` was a float before PyTorch 0.4."""
    source = """
import numpy, scipy.misc, torch

x = torch.tensor([[0.0, 0.25, 0.5]])
image = scipy.misc.toimage(x.numpy(), high=200 * x.max(), cmin=x.min(), cmax=x.max())
print(numpy.array(image).tolist())
"""
    project.write(source).fix("--select", "GF323")
    assert result_of(project) == [[0, 50, 100]]
