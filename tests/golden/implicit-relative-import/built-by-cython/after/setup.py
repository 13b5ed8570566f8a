from setuptools import Extension
exts = [Extension("pkg.util.cython_box", ["pkg/util/box.pyx"])]
