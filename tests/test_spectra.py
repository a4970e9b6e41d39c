"""Pretreatments, the linear model's coefficients, and calibration transfer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression
from zoo import close, curves

from arm_mkpls import MKOM, MKPLS, KernelPLS, join_views


def spectra(n_rows, shift=0.0):
    "Three peaks under a drifting gain and baseline, and the share of the first."
    rng, channel = np.random.default_rng(0), np.linspace(0, 1, 80)
    amounts, (gain, slope) = rng.dirichlet([5, 5, 5], n_rows), rng.uniform(0.5, 2, (2, n_rows, 1))
    peaks = np.exp(-(((channel + shift - [[0.3], [0.4], [0.7]]) / 0.08) ** 2))
    noise = 1e-3 * np.random.default_rng(int(shift > 0)).normal(size=(n_rows, 80))
    return gain * (amounts @ peaks) + slope + noise, amounts[:, 0]


def test_a_spectrum_is_pretreated_and_averaged():
    X, y = spectra(340)
    ours, paper = (MKPLS(spectrum=s, random_state=0).fit(X[:40], y[:40]) for s in ("auto", False))
    assert "snv" in ours.members_.scaling[0] and len(paper.members_) == 1
    close(ours.members_.weight.sum(), 1, 1e-12)
    assert 1 - ours.score(X[40:], y[40:]) < 0.7 * (1 - paper.score(X[40:], y[40:]))


def test_other_tables_are_left_alone():
    X, y = spectra(60)
    X = X[:, np.random.default_rng(0).permutation(80)]
    found = [MKPLS(spectrum=s, n_evaluations=8, random_state=0).fit(X, y) for s in ("auto", False)]
    close(*(model.predict(X) for model in found), 0)


@given(
    st.sampled_from([(60, 5), (20, 50)]), st.integers(1, 4), st.integers(1, 2), st.integers(-4, 4)
)
def test_the_linear_model_is_in_the_users_units(shape, n_components, n_targets, power):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=shape) + 3) * 10.0**power
    Y = rng.normal(size=(shape[0], n_targets)) * [1, 100][:n_targets] + 7
    model = KernelPLS(n_components, kernel="linear", scale_y=False).fit(X, Y)
    oracle = PLSRegression(n_components, scale=False, tol=1e-24, max_iter=10_000).fit(X, Y)
    close(model.coef_ * 10.0**power, oracle.coef_ * 10.0**power)
    close((X - X.mean(axis=0)).T @ model.dual_coef_ * 10.0**power, oracle.coef_.T * 10.0**power)
    scaled = KernelPLS(n_components, kernel="linear").fit(X, Y)
    close(X @ scaled.coef_.T + scaled.intercept_, scaled.predict(X), 1e-8)
    close(np.mean(scaled.vip_**2), 1, 1e-9)


def test_a_curved_kernel_has_importance_and_no_coefficients():
    X, Y = curves(150)
    model = KernelPLS(random_state=0).fit(X, Y[:, 1])
    assert not hasattr(model, "coef_") and set(np.argsort(model.importance())[-2:]) == {2, 3}
    assert 0.95 < model.y_explained_variance_ratio_.sum() <= 1


@pytest.mark.parametrize("n_landmarks", [None, 40])
def test_diagnostics_flag_a_spike(n_landmarks):
    X, y = spectra(400)
    model = MKPLS(n_evaluations=8, n_landmarks=n_landmarks, random_state=0).fit(X[:100], y[:100])
    ordinary, spiked = (model.diagnose(X[100:] + size * np.eye(80)[50]) for size in (0, 3))
    assert np.mean(ordinary.Q_limit < ordinary.Q) < 0.2 < 0.95 < np.mean(spiked.Q_limit < spiked.Q)


def test_transfer_beats_the_offset():
    master, other = spectra(200)[0], 1.05 * spectra(200, 0.01)[0] + 0.1
    X, views = join_views(master=master[:20], other=other[:20])
    moved = MKOM(views, random_state=0).fit(X).translate(other[20:], "other")
    offset = other[20:] + (master - other)[:20].mean(axis=0)
    assert np.std(moved - master[20:]) < 0.2 * np.std(offset - master[20:])
