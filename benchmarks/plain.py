"""What a user would write with pandas, scikit-learn and liac-arff in place of our commands.

    python benchmarks/plain.py evaluate|export|train DATA GO OUT FOLDS TREES
    python benchmarks/plain.py predict MODEL GO OUT

It has cross-fitted logistic features and a vote of forests on label subsets, on all cores. It does less than
ours: no ancestors of terms, no model for proteins without component terms, no reasons, baselines or report.
"""

import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

SUBSETS, SUBSET_SIZE = 10, 8


def terms_of(go):
    return pd.read_csv(go, sep="\t").groupby("accession")["go_id"].agg(list)


def read(data, go):
    locations = pd.read_csv(data, sep="\t", index_col="accession")["locations"].str.get_dummies(";")
    terms, columns = terms_of(go).to_dict(), MultiLabelBinarizer(sparse_output=True)
    X = columns.fit_transform(terms.get(accession, []) for accession in locations.index)
    return X, locations.to_numpy(), list(locations.columns), columns


def encode(X, Y):
    regression = OneVsRestClassifier(LogisticRegression())
    features = cross_val_predict(regression, X, Y, method="predict_proba")
    return regression.fit(X, Y), features


def fit(X, Y, trees):
    (regression, features), random, forests = encode(X, Y), np.random.default_rng(0), []
    for _ in range(SUBSETS):
        subset = random.permutation(Y.shape[1])[:SUBSET_SIZE]
        sets, classes = np.unique(Y[:, subset], axis=0, return_inverse=True)
        forests.append((subset, sets, RandomForestClassifier(int(trees), n_jobs=-1).fit(features, classes)))
    return regression, forests


def call(regression, forests, X):
    features = regression.predict_proba(X)
    votes = np.zeros(features.shape)
    for subset, sets, forest in forests:
        votes[:, subset] += 2 * sets[forest.predict(features)] - 1
    return votes > 0


def evaluate(data, go, out, folds, trees):
    X, Y, names, _ = read(data, go)
    called = np.empty_like(Y)
    for known, tested in KFold(int(folds)).split(Y):
        called[tested] = call(*fit(X[known], Y[known], trees), X[tested])
    pd.DataFrame(called, columns=names).to_csv(out, sep="\t")
    print((called == Y).all(axis=1).mean())


def export(data, go, out, folds, _):
    import arff

    X, Y, names, _ = read(data, go)
    header = [(name, ["0", "1"]) for name in names] + [(f"{name} score", "NUMERIC") for name in names]
    for number, (known, tested) in enumerate(KFold(int(folds)).split(Y)):
        regression, features = encode(X[known], Y[known])
        parts = {"train": (Y[known], features), "test": (Y[tested], regression.predict_proba(X[tested]))}
        for part, (labels, values) in parts.items():
            rows = [own + scores for own, scores in zip(labels.tolist(), values.tolist(), strict=True)]
            document = {"relation": f"data: -C {len(names)}", "attributes": header, "data": rows}
            Path(f"{out}-{number}-{part}.arff").write_text(arff.dumps(document))


def train(data, go, out, _, trees):
    X, Y, names, columns = read(data, go)
    joblib.dump((names, columns, fit(X, Y, trees)), out)


def predict(model, go, out):
    (names, columns, fitted), terms = joblib.load(model), terms_of(go)
    pd.DataFrame(call(*fitted, columns.transform(terms)), terms.index, names).to_csv(out, sep="\t")


if __name__ == "__main__":
    {job.__name__: job for job in (evaluate, export, train, predict)}[sys.argv[1]](*sys.argv[2:])
