"""What the tests share with the examples in the package's docstrings."""

import os
from contextlib import chdir
from pathlib import Path

import matplotlib as mpl
import pytest
from matplotlib import pyplot

mpl.use("Agg")


@pytest.fixture(scope="session")
def compas_file():
    """Skip what would otherwise download COMPAS."""
    folder = os.environ.get("RSHAP_DATA")
    if not folder or not Path(folder, "compas.csv").exists():
        pytest.skip("COMPAS cannot be shipped. Set RSHAP_DATA to a folder that holds compas.csv.")


@pytest.fixture(autouse=True)
def _docstring_example(request):
    """Run an example offline, in a folder of its own, and close its figures."""
    if not isinstance(request.node, pytest.DoctestItem):
        yield
        return
    if any("compas()" in example.source for example in request.node.dtest.examples):
        request.getfixturevalue("compas_file")
    with chdir(request.getfixturevalue("tmp_path")):
        yield
    pyplot.close("all")
