"""The same numbers give the same model in every container, or an error that names the column."""

import tracemalloc
from datetime import date
from decimal import Decimal

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
import xarray as xr
from zoo import VIEWS, blobs, close

from arm_mkpls import ARM, MKOM, KernelPLS, SemiSupervisedKFold, compare, join_views
from arm_mkpls.compute.blocks import dense

pytestmark = pytest.mark.usefixtures("few_trees")
X, TRUTH, Y = blobs()
X = X.round(3)
COLUMNS = list("abcdefghi")


def by_name(X):
    return dict(zip(COLUMNS, X.T))


def decimals(X):
    return {
        n: [None if np.isnan(v) else Decimal(f"{v:.3f}") for v in c] for n, c in by_name(X).items()
    }


HOLDERS = {
    "masked": lambda X: np.ma.masked_equal(np.nan_to_num(X, nan=-7), -7),
    "masked Dask": lambda X: da.from_array(HOLDERS["masked"](X), chunks=(25, 4)),
    "polars": lambda X: pl.DataFrame(by_name(X), nan_to_null=True),
    "lazy polars": lambda X: pl.LazyFrame(by_name(X)),
    "pyarrow": lambda X: pa.table(by_name(X)),
    "xarray": xr.DataArray,
    "labelled xarray": lambda X: xr.DataArray(X, {"row": range(len(X)), "column": COLUMNS}),
    "xarray data set": lambda X: xr.Dataset({n: ("row", c) for n, c in by_name(X).items()}),
    "pandas decimals": lambda X: pd.DataFrame(decimals(X)),
    "polars decimals": lambda X: pl.DataFrame(decimals(X)),
    "sparse pandas": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
    "partly sparse pandas": lambda X: pd.DataFrame(X).astype({5: pd.SparseDtype(float, 0)}),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_same_result(hold):
    gaps = X.copy()
    gaps[::5, 4:] = np.nan
    for method in (ARM, MKOM):
        model, expected = (method(VIEWS, random_state=0).fit(T, Y) for T in (hold(gaps), gaps))
        close(np.asarray(model.predict_proba(hold(gaps))), expected.predict_proba(gaps))
        assert model.score(hold(gaps), TRUTH) == expected.score(gaps, TRUTH)
    model, expected = (KernelPLS(3).fit(T, TRUTH) for T in (hold(X), X))
    close(model.score(hold(X), TRUTH), expected.score(X, TRUTH))
    close(dense(join_views(all=hold(X))[0]), X)
    assert len(list(SemiSupervisedKFold(3).split(hold(gaps), Y))) == 3


@pytest.mark.parametrize("name", ["pyarrow", "lazy polars", "labelled xarray"])
def test_compare(name):
    found, expected = (
        compare({"ARM": ARM()}, T, TRUTH, VIEWS, n_splits=1) for T in (HOLDERS[name](X), X)
    )
    close(found.accuracy, expected.accuracy)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("value", [date(2020, 1, 1), "0123"])
def test_dates_and_digit_strings_are_no_numbers(frame, value):
    with pytest.raises(ValueError, match="Column 'odd' of X holds"):
        KernelPLS().fit(frame({"a": X[:, 0], "odd": [value] * 60}), TRUTH)


@pytest.mark.parametrize("hold", [np.asarray, da.from_array, pd.DataFrame])
def test_complex_numbers_are_refused(hold):
    with pytest.raises(ValueError, match="complex128 values"):
        KernelPLS().fit(hold(X + 1j), TRUTH)


@pytest.mark.parametrize(
    "hold",
    [
        pl.Series,
        pa.chunked_array,
        lambda y: pl.DataFrame({"y": y}),
        lambda y: pd.Series(y, dtype="Int64"),
    ],
)
@pytest.mark.filterwarnings("ignore:A column-vector")
def test_whole_labels_with_nulls_stay_whole(hold):
    labels = [None if code < 0 else 2**53 + int(code) for code in Y]
    predicted = ARM(VIEWS).fit(X, hold([labels] if hold is pa.chunked_array else labels)).predict(X)
    assert predicted.dtype.kind == "i" and np.mean(predicted - 2**53 == TRUTH) > 0.9


def test_sparse_frames_stay_sparse():
    words = sp.random(10_000, 1000, 0.002, "csr", random_state=0)
    frame = pd.DataFrame(
        {i: pd.arrays.SparseArray(c, fill_value=0) for i, c in enumerate(words.T.toarray())}
    )
    tracemalloc.start()
    table = join_views(words=frame)[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not (table != words).nnz and peak < 8 * 10_000 * 1000 / 10


def test_whole_numbers_as_names_of_columns():
    expected = ARM(VIEWS, random_state=0).fit(X, Y).predict_proba(X)
    nanometres = pd.DataFrame(X, columns=range(900, 909))
    for views in (
        {"weak": range(900, 904), "strong": range(904, 909)},
        {"weak": range(4), "strong": range(4, 9)},
    ):
        close(ARM(views, random_state=0).fit(nanometres, Y).predict_proba(nanometres), expected)
    with pytest.raises(ValueError, match="names of X's columns or their positions"):
        ARM({"weak": [1, 2], "strong": [5, 6]}).fit(pd.DataFrame(X, columns=range(1, 10)), Y)
