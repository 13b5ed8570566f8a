import os

from setuptools import setup

setup(
    name="ops",
    install_requires=["numpy", "cffi>=1.0.0"],
    cffi_modules=[os.path.join(os.path.dirname(__file__), "ops/build.py:ffi")],
)
