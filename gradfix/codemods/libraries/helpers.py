"""Functions for the user's file that stand in for removed ones: the old arguments give the old results."""

import ast
import re

from gradfix.analysis.syntax import Module, argument, has_unpacking, positional_parameters
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import Code, replace, text_of
from gradfix.rewrite.imports import add_helper, spell
from gradfix.rewrite.lists import arguments_of

_FFT = '''
def {name}(input, signal_ndim, normalized=False):
    """The %s, with real and imaginary parts on the last axis."""
    signal = torch.view_as_complex(input.contiguous())
    axes = tuple(range(-signal_ndim, 0))
    return torch.view_as_real(torch.fft.%s(signal, dim=axes, norm="ortho" if normalized else None))
'''
_RFFT = '''
def {name}(input, signal_ndim, normalized=False, onesided=True):
    """The Fourier transform of real data, with real and imaginary parts on the last axis."""
    transform = torch.fft.rfftn if onesided else torch.fft.fftn
    axes = tuple(range(-signal_ndim, 0))
    return torch.view_as_real(transform(input, dim=axes, norm="ortho" if normalized else None))
'''
_IRFFT = '''
def {name}(input, signal_ndim, normalized=False, onesided=True, signal_sizes=None):
    """The real signal of a spectrum that has real and imaginary parts on the last axis."""
    spectrum = torch.view_as_complex(input.contiguous())
    *leading, last = spectrum.shape[-signal_ndim:]
    sizes = signal_sizes or (*leading, 2 * last - 1 if onesided else last)
    axes = tuple(range(-signal_ndim, 0))
    return torch.fft.irfftn(spectrum, s=sizes, dim=axes, norm="ortho" if normalized else None)
'''
_IMREAD = '''
def {name}(name, flatten=False, mode=None):
    """An image file as an array, with any palette expanded."""
    image = PIL.Image.open(name)
    if mode is None and image.mode == "P":
        mode = "RGBA" if "transparency" in image.info else "RGB"
    if mode is not None:
        image = image.convert(mode)
    if flatten or image.mode == "1":
        image = image.convert("F" if flatten else "L")
    return numpy.array(image)
'''
_TOIMAGE = '''
def {name}(arr, high=255, low=0, cmin=None, cmax=None, *, mode=None, channel_axis=None):
    """An array as an image. Data that is not uint8 is stretched to the range from low to high."""
    data = numpy.asarray(arr)
    if mode == "F":
        return PIL.Image.fromarray(data.astype("float32"))
    if data.dtype != "uint8":
        low, high = float(low), float(high)
        cmin = data.min() if cmin is None else float(cmin)
        cmax = data.max() if cmax is None else float(cmax)
        scale = (high - low) / (float(cmax - cmin) or 1)
        data = (((data - cmin) * scale + low).clip(low, high) + 0.5).astype("uint8")
    if data.ndim == 3:
        axis = data.shape.index(3 if 3 in data.shape else 4) if channel_axis is None else channel_axis
        data = numpy.moveaxis(data, axis, 2)
    return PIL.Image.fromarray(data)
'''
_IMSAVE = '''
def {name}(name, arr, format=None):
    """Save an array as an image."""
    scipy.misc.toimage(arr, channel_axis=2).save(name, format)
'''
_IMRESIZE = '''
def {name}(arr, size, interp="bilinear", mode=None):
    """An image array resized to (height, width), by a fraction, or by a whole percentage."""
    image = scipy.misc.toimage(arr, mode=mode)
    if numpy.ndim(size) == 0:
        factor = size / 100 if isinstance(size, (int, numpy.integer)) else size
        size = image.height * factor, image.width * factor
    resample = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}[interp]
    return numpy.array(image.resize((int(size[1]), int(size[0])), resample))
'''
_STRTOBOOL = '''
def {name}(val):
    """1 for a word that means yes, and 0 for one that means no."""
    if val.lower() in ("y", "yes", "t", "true", "on", "1"):
        return 1
    if val.lower() in ("n", "no", "f", "false", "off", "0"):
        return 0
    raise ValueError("invalid truth value %r" % val)
'''
_LOAD_SOURCE = '''
def {name}(name, pathname):
    """Import a source file as the module of this name."""
    import sys
    from importlib import machinery, util

    spec = util.spec_from_file_location(name, pathname, loader=machinery.SourceFileLoader(name, pathname))
    module = sys.modules.setdefault(name, util.module_from_spec(spec))
    spec.loader.exec_module(module)
    return module
'''
HELPERS = {
    "torch.fft": _FFT % ("Fourier transform", "fftn"),
    "torch.ifft": _FFT % ("inverse Fourier transform", "ifftn"),
    "torch.rfft": _RFFT,
    "torch.irfft": _IRFFT,
    "scipy.misc.imread": _IMREAD,
    "scipy.ndimage.imread": _IMREAD,
    "scipy.misc.toimage": _TOIMAGE,
    "scipy.misc.imsave": _IMSAVE,
    "scipy.misc.imresize": _IMRESIZE,
    "distutils.util.strtobool": _STRTOBOOL,
    "imp.load_source": _LOAD_SOURCE,
}
_NEEDED = re.compile(r"\b(?:torch|numpy|PIL\.Image)(?=\.)|scipy\.misc\.toimage")
# The position of `mode`, where the helper knows only the usual modes.
_MODE_AT = {_TOIMAGE: None, _IMRESIZE: 3}


def through_helper(module: Module, use: ast.expr, name: str) -> Fix:
    """Make a use of the removed function mean its helper, unless it passes what the helper does not take."""
    if (call := module.call_of(use)) and not _fits(call, HELPERS[name]):
        return MANUAL
    edits = replace(module, use, "{}", _helper(module, name, use))
    is_unchecked = HELPERS[name] in _MODE_AT and (not call or has_unpacking(call))
    return Fix.unsafe(edits) if is_unchecked else Fix.safe(edits)


def method_through_helper(module: Module, call: ast.Call, method: ast.Attribute) -> Fix:
    """The same for a tensor's method that did what the function of its name did."""
    if (name := f"torch.{method.attr}") not in HELPERS or not _fits(call, HELPERS[name]):
        return MANUAL
    given = [method.value, *arguments_of(call)]
    template = "{}(" + ", ".join(["{}"] * len(given)) + ")"
    return Fix.safe(replace(module, call, template, _helper(module, name, call), *given))


def _fits(call: ast.Call, definition: str) -> bool:
    function = ast.parse(definition.replace("{name}", "_")).body[0]
    assert isinstance(function, ast.FunctionDef)
    positions = positional_parameters(function)
    names = {None, *(parameter.arg for parameter in (*positions, *function.args.kwonlyargs))}
    mode = argument(call, _MODE_AT[definition], "mode") if definition in _MODE_AT else None
    is_usual = not mode or getattr(mode, "value", "") in (None, "L", "RGB", "RGBA", "F")
    return is_usual and len(call.args) <= len(positions) and all(given.arg in names for given in call.keywords)


def _helper(module: Module, name: str, use: ast.AST) -> Code:
    top_level = next(statement for statement in module.tree.body if module.contains(statement, use))
    needs: list[Edit] = []

    def local(found: re.Match[str]) -> str:
        is_helper = found[0] in HELPERS
        code = _helper(module, found[0], use) if is_helper else spell(module, found[0], top_level, "." in found[0])
        needs.extend(code.needs)
        return text_of(module, code.parts)

    function = add_helper(module, f"_{name.rpartition('.')[2]}", _NEEDED.sub(local, HELPERS[name]), use)
    return (
        Code(function.parts, function.shape, (*dict.fromkeys(needs), *function.needs)) if function.needs else function
    )
