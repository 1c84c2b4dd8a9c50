"""scikit-learn's own checks of an estimator."""

import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator

import pmpsl_meka as pm

NOT_MULTI_LABEL = {
    **dict.fromkeys(
        ["check_classifiers_classes", "check_classifiers_one_label", "check_decision_proba_consistency"],
        "gives a single column of classes, which is refused",
    ),
    **dict.fromkeys(
        ["check_estimators_dtypes", "check_classifier_data_not_an_array", "check_fit2d_1feature"],
        "gives the classes 1 and 2, where labels are 0 or 1",
    ),
    **dict.fromkeys(
        ["check_classifiers_regression_target", "check_classifier_not_supporting_multiclass"],
        "wants the words of a single-label classifier's refusal",
    ),
    **dict.fromkeys(
        ["check_estimator_sparse_array", "check_estimator_sparse_matrix"], "wants two chances for one label"
    ),
    "check_classifiers_train": "wants one class for each row",
    "check_classifiers_multilabel_output_format_predict_proba": "wants no chance of 0 or 1",
}
BY_DESIGN = {
    "check_fit2d_1sample": "Meka's forest refuses a single class in its own words",
    "check_classifier_multioutput": "wants the threshold at a score of 0 and a chance of 0.5, not Meka's",
    "check_estimators_nan_inf": "Weka predicts rows that hold infinite values, and takes NaN as missing",
    "check_array_api_input": "needs SciPy to be started in another mode",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [pm.FastRAkEL(m=2, trees=3), pm.MekaRAkEL(m=2, trees=3), pm.MekaClassifier(), pm.MLGKR()],
    ids=repr,
)
def test_the_checks_that_can_apply_pass(estimator):
    failed, passed = {}, 0
    for instance, check in estimator_checks_generator(estimator):
        if (name := check.func.__name__) not in NOT_MULTI_LABEL | BY_DESIGN:
            try:
                check(instance)
                passed += 1
            except Exception as error:
                failed[name] = repr(error)[:300]
    assert failed == {}
    assert passed > 35
