"""Tables beyond the working sample, on disk, and past the memory limit."""

import subprocess
import sys

import numpy as np
import pytest
from zoo import QUICK_SWITCH, VIEWS, blobs, close, curves, overlapping

from arm_mkpls import ARM, MKOM, ARMRegressor, KernelPLS
from arm_mkpls.distill import engine


def test_memory_mapped_input(tmp_path):
    X, Y = curves(30_000)
    np.save(tmp_path / "X.npy", X.astype(np.float32))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    model = KernelPLS(30, n_landmarks=200, random_state=0)
    close(model.fit(mapped, Y).predict(mapped), model.fit(np.array(mapped), Y).predict(mapped), 0)
    assert model.score(X, Y) > 0.98


def test_auto_changes_over_to_landmarks():
    X, Y = curves(12_000)
    assert KernelPLS(5).fit(X[:2000], Y[:2000]).n_landmarks_ is None
    assert KernelPLS(5, random_state=0).fit(X, Y).n_landmarks_ == 2000


@pytest.mark.parametrize("make", [ARM, ARM.paper, MKOM])
def test_rows_beyond_the_working_sample(make):
    X, truth, _ = blobs(6000)
    gaps = X.copy()
    gaps[np.arange(6000) % 5 > 1, 4:] = np.nan
    model = make(VIEWS, n_landmarks=100, random_state=0).fit(
        gaps, np.where(np.arange(6000) < 90, truth, -1)
    )
    assert model.n_landmarks_ == 100 and model.score(X, truth) > 0.97


def test_factors_and_switches_beyond_the_working_sample():
    X, Y = curves(6000)
    table, views = np.c_[X, Y], {"inputs": slice(0, 5), "outputs": slice(5, 7)}
    model = MKOM(views, target="outputs", switch=QUICK_SWITCH, n_landmarks=100, random_state=0).fit(
        table
    )
    assert (
        np.median(model.similarity(table[:200], table[:200], "inputs", "outputs").diagonal()) > 0.7
    )
    assert np.abs(model.translate(X, "inputs") - Y).mean() < 0.15


CAPPED = """
import resource
import numpy as np
import psutil
from arm_mkpls import ARM, MKOM, MKPLS, KernelPLS, baselines

X, y = np.random.default_rng(0).normal(size=(30_000, 4)), np.arange(30_000) % 2
views = {"a": [0, 1], "b": [2, 3]}
KernelPLS(2).fit(X[:500], y[:500])
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**30,) * 2)
for model in (KernelPLS(), MKPLS(), ARM(views), MKOM(views)):
    try:
        model.set_params(n_landmarks=None).fit(X, y)
    except MemoryError as error:
        print(error)
print(KernelPLS(2).fit(X[:11_000], y[:11_000]).n_landmarks_)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_refusal_under_a_memory_cap():
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], capture_output=True, text=True, check=True
    )
    *refusals, landmarks = done.stdout.splitlines()
    assert len(refusals) == 4 and landmarks == "2000"
    assert all("30,000 rows needs" in line and "n_landmarks" in line for line in refusals)


TIGHT = """
import resource, sys
import numpy as np
import psutil
from arm_mkpls import ARM, MKOM, MKPLS, ARMRegressor, KernelPLS

X = np.random.default_rng(0).normal(size=(20_000, 4))
views, y = {"a": [0, 1], "b": [2, 3]}, np.where(np.arange(20_000) < 200, X[:, 0] > 0, np.nan)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + int(sys.argv[1]),) * 2)
jobs = [(KernelPLS(), X[:, 0]), (MKPLS(), X[:, 0]), (ARM(views), y), (ARMRegressor(views), y)]
for model, target in [*jobs, (MKOM(views), None)]:
    try:
        model.fit(X, target)
    except MemoryError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize("megabytes", [200, 700])
def test_the_automatic_path_refuses_too(megabytes):
    printed = subprocess.check_output(
        [sys.executable, "-c", TIGHT, str(megabytes * 2**20)], text=True
    )
    assert printed.count("GiB are free. Lower n_landmarks.") == 5


@pytest.mark.parametrize("make", [ARM, ARMRegressor])
def test_few_landmarks_change_next_to_nothing(make, monkeypatch):
    monkeypatch.setattr(engine, "FEW_LANDMARKS", 200)
    X, truth = overlapping(1600)
    y = np.where(np.arange(600) < 90, truth[:600], np.nan)
    quick, exact = (
        make(VIEWS, learners=["kernel"], n_landmarks=n, random_state=0).fit(X[:600], y)
        for n in ("auto", None)
    )
    assert quick.n_landmarks_ <= 200 and exact.n_landmarks_ is None
    for view in ("weak", None):
        close(*(one.score(X[600:], truth[600:], view=view) for one in (quick, exact)), 0.01)
