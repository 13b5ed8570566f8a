from setuptools import setup

setup(name="ops", packages=["ops"])
