"""The examples in the docstrings, which the reference shows."""

import doctest
import os
import pkgutil
from importlib import import_module

import matplotlib.pyplot as plt
import pytest

import arm_mkpls

MODULES = [
    import_module(found.name) for found in pkgutil.walk_packages(arm_mkpls.__path__, "arm_mkpls.")
]
EXAMPLES = [
    test for module in MODULES for test in doctest.DocTestFinder().find(module) if test.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_example(example):
    try:
        doctest.DebugRunner().run(example)
    except doctest.UnexpectedException as failure:
        error = failure.exc_info[1]
        if "could not be fetched" in str(error) and not os.environ.get("CI"):
            pytest.skip(f"no data for {example.name}")
        raise error from None
    finally:
        plt.close("all")
