"""Uses each row of the replacement tables as code of 2018 did. `expected.json` is what that stack printed."""
import array, cgi, configparser, imp, io, json, sys, threading, unittest
import xml.etree.ElementTree as ET
from distutils.util import strtobool
from html.parser import HTMLParser

import h5py
import matplotlib
matplotlib.use("Agg", warn=False)
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.linalg, scipy.misc, scipy.ndimage, scipy.sparse, scipy.stats
import torch
import yaml
from matplotlib import mlab
from mpl_toolkits.mplot3d import Axes3D
from PIL import Image, ImageDraw, ImageFont
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.linear_assignment_ import linear_assignment

found = {}
grid = np.sin(np.arange(60.0)).reshape(4, 5, 3)
signal = torch.tensor(grid)
pairs = signal[..., :2]
found["torch.fft"] = [torch.fft(pairs, 1), torch.fft(pairs, 2, True)]
found["torch.ifft"] = [torch.ifft(pairs, 1), torch.ifft(pairs, 2, normalized=True)]
found["torch.rfft"] = [torch.rfft(signal[0], 1), torch.rfft(signal[0], 2, True, False)]
found["torch.irfft"] = [
    torch.irfft(torch.rfft(signal[0], 1), 1, signal_sizes=(3,)),
    torch.irfft(torch.rfft(signal[0, :, :2], 2), 2),
    torch.irfft(torch.rfft(signal[0], 2, onesided=False), 2, True, False),
]
scipy.misc.imsave("a.png", grid)
Image.open("a.png").convert("P").save("b.png")
found["scipy.misc.imsave"] = np.array(Image.open("a.png"))
found["scipy.misc.imread"] = [scipy.misc.imread("a.png", True), scipy.misc.imread("b.png").shape]
found["scipy.ndimage.imread"] = scipy.ndimage.imread("a.png", mode="RGBA")
found["scipy.misc.toimage"] = [
    np.array(scipy.misc.toimage(grid.transpose(2, 0, 1), cmin=0, cmax=1)),
    np.array(scipy.misc.toimage(np.ones((2, 2)))),
]
found["scipy.misc.imresize"] = [
    scipy.misc.imresize(grid, (2, 3)),
    scipy.misc.imresize(grid[..., 0], 0.5, "nearest"),
    scipy.misc.imresize(grid[..., 0].astype("float32"), 150, "bicubic"),
    scipy.misc.imresize(grid[..., 0], (2, 2), mode="F"),
]
found["distutils.util.strtobool"] = [strtobool("Yes"), strtobool("off")]
with open("settings.cfg", "w") as file:
    file.write("size = 3")
found["imp.load_source"] = [imp.load_source("settings", "settings.cfg").size, "settings" in sys.modules]
found["sklearn.utils.linear_assignment_.linear_assignment"] = linear_assignment(grid[0])
found["scipy.stats.itemfreq"] = scipy.stats.itemfreq([3, 1, 3])
found["matplotlib.mlab.normpdf"] = mlab.normpdf(np.arange(3), 1, 2)
found["PIL.Image.isImageType"] = [Image.isImageType(Image.open("a.png")), Image.isImageType(1)]
found["cgi.escape"] = cgi.escape("<'\">")
found["matplotlib.figure.Figure.gca"] = plt.figure().gca(projection="3d").name
plt.figure()
found["matplotlib.pyplot.gca"] = plt.gca(projection="polar").name

found["ptp"] = np.arange(6).reshape(2, 3).ptp(axis=0)
numbers = array.array("b", [97])
found["fromstring"] = numbers.fromstring(b"b")
found["tostring"] = numbers.tostring().decode()
found["A"] = scipy.sparse.eye(2).tocsr().A
found["getsize"] = [side > 0 for side in ImageFont.load_default().getsize("a")]
found["textsize"] = [side > 0 for side in ImageDraw.Draw(Image.new("L", (1, 1))).textsize("a")]
with h5py.File("a.h5", "w") as store:
    store["x"] = [1, 2]
    found["value"] = store["x"].value
table = pd.read_csv(io.StringIO("a  b\n1 2\n1 2 3\n3 4"), delim_whitespace=True, error_bad_lines=False)
found["as_matrix"] = table.as_matrix()
found["get_values"] = table["a"].get_values()
found["get_value"] = table.get_value(1, "b")
found["iteritems"] = [list(table["a"].iteritems()), [name for name, _ in table.iteritems()]]
found["legendHandles"] = len(plt.figure().legend().legendHandles)
found["applymap"] = table.applymap(str).as_matrix()
found["append"] = table.append({"a": 5, "b": 6}, ignore_index=True).append(table).drop("b", 1).values
figure = plt.figure(figsize=(1, 1), dpi=2, facecolor="red")
figure.canvas.draw()
found["tostring_rgb"] = list(figure.canvas.tostring_rgb())
found["set_window_title"] = figure.canvas.set_window_title("a")
found["get_feature_names"] = CountVectorizer().fit(["bb aa"]).get_feature_names()
root = ET.fromstring("<a><b><c/></b><c/></a>")
found["getchildren"] = [child.tag for child in root.getchildren()]
found["getiterator"] = [len(list(root.getiterator())), len(list(root.getiterator("c")))]
found["unescape"] = HTMLParser().unescape("&lt;")
found["isAlive"] = threading.Thread().isAlive()
found["readfp"] = configparser.ConfigParser().readfp(io.StringIO("[a]"))
case = unittest.TestCase()
found["assertEquals"] = case.assertEquals(1, 1)
found["assertNotEquals"] = case.assertNotEquals(1, 2)
found["assertAlmostEquals"] = case.assertAlmostEquals(1.0, 1.0)
found["assertRaisesRegexp"] = case.assertRaisesRegexp(ValueError, "x", int, "x")
found["assertRegexpMatches"] = case.assertRegexpMatches("a", "a")
found["assert_"] = case.assert_(1)

plt.figure()
found["keywords"] = [
    np.histogram([1, 2, 2], 2, normed=True)[0],
    np.percentile([1, 2], 50, interpolation="lower"),
    scipy.linalg.eigh(np.diag([1, 2, 3]), eigvals=(1, 2))[0],
    scipy.linalg.solve(np.eye(2) * 2, [1, 1], sym_pos=True),
    OneHotEncoder(sparse=False).fit_transform([[0], [1]]),
    plt.hist([1, 2, 2], 2, normed=True)[0],
    plt.grid(b=True),
    plt.yscale("log", basey=2, nonposy="clip"),
    plt.savefig("c.png", frameon=False),
    yaml.load("a: !!python/tuple [1]")["a"],
    json.loads("1", encoding="utf8"),
]
found["arguments"] = [
    np.linspace(0, 1, np.round(1 / 0.5) + 1),
    np.sum(row for row in grid[0]),
    plt.figure().add_subplot("211").name,
    np.stack(row for row in grid[0]),
    np.array([-1, 256], np.uint8),
    np.zeros(1, "Float32").dtype.name,
    open("settings.cfg", "rU").read(),
    torch.stft(signal.view(-1)[:16], 4, 4),
    torch.nn.functional.interpolate(signal[:1].transpose(1, 2), scale_factor=0.5, mode="linear"),
    torch.distributions.Bernoulli(torch.tensor(0.5)).log_prob(torch.tensor(0.3)),
    np.array(Image.open("a.png").resize((2, 2))),
    scipy.stats.mode([1, 2, 2])[0],
    pd.get_dummies(pd.Series(["a"])).values.dtype.name,
]
print(json.dumps(found, default=lambda value: value.tolist()))
