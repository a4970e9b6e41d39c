"""Labels and tables as people bring them, for every classifier."""

import copy
import pickle
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from sklearn.exceptions import NotFittedError
from zoo import CLASSIFIERS, VIEWS, blobs, close

X, TRUTH, Y = blobs()
NAMES = np.array(["ant", "bee", "cat"], dtype=object)
COLUMNS = [f"c{i}" for i in range(9)]
pytestmark = [pytest.mark.parametrize("name", CLASSIFIERS), pytest.mark.usefixtures("few_trees")]


def fit(name, X=X, y=Y, views=VIEWS, **params):
    return CLASSIFIERS[name](views, **params).fit(X, y)


@cache
def reference(name):
    return fit(name)


def test_learns(name):
    assert reference(name).score(X, TRUTH) > 0.85
    assert reference(name).score(X, Y) == reference(name).score(X[:24], Y[:24])
    close(reference(name).predict_proba(X).sum(axis=1), 1, 1e-12)


@pytest.mark.parametrize(
    "labels",
    [
        np.where(Y < 0, None, NAMES[Y]),
        [np.nan if code < 0 else NAMES[code] for code in Y],
        np.where(Y < 0, "-1", NAMES[Y].astype(str)),
        pd.Series(np.where(Y < 0, None, NAMES[Y]), dtype="category"),
        pd.Series(np.where(Y < 0, pd.NA, NAMES[Y]), dtype="string"),
        pl.Series(np.where(Y < 0, None, NAMES[Y]).tolist()),
    ],
)
def test_text_labels(name, labels):
    model = fit(name, y=labels)
    close(model.predict_proba(X), reference(name).predict_proba(X))
    assert list(model.predict(X)) == list(NAMES[reference(name).predict(X)])


def test_minus_one_as_a_class(name):
    signs = np.where(TRUTH == 0, -1, 1)
    with pytest.raises(ValueError, match="-1.*unlabeled=None"):
        fit(name, y=signs)
    assert set(fit(name, y=signs, unlabeled=None).predict(X)) == {-1, 1}


def test_few_labels(name):
    lonely = np.where((Y == 2) & (np.arange(60) > 2), -1, Y)
    assert fit(name, y=lonely).score(X[TRUTH < 2], TRUTH[TRUTH < 2]) > 0.8
    one_each = fit(name, y=np.where(np.arange(60) < 3, TRUTH, -1))
    assert np.isfinite(one_each.predict_proba(X)).all()
    with pytest.raises(ValueError, match="No row is labelled"):
        fit(name, y=np.full(60, -1))


def test_frames_go_by_label(name):
    frame = pd.DataFrame(X, [f"row{i}" for i in range(60)], COLUMNS)
    labels = pd.Series(Y, frame.index).sample(frac=1, random_state=0)
    model = fit(
        name, frame.assign(note="text"), labels, {"weak": COLUMNS[:4], "strong": COLUMNS[4:]}
    )
    close(model.predict_proba(frame[COLUMNS[::-1]]), reference(name).predict_proba(X))
    weak = pl.DataFrame(X[:, 3::-1], COLUMNS[3::-1])
    close(model.predict_proba(weak, view="weak"), reference(name).predict_proba(X, view="weak"))
    with pytest.raises(ValueError, match="index"):
        fit(name, frame, pd.Series(Y))


def test_wrong_views_are_named(name):
    with pytest.raises(ValueError, match="overlap.*'a': 5, 'b': 5"):
        fit(name, views={"a": slice(0, 5), "b": slice(4, 9)})
    with pytest.raises(ValueError, match="Unknown view 'week'"):
        reference(name).predict(X, view="week")
    with pytest.raises(ValueError, match="5 features.*'weak': 4"):
        reference(name).predict(X[:, 4:], view="weak")
    with pytest.raises(ValueError, match="59 rows.*60"):
        fit(name, y=Y[1:])


def test_absent_views(name):
    gaps = X.copy()
    gaps[::4, 4:], gaps[1::8, :4] = np.nan, np.nan
    model = fit(name, gaps)
    proba = model.predict_proba(gaps)
    close(proba[::4], model.predict_proba(X[::4], view="weak"), 1e-9)
    close(proba[1::8], model.predict_proba(X[1::8], view="strong"), 1e-9)
    assert model.score(X, TRUTH) > 0.8


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_stray_values_are_located(name, value):
    if np.isnan(value) and reference(name).layout_.table(X).encoders:
        value = -np.inf  # these estimators take gaps
    bad = X.copy()
    bad[7, 5] = value
    model = copy.deepcopy(reference(name))
    for call in (model.predict, lambda table: model.fit(table, Y)):
        with pytest.raises(ValueError, match="'strong' has (NaN|-?inf) in row 7, column 1"):
            call(bad)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_storage_does_not_matter(name):
    counts = np.round(8 * X)
    expected = fit(name, counts).predict_proba(counts)
    frozen = np.asfortranarray(counts, dtype=np.float32)
    frozen.flags.writeable = False
    for table in (frozen, counts.astype(int), sp.coo_matrix(counts)):
        close(fit(name, table).predict_proba(table), expected, 1e-3)


def test_sparse_words(name):
    rng = np.random.default_rng(0)
    words = rng.random((60, 200)) < 0.02 + 0.2 * (np.arange(200) % 3 == TRUTH[:, None])
    words[5] = False
    views = {"weak": slice(0, 50), "strong": slice(50, 200)}
    model = fit(name, sp.csr_array(words), views=views)
    close(
        model.predict_proba(sp.csc_matrix(words)),
        fit(name, words, views=views).predict_proba(words),
    )
    assert model.score(words, TRUTH) > 0.6


def test_constant_and_repeated(name):
    table = np.vstack([X, X])
    table[:, [0, 8]] = 3.0
    assert fit(name, table, np.r_[Y, Y]).score(table[:60], TRUTH) > 0.7
    table[:, :4] = 3.0
    assert np.isfinite(fit(name, table, np.r_[Y, Y]).predict_proba(table, view="weak")).all()


def test_very_wide(name):
    rng = np.random.default_rng(0)
    table = rng.random((40, 50_000)) + rng.random((2, 50_000))[np.arange(40) % 2]
    labels = np.where(np.arange(40) < 20, np.arange(40) % 2, -1)
    model = fit(name, table, labels, {"weak": slice(0, 49_900), "strong": slice(49_900, None)})
    assert model.score(table, np.arange(40) % 2) > 0.9


def test_one_row_and_stored_models(name):
    table, labels = X.copy(), Y.copy()
    model = fit(name, table, labels)
    assert (table == X).all() and (labels == Y).all()
    table[:], labels[:] = 0, 0
    model = pickle.loads(pickle.dumps(model))
    for view in ("weak", "strong", None):
        expected = reference(name).predict_proba(X, view)
        close(model.predict_proba(X, view), expected, 1e-9)
        close(model.predict_proba(X[7:8], view), expected[7:8], 1e-7)


def test_three_views(name):
    model = fit(name, views={"a": [0, 1], "b": [2, 3], "c": slice(4, 9)})
    assert model.score(X, TRUTH) > 0.8
    close(model.predict_proba(X, ["c", "a"]), model.predict_proba(X, ["a", "c"]), 0)
