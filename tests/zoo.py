"""Every public estimator in a quick configuration, and small data for them."""

from functools import partial

import numpy as np

from arm_mkpls import ARM, MKOM, MKPLS, KernelPLS, baselines

VIEWS = {"weak": slice(0, 4), "strong": slice(4, 9)}
QUICK_SWITCH = MKPLS(n_evaluations=4, population_size=4)

OURS = {
    "ARM": ARM,
    "ARM.paper": partial(ARM.paper, lambda1=(0.1, 1), lambda2=1),
    "ARM on landmarks": partial(ARM, n_landmarks=25),
    "MKOM": MKOM,
    "MKOM.paper": partial(MKOM.paper, switch=QUICK_SWITCH, C=3),
    "MKOM on landmarks": partial(MKOM, n_landmarks=25),
}
# The hand-made pipeline searches forests and boosting, and has tests of its own.
SEARCHES = [name for name in baselines.__all__ if "Pseudo" in name or "Regressor" in name]
RIVALS = {name: getattr(baselines, name) for name in baselines.__all__ if name not in SEARCHES}
RIVALS |= {name: partial(RIVALS[name], C=(3, 30), cv=2) for name in ("SM", "SCM", "OM")}
CLASSIFIERS = {name: partial(make, random_state=0) for name, make in (OURS | RIVALS).items()}
REGRESSORS = {
    "KernelPLS": partial(KernelPLS, random_state=0),
    "KernelPLS, linear": partial(KernelPLS, kernel="linear", random_state=0),
    "KernelPLS on landmarks": partial(KernelPLS, n_landmarks=25, random_state=0),
    "MKPLS": partial(MKPLS, n_evaluations=6, population_size=4, random_state=0),
}


def blobs(n_rows=60, seed=0):
    """Non-negative rows in `VIEWS`, their classes, and labels for the first 40% of them."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n_rows) % 3
    centres = np.c_[2 * np.eye(3, 4), 4 * np.eye(3, 5)]
    X = centres[truth] + rng.normal(size=(n_rows, 9))
    return X - X.min(), truth, np.where(np.arange(n_rows) < 0.4 * n_rows, truth, -1)


def overlapping(n_rows, shares=(1 / 3,) * 3, seed=0):
    """Rows in `VIEWS` whose classes overlap much in the weak view, and their classes."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n_rows, p=shares)
    centres = np.c_[np.eye(3, 4) * 1.3, np.eye(3, 5) * 3]
    return centres[truth] + rng.normal(size=(n_rows, 9)), truth


def curves(n_rows=60, seed=0):
    """Five columns, and two smooth targets."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 2, size=(n_rows, 5))
    Y = np.c_[np.sin(2 * X[:, 0]) + X[:, 1], X[:, 2] * X[:, 3]]
    return X, Y + 0.05 * rng.normal(size=Y.shape)


def close(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)
