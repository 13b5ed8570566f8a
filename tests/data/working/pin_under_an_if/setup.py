import sys
from setuptools import setup
reqs = ["numpy"]
if sys.version_info < (3, 6):
    reqs.append("torch==1.4.0")
else:
    reqs.append("torch")
setup(install_requires=reqs)
