"""python-weka-wrapper3 in the same process. Each order of starting needs a process of its own."""

import json
import sys

import pytest
from conftest import ROOT, run_process

from pmpsl_meka import MekaClassifier, MekaRAkEL, read_arff

TOY = ROOT / "tests/cases/meka/toy.arff"
SCRIPT = """
import json, logging, pickle, sys
import pmpsl_meka as pm
from pmpsl_meka.models.meka_file import load_meka_model
from sklearn.base import clone

if sys.argv[1] == "ours":
    pm.read_arff(sys.argv[2])
from weka.classifiers import Classifier
from weka.core import converters, jvm
from weka.filters import Filter

jvm.start(logging_level=logging.ERROR)
loaded = converters.load_any_file(sys.argv[2])
remove = Filter("weka.filters.unsupervised.attribute.Remove", options=["-R", "last"])
remove.inputformat(loaded)
data = remove.filter(loaded)
tree = Classifier("weka.classifiers.trees.REPTree", options=["-M", "5"])
models = [clone(pm.MekaClassifier("CC", base=tree)), pm.MekaRAkEL(k=2).set_params(base=tree)]
scores = [model.fit(data, data).decision_function(data).tolist() for model in models]
models[0].save_meka_model(sys.argv[3])
for twin in pickle.loads(pickle.dumps(models[0])), load_meka_model(sys.argv[3]):
    assert twin.decision_function(data).tolist() == scores[0]
assert pm.Dataset.of(data, ["y3", "y0"]).locations == ("y0", "y3")
assert type(data.relationname) is str
jvm.stop()
try:
    models[0].predict([[0] * 5])
except pm.PmpslError as error:
    print(json.dumps([scores, str(error)]))
"""


@pytest.mark.parametrize("first", ["ours", "theirs"])
def test_its_filtered_instances_and_its_classifiers_serve_our_estimators(tmp_path, first):
    finished = run_process(sys.executable, "-c", SCRIPT, first, TOY, tmp_path / "m", WEKA_HOME=str(tmp_path))
    assert finished.returncode == 0, finished.stderr
    found, after_stop = json.loads(finished.stdout.splitlines()[-1])
    data, tree = read_arff(TOY), "weka.classifiers.trees.REPTree"
    X = data.features.values[:, :-1]
    models = [MekaClassifier(f"CC -W {tree} -- -M 5"), MekaRAkEL(k=2, base=f"{tree} -M 5")]
    assert found == [model.fit(X, data.labels).decision_function(X).tolist() for model in models]
    assert "stopped Java" in after_stop
