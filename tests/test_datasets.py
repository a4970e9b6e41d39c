"""MATLAB files of every kind, and downloads that go wrong."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import hdf5storage
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.io import savemat
from zoo import close

from arm_mkpls import datasets
from arm_mkpls.compute.blocks import dense

RNG = np.random.default_rng(0)
A, B, Y = RNG.random((12, 3)), RNG.random((12, 5)), np.arange(12) % 3


def cell(*views):
    holder = np.empty((1, len(views)), object)
    for i, view in enumerate(views):
        holder[0, i] = view
    return holder


def save_hdf5(path, variables):
    hdf5storage.savemat(str(path), variables, format="7.3", store_python_metadata=False)


@pytest.mark.parametrize("save", [savemat, save_hdf5])
@pytest.mark.parametrize(
    ("variables", "labels"),
    [
        ({"X": cell(A, B), "Y": Y[:, None] + 1.0}, Y + 1),
        ({"X": cell(A.T, B.T), "gt": Y[None]}, Y),
        ({"x1": A, "x2": B.T, "y": np.eye(3)[Y]}, Y),
        ({"data": cell(A, B), "truelabel": cell(Y[None], Y[None])}, Y),
    ],
)
def test_layouts(tmp_path, save, variables, labels):
    save(tmp_path / "set.mat", variables)
    data = datasets.load_mat(tmp_path / "set.mat")
    close(data.X, np.c_[A, B], 0)
    assert list(data.y) == list(labels) and len(data.views) == 2


def test_sparse_views_stay_sparse(tmp_path):
    savemat(tmp_path / "set.mat", {"X": cell(sp.csc_matrix(A.T), B), "y": Y})
    X = datasets.load_mat(tmp_path / "set.mat").X
    assert sp.issparse(X)
    close(dense(X), np.c_[A, B], 0)


def test_ambiguity_is_named(tmp_path):
    savemat(tmp_path / "set.mat", {"X": cell(A, B), "first": Y, "second": Y[::-1]})
    with pytest.raises(ValueError, match="labels="):
        datasets.load_mat(tmp_path / "set.mat")
    assert list(datasets.load_mat(tmp_path / "set.mat", labels="second").y) == list(Y[::-1])
    (tmp_path / "text.mat").write_text("not a MATLAB file, but long enough to have a header " * 9)
    with pytest.raises(ValueError, match="not a readable MATLAB file"):
        datasets.load_mat(tmp_path / "text.mat")


@pytest.mark.parametrize("name", [name for name in datasets.sources() if name.endswith(".mat")])
def test_public_files(name, public_data):
    path = datasets.fetch(name)
    if name.startswith("wikipedia"):  # its labels are in other files
        with pytest.raises(ValueError, match="labels="):
            datasets.load_mat(path)
        return
    data = datasets.load_mat(path, **({"labels": "train_y"} if name.startswith("pascal") else {}))
    assert data.X.shape[0] == len(data.y) > len(np.unique(data.y)) > 1


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A file on a loopback server, listed as the only source."""
    (tmp_path / "site").mkdir()
    original = tmp_path / "site" / "table.csv"
    original.write_text("1,2,3\n")
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=original.parent)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    source = (
        hashlib.sha256(original.read_bytes()).hexdigest(),
        f"http://127.0.0.1:{server.server_port}/table.csv",
    )
    monkeypatch.setattr(datasets.loaders, "sources", lambda: {"set/table.csv": source})
    monkeypatch.setenv("ARM_MKPLS_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield original
    server.shutdown()
    server.server_close()


def test_download_is_cached_and_repaired(served):
    path = datasets.fetch("set/table.csv")
    path.write_text("1,2")
    assert datasets.fetch("set/table.csv").read_text() == "1,2,3\n"
    served.unlink()
    assert datasets.fetch("set/table.csv") == path


@pytest.mark.parametrize("fault", ["altered", "gone", "unwritable"])
def test_failed_download_says_where_the_file_goes(served, tmp_path, fault):
    if fault == "altered":
        served.write_text("1,2")
    elif fault == "gone":
        served.unlink()
    else:
        (tmp_path / "cache").write_text("a file where the folder should be")
    with pytest.raises(OSError, match="put it at .*table.csv"):
        datasets.fetch("set/table.csv")
    assert not (tmp_path / "cache/set/table.csv").exists()
