"""scikit-learn's own checks, for every public estimator."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks
from zoo import CLASSIFIERS, REGRESSORS

from arm_mkpls import ARMRegressor, baselines

pytestmark = pytest.mark.usefixtures("few_trees")
TWO_VIEWS = {"a": slice(0, 1), "b": slice(1, None)}
# Some checks need both of their two columns for a good score, so the baselines that classify from a
# single view get the whole table as that view.
SINGLE = "LabelledOnly PCA LDA LPP CSFS SVM LapSVM OM"
# The checks predict on negative values, which the paper's intersection kernel refuses.
CHANGES = {"ARM.paper": {"kernel": "rbf"}}
ESTIMATORS = [
    *(
        make(None if name in SINGLE.split() else TWO_VIEWS, unlabeled=None, **CHANGES.get(name, {}))
        for name, make in CLASSIFIERS.items()
    ),
    ARMRegressor(TWO_VIEWS, random_state=0),
    baselines.PseudoLabelsClassifier(unlabeled=None, cv=2, random_state=0),
    baselines.PseudoLabelsRegressor(cv=2, random_state=0),
    baselines.LabelledOnlyRegressor(cv=2, random_state=0),
    *(make() for make in REGRESSORS.values()),
]


def expected_failures(estimator):
    weights = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    if hasattr(estimator, "learners"):
        return dict.fromkeys(weights, "copies of a row count once, so a weight is not a repeat")
    if hasattr(estimator, "views"):
        stray = {
            "check_estimators_pickle": "NaN marks a whole view as absent: a stray one is an error"
        }
        return {} if type(estimator).__name__.startswith(("LabelledOnly", "Pseudo")) else stray
    if estimator.n_landmarks != "auto":
        return dict.fromkeys(
            weights, "landmarks are drawn from the rows, so repeating rows changes the draw"
        )
    return {}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_check(estimator, check):
    check(estimator)


def test_every_baseline_is_checked():
    assert set(baselines.__all__) - {"PseudoLabels"} <= {
        type(estimator).__name__ for estimator in ESTIMATORS
    }
