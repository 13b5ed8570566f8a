"""The module that a project gets, with real C and real PyTorch."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import TESTS

from gradfix.codemods.extensions.port import port_text

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.torch


def imported(name, path):
    spec = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    path = tmp_path_factory.mktemp("port") / "torch_ffi_port.py"
    path.write_text(port_text(), encoding="utf-8")
    return imported("port_under_test", path)


def build(port, folder, files, **options):
    for name, text in files.items():
        (folder / name).write_text(text)
    headers, sources = ([path.name for path in folder.glob(pattern)] for pattern in ("*.h", "*.c"))
    port.create_extension("_ext.built", headers, sources, relative_to=f"{folder}/", **options).build()
    return imported(folder.name, folder / "_ext/built/__init__.py")


@pytest.fixture(scope="module")
def c(port, tmp_path_factory):
    files = {path.name: path.read_text() for path in (TESTS / "data/extension").iterdir()}
    return build(port, tmp_path_factory.mktemp("probe"), files, extra_objects=["absent_kernel.o"])


def test_a_header_gives_functions_and_constants(c):
    assert (c.ROWS, c.PLAIN, c.DOUBLED, c.undeclared(4), c.is_absent(None)) == (3, 0, 5, 11, 1)
    assert c.weighted(torch.ones(3), 0.5, torch.tensor(2), c.DOUBLED) == 8
    assert "only_with_cuda" not in c.__all__


def test_an_empty_tensor_has_no_dimension_and_a_number_has_one(c):
    assert [c.rank(torch.zeros(shape)) for shape in [(0,), (0, 4), (), (1, 1)]] == [0, 0, 1, 2]
    assert [c.true_places(torch.arange(3) > least).tolist() for least in (0, 1, 2)] == [[1, 2], [2], []]


def test_writes_reach_a_strided_tensor(c):
    whole = torch.zeros(2, 3)
    c.count_up(whole.t()[1:])
    assert whole.tolist() == [[0, 0, 2], [0, 1, 3]]


def test_only_an_expanded_gradient_can_be_written_to(c):
    with pytest.raises(RuntimeError, match=r"argument 1 of count_up .* share memory"):
        c.count_up(torch.ones(1).expand(3))
    with pytest.raises(RuntimeError, match="share memory"):
        c.count_up(torch.ones(3).unfold(0, 2, 1))
    x = torch.zeros(3, requires_grad=True)
    x.register_hook(lambda gradient: c.count_up(gradient.data) or gradient)
    x.sum().backward()
    assert x.grad.tolist() == [1, 2, 3]


def test_arguments_that_overlap_are_right_or_refused(c):
    x, grid = torch.ones(4), torch.ones(4, 2)
    c.add_along(x[:-1], x[1:])
    c.add_along(grid[:, 0], grid[:, 1])
    c.add_along(grid.t(), grid.t())
    assert (x.tolist(), grid.tolist()) == ([1, 2, 3, 4], [[2, 4]] * 4)
    for source, target in [(grid[:-1, 0], grid[1:, 0]), (grid, grid.t()), (grid.t(), grid)]:
        with pytest.raises(RuntimeError, match="overlaps"):
            c.add_along(source, target)


def test_the_strides_of_a_copied_tensor_are_refused(c):
    grid = torch.arange(12.0).view(4, 3)
    assert c.stepped(grid, grid.stride(0)) == 3
    with pytest.raises(RuntimeError, match="strides that are passed"):
        c.stepped(grid[:, 0], grid[:, 0].stride(0))


def test_the_stride_of_a_layer_is_not_taken_for_that_of_a_tensor(c):
    assert c.stepped(torch.arange(12.0).view(4, 3)[:, 0], torch.nn.MaxPool1d(3).stride) == 9


def test_a_resize_reaches_the_tensor_and_its_views(c):
    tensor, empty = torch.zeros(2), torch.zeros(0)
    view, whole = tensor[1:], tensor[:]
    for given in (tensor, empty):
        c.grow(given, 100, 50)
    assert (tensor.shape, tensor.sum(), view.tolist(), whole.shape) == ((100, 50), 5002, [2], (2,))
    assert (empty.shape, empty.sum()) == ((100, 50), 5000)


def test_a_resize_of_data_reaches_its_tensor(c):
    other, base = torch.zeros(0), torch.zeros(9)
    weight = type("Weight", (torch.nn.Parameter,), {})(torch.zeros(0))
    for tensor in (torch.zeros(0), weight, torch.zeros(2), base[2:4]):
        c.grow(tensor.data, 2, 3)
        assert tensor.shape == (2, 3)
        c.grow(tensor.detach(), 1, 3)
        assert tensor.shape == (1, 3)
    assert (other.shape, base.shape) == ((0,), (9,))
    whole = base[:]
    with pytest.raises(RuntimeError, match="pass `x` itself"):
        c.grow(whole.data, 5, 5)


def test_a_copy_that_outlives_the_call_is_reported_and_spares_its_neighbours(c):
    grid = torch.arange(12.0).view(3, 4)
    part = grid[:, :2]
    with pytest.warns(RuntimeWarning, match="does not share"):
        c.flip(part)
    assert torch.equal(part, grid[:, :2].t()) and grid.flatten().tolist() == list(range(12))
    with pytest.warns(RuntimeWarning, match="does not share"):
        assert c.row_of(grid.t(), 1).tolist() == [1, 5, 9]


@pytest.mark.filterwarnings("error")
def test_a_strided_result_that_shares_nothing_is_resized_quietly(c):
    c.grow(tensor := torch.zeros_like(torch.zeros(2, 3).t()), 4, 4)
    assert (tensor.shape, tensor.sum()) == ((4, 4), 22)


def test_c_follows_a_kept_tensor_whose_memory_has_moved(c):
    c.remember(kept := torch.ones(4))
    kept.resize_(100_000).fill_(2)
    assert c.remember(torch.zeros(0)) == 8


def test_a_package_may_be_imported_twice(c):
    again = imported("imported_again", Path(c.__file__))
    for package in (c, again):
        package.grow(tensor := torch.zeros(0), 30, 30)
        assert tensor.sum() == 900


def test_numbers_keep_their_size_and_sign(c):
    assert c.doubled(2**62) == 2**63
    for number in (-1, 2**64 + 1):
        with pytest.raises(TypeError, match="fit"):
            c.doubled(number)


def test_lapack_stores_by_columns(c):
    assert c.corner_of_inverse(torch.tensor([[1.0, 0], [2, 1]])) == -2


def test_views_share_memory_and_outlive_the_call(c):
    tensor, out = torch.arange(12.0).view(3, 4), torch.zeros(0)
    c.views(out, tensor)
    assert torch.equal(out, tensor[:, 1:].t().unfold(0, 2, 1).expand(2, 2, 3, 2))
    c.row_of(tensor, 1).zero_()
    assert tensor.sum(1).tolist() == [6, 0, 38]
    assert [c.remember(torch.full((1000,), value)) for value in (1.0, 2.0, 3.0)] == [0, 1000, 2000]


@pytest.mark.parametrize("count", [6, 6000], ids=["in C", "through torch"])
def test_arithmetic_pairs_elements_whatever_the_shapes(c, count):
    a, b = torch.linspace(1, 2, count).double().view(2, -1), torch.linspace(5, 3, count).double()
    c.arithmetic(out := a.new(), a, b)
    b = b.view_as(a)
    torch.testing.assert_close(out, (((a + 2 * b) * b - 3 * a).abs().sqrt() / b * 5 - 1) / (a * b).sum() + a.sum())


def test_rounding_and_division_are_those_of_c(c):
    c.integers(out := torch.IntTensor(), torch.tensor([2.5, 4.5, 5.5, -2.5, -0.5]))
    assert out.tolist() == [1, 2, 3, -1, 0]


def test_blas_reductions_and_loops(c):
    a, b, x = torch.arange(6.0).view(2, 3), torch.arange(12.0).view(4, 3), torch.tensor([1.0, -2, 4])
    c.product(product := torch.full((2, 4), torch.nan), a, b, y := torch.empty(2), x)
    assert torch.equal(product, a @ b.t()) and torch.equal(y, a @ x)
    c.best(values := x.new(), places := torch.LongTensor(), x)
    assert (values.tolist(), places.tolist()) == ([4], [2])
    c.running(values, b)
    assert torch.equal(values, b.cumsum(0) - b)


@pytest.mark.parametrize(
    ("how", "message"),
    [(0, "invalid argument 2: how is 0"), (1, r"no luck at .*probe\.c:\d+"), (2, "index 99"), (3, "addmm failed")],
)
def test_an_error_in_c_is_an_exception(c, how, message):
    with pytest.raises(RuntimeError, match=message):
        c.refuse(torch.zeros(2), how)
    assert c.refuse(torch.zeros(2), 4) is None


def test_a_wrong_argument_is_named(c):
    ones = torch.ones(1)
    for function, arguments, message in [
        (c.rank, [ones.double()], "argument 1 of rank: expected THFloatTensor .* not torch.float64"),
        (c.rank, [[1.0]], "not list"),
        (c.on_gpu, [ones], "expected THCudaTensor .* on cpu"),
        (c.rank, [], "takes 1 arguments, not 0"),
        (c.row_of, [ones, 0.5], "argument 2 must be an integer"),
        (c.weighted, [ones, 1, 256, 0], "argument 3 does not fit in unsigned char"),
    ]:
        with pytest.raises(TypeError, match=message):
            function(*arguments)


def test_c_that_is_really_cxx(port, tmp_path):
    source = "#include <TH.h>\n#include <vector>\nint twice(int);\n"
    source += "int count(THFloatTensor *t) { return twice(std::vector<int>(t->size[0]).size()); }"
    plain = "#include <TH.h>\nint twice(int n) { return 2 * n; }\n"
    plain += "int no_return(THFloatTensor *t) { for (int n = 0; n < t->size[0]; n++) t->storage->data[n] = abs(-0.5); }"
    header = "int count(THFloatTensor *t); int no_return(THFloatTensor *t);"
    built = build(port, tmp_path, {"a.h": header, "a.c": source, "b.c": plain})
    built.no_return(tensor := torch.ones(7))
    assert (built.count(tensor), tensor.sum()) == (14, 3.5)


def test_what_stops_a_build_is_named(port, tmp_path, monkeypatch):
    files = {"a.h": "void f(void);", "a.c": "#include <TH/TH.h>\nvoid f(void) { THFloatTensor_conv2Dmul(0); }"}
    with pytest.raises(port.BuildError, match="uses THFloatTensor_conv2Dmul"):
        build(port, tmp_path, files)
    with pytest.raises(port.BuildError, match="defines f"):
        build(port, tmp_path, {"a.c": "void f(void) {}", "b.c": "void f(void) {}"})
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(port.BuildError, match="`no-such-compiler` was not found"):
        build(port, tmp_path, files)
    assert not (tmp_path / "_ext").exists()


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_a_kernel_is_compiled_in_place_of_its_stale_object(port, tmp_path):
    files = {
        "a.h": "void run(THCudaTensor *t);",
        "a.c": "#include <THC/THC.h>\nextern THCState *state;\n"
        "void run(THCudaTensor *t) { launch(THCudaTensor_data(state, t), THCState_getCurrentStream(state)); }",
        "kernel.cu": "__global__ void shift(float *x) { *x = __shfl_down(*x, 1); }\n"
        'extern "C" void launch(float *x, cudaStream_t s) { shift<<<1, 1, 0, s>>>(x); cudaThreadSynchronize(); }',
        "named_otherwise.cu.o": "made for another GPU",
    }
    assert build(port, tmp_path, files, with_cuda=True, extra_objects=["named_otherwise.cu.o"]).__all__ == ["run"]


def test_setup_builds_and_ships_the_extension(project):
    project.write("int seven(void);", "a.h").write("int seven(void) { return 7; }", "a.c").write("", "pkg/__init__.py")
    project.write(
        "from torch.utils.ffi import create_extension\n"
        "ffi = create_extension('pkg._ext.a', 'a.h', 'a.c', package=True, relative_to=__file__)\n",
        "build.py",
    )
    setup = "setup(name='pkg', packages=['pkg'], setup_requires=['cffi>=1.0'], cffi_modules=['build.py:ffi'])"
    project.write(f"from setuptools import setup\n{setup}\n", "setup.py").fix()
    subprocess.run([sys.executable, "setup.py", "-q", "build", "--build-lib", "out"], check=True)
    assert imported("shipped", project.root / "out/pkg/_ext/a/__init__.py").seven() == 7
