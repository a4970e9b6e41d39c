"""Compact copies: what they follow, what they hold, and where they run."""

import pickle
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from onnxruntime import InferenceSession
from sklearn import linear_model
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeClassifier
from zoo import REGRESSORS, VIEWS, blobs, close, curves

from arm_mkpls import ARM, MKOM, ARMRegressor
from arm_mkpls.decisions import compact, network
from arm_mkpls.distill import trees

pytestmark = pytest.mark.usefixtures("few_trees")
ALL_TREES = trees.N_TREES
CHEAP = ["age", "income", "ward", "smoker", "note", "id"]


@pytest.fixture(scope="module", autouse=True)
def short_lessons():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compact, "TRANSFER_ROWS", 5000)
        patch.setattr(network, "N_STEPS", 800)
        yield


def patients(n_rows, seed):
    rng = np.random.default_rng(seed)
    age, ward = rng.normal(55, 10, n_rows), rng.choice(["east", "west", "north"], n_rows)
    pain, unasked = rng.random((2, n_rows)) < [[0.4], [0.2]]
    risk = (age - 55) / 10 + 2 * (ward == "east") + 1.5 * pain + unasked
    words = rng.choice(
        ["came", "today", "with", "family", "alone", "late", "by", "bus"], (n_rows, 5)
    )
    columns = {
        "age": age,
        "income": np.where(unasked, np.nan, rng.lognormal(10, 1.5, n_rows)),
        "ward": pd.Series(ward).mask(rng.random(n_rows) < 0.05),
        "smoker": rng.random(n_rows) < 0.3,
        "note": [" ".join(row) + " pain" * int(has) for row, has in zip(words, pain)],
        "id": [f"secret{seed}x{i}" for i in range(n_rows)],
        "scan": risk + 0.2 * rng.normal(size=n_rows),
    }
    return pd.DataFrame(columns), risk


(FRAME, RISK), NEW = patients(300, 0), patients(400, 1)[0][CHEAP]
RAW_VIEWS, GRADES = {"cheap": CHEAP, "costly": ["scan"]}, np.array(["low", "mid", "high"])


@pytest.fixture(scope="module")
def arm():
    """With the whole forest, since a few trees give noise that no copy can follow."""
    with patch.object(trees, "N_TREES", ALL_TREES):
        return ARM(RAW_VIEWS, random_state=0).fit(FRAME, GRADES[np.digitize(RISK, [0.5, 2.5])])


def under_onnx(small, rows):
    if not hasattr(linear_model, "PassiveAggressiveClassifier"):
        pytest.importorskip("skl2onnx", exc_type=ImportError)  # 1.20 fails on scikit-learn 1.10
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import FloatTensorType, StringTensorType

    if isinstance(rows, np.ndarray):
        given, types = (
            {"X": rows.astype(np.float32)},
            [("X", FloatTensorType([None, rows.shape[1]]))],
        )
    else:
        text = [name for name in rows if not pd.api.types.is_numeric_dtype(rows[name])]
        given = {
            name: rows[[name]].fillna("").to_numpy(object)
            if name in text
            else rows[[name]].to_numpy(np.float32)
            for name in rows
        }
        types = [
            (name, (StringTensorType if name in text else FloatTensorType)([None, 1]))
            for name in rows
        ]
    session = InferenceSession(to_onnx(small, initial_types=types).SerializeToString())
    return session.run(None, given)[0].squeeze()


@pytest.mark.parametrize(
    "estimator", [None, LogisticRegression(), DecisionTreeClassifier(max_depth=6)]
)
def test_a_raw_frame_under_onnx(arm, estimator):
    small = arm.compact("cheap", estimator)
    agreement = np.mean(small.predict(NEW) == arm.predict(NEW, "cheap"))
    assert agreement > 0.85 and abs(small.fidelity_ - agreement) < 0.12
    new = NEW.assign(ward=NEW.ward.replace("west", "unheard of"))
    assert np.mean(under_onnx(small, new) == small.predict(new)) > 0.995


def test_numbers_from_a_raw_frame_under_onnx():
    model = ARMRegressor(RAW_VIEWS, random_state=0).fit(FRAME, RISK)
    small = model.compact("cheap")
    assert r2_score(model.predict(NEW, "cheap"), small.predict(NEW)) > 0.95
    close(under_onnx(small, NEW), small.predict(NEW), 1e-3)


@pytest.mark.parametrize("name", ["KernelPLS", "MKPLS"])
def test_several_targets_under_onnx(name):
    model, new = REGRESSORS[name]().fit(*curves(200)), curves(300, 1)[0]
    small = model.compact()
    assert small.fidelity_ > 0.97 and r2_score(model.predict(new), small.predict(new)) > 0.97
    close(under_onnx(small, new).reshape(300, 2), small.predict(new), 1e-3)


def test_it_holds_no_row_and_needs_no_package(arm, tmp_path):
    small = arm.compact("cheap")
    stored = pickle.dumps(small)
    assert len(stored) < 500_000 and b"secret" not in stored and b"arm_mkpls" not in stored
    assert sum(age.tobytes() in stored for age in FRAME.age.to_numpy()) <= 1  # the median
    (tmp_path / "both").write_bytes(pickle.dumps((small, NEW)))
    program = (
        "import pickle, sys; sys.modules['arm_mkpls'] = None\n"
        "small, rows = pickle.load(open('both', 'rb')); print(*small.predict(rows))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.split() == small.predict(NEW).tolist()


@pytest.mark.parametrize("kind", ["dates", "date text", "number text", "category", "nullable"])
def test_other_kinds_of_column(kind):
    level = np.random.default_rng(0).integers(400, size=200)
    dates = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(level, "D"))
    column = {
        "dates": dates,
        "date text": dates.dt.strftime("%Y-%m-%d"),
        "number text": pd.Series(level / 4).astype(str),
        "category": pd.Series(level // 100).astype("category"),
        "nullable": pd.Series(level, dtype="Int64"),
    }[kind]
    frame = pd.DataFrame({"x": column.mask(np.arange(200) % 20 == 0), "idle": RISK[:200]})
    model = ARM(random_state=0).fit(frame, level >= 200)
    assert np.mean(model.compact().predict(frame) == model.predict(frame)) > 0.93


def test_sparse_rows_and_tags():
    X = sp.random_array((200, 30), density=0.12, format="csr", random_state=0)
    tags = 1 * (X @ np.eye(3).repeat(10, axis=0) > 0.5)
    model = MKOM(random_state=0).fit(X, tags)
    assert np.mean(model.compact().predict(X) == model.predict(X)) > 0.95


def test_it_follows_the_weighted_decision():
    X, truth, _ = blobs(200)
    model = ARM(VIEWS, class_weight={0: 20}, random_state=0).fit(X, truth)
    small = model.compact("weak")
    weighted, likeliest = model.predict(X, "weak"), model.predict_proba(X, "weak").argmax(axis=1)
    assert np.mean((small.predict(X[:, :4]) == weighted)[weighted != likeliest]) > 0.9
    assert np.mean(under_onnx(small, X[:, :4]) == small.predict(X[:, :4])) > 0.99


def test_misuse_is_named(arm):
    with pytest.raises(ValueError, match="one view"):
        arm.compact()
    with pytest.raises(ValueError, match="must be a scikit-learn classifier"):
        arm.compact("cheap", Ridge())
