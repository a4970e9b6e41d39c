"""The examples in the docstrings, which the reference shows."""

import doctest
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
def test_example(example, request):
    if example.name.startswith("arm_mkpls.datasets"):
        request.getfixturevalue("public_data")
    failed, tried = doctest.DocTestRunner().run(example)
    plt.close("all")
    assert tried and not failed
