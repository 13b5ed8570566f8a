import pytest
from support import gradfix

OLD_ALIAS = "import numpy as np\nx = np.float(1){}\n"
CODE = "GF320"


def configure(project, table):
    return project.write(f"[tool.gradfix]\n{table}\n", "pyproject.toml").write(OLD_ALIAS.format(""), "pkg/a.py")


@pytest.mark.parametrize(
    "table",
    ['select = ["GF1"]', 'ignore = ["GF3"]', 'exclude = ["pkg/"]', 'per-file-ignores = {"pkg/*.py" = ["GF32"]}'],
)
def test_each_key_can_silence_a_finding(table, project):
    assert configure(project, "").codes() == [CODE]
    assert configure(project, table).codes() == []
    assert project.codes("pkg/a.py") == []


def test_flags_win(project):
    assert configure(project, 'select = ["GF1"]\nignore = ["GF3"]').codes("--select", CODE) == [CODE]


def test_keep_callable_and_its_flag(project):
    legacy = "import torch\nclass F(torch.autograd.Function):\n    def forward(self, x):\n        return -x\nF()(x)\n"
    configure(project, "keep-callable = true").write(legacy)
    assert "__call__" in gradfix("apply").stdout
    assert "__call__" not in gradfix("apply", "--no-keep-callable").stdout


def test_from_torch(project):
    configure(project, 'from-torch = "1.0"').write("import torch.nn.functional as F\ny = F.grid_sample(x, grid)\n")
    assert "align_corners=True" in gradfix("apply").stdout
    assert "align_corners" not in gradfix("apply", "--from-torch", "2.0").stdout


def test_from_python(project):
    configure(project, "from-python = 2").write("share = len(__name__) / 2\n")
    assert "// 2" in gradfix("apply").stdout
    assert "// 2" not in gradfix("apply", "--from-python", "3").stdout


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("from-python = 4", "write 2 or 3"),
        ("keep_callable = true", "did you mean 'keep-callable'"),
        ('ignore = ["GF0001"]', "did you mean 'GF001'"),
        ('select = "GF1"', "must be a list of strings"),
        ("from-torch = 0.3", "must be a string"),
        ("select = [", "pyproject.toml"),
    ],
)
def test_a_bad_configuration_exits_2(table, complaint, project):
    configure(project, table)
    result = gradfix("check")
    assert result.exit_code == 2
    assert complaint in result.stderr


@pytest.mark.parametrize(
    ("comment", "codes"),
    [
        (f"  # noqa: {CODE}", []),
        (f"  # noqa: E501, {CODE}", []),
        (f"  # why  # gradfix: ignore[GF101, {CODE}]", []),
        ("  # gradfix: ignore", []),
        ("  # noqa: GF101", [CODE]),
        ("  # noqa", [CODE]),
        (f"; y = '# noqa: {CODE}'", [CODE]),
    ],
)
def test_comments_silence_a_line(comment, codes, project):
    assert project.write(OLD_ALIAS.format(comment)).codes() == codes


def test_an_opt_in_rule_must_be_named_in_full(project):
    project.write("import torch\nstate = torch.load(path)\n")
    assert project.codes("--select", "GF2") == []
    assert len(project.codes("--select", "ALL")) == 1
