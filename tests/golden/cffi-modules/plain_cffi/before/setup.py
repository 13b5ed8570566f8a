from setuptools import setup

setup(name="zip", setup_requires=["cffi"], cffi_modules=["zip_build.py:builder"])
