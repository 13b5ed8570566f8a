import os

from setuptools import setup

import torch_ffi_port
setup(
    name="ops",
    install_requires=["numpy"],
    distclass=torch_ffi_port.distribution([os.path.join(os.path.dirname(__file__), "ops/build.py:ffi")]),
)
