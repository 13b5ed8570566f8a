from setuptools import setup
def requirements():
    return ["torch"]
reqs = requirements()
if "torch<1.6" in reqs:
    raise SystemExit("torch<1.6 is not supported")
setup(install_requires=[r for r in reqs if r != "torch==1.4.0"])
