from setuptools import Extension, setup

setup(name="tally", ext_modules=[Extension("tally", ["module.c", "tally.c"], libraries=["m"])])
