"""Compare `pmpsl meka` with Meka's own command line for every classifier, in a split and under -x.

python benchmarks/meka_classifiers.py [CLASS ...]
"""

import re
import sys
import tempfile
import zipfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from conftest import noisy_table
from meka_command import figures, run_meka
from sklearn.preprocessing import minmax_scale

import pmpsl_meka as pm
from pmpsl_meka.java.jars import classpath

REGRESSION = "-W meka.classifiers.multitarget.CR -- -W weka.classifiers.functions.LinearRegression"
# These stop with an error under their defaults, or take minutes.
OPTIONS = {
    "BPNN": "-E 50",
    "DBPNN": "-E 50",
    "MCC": "-Is 3",
    "MLCBMaD": "-size 3",
    "Maniac": f"-numberAutoencoders 1 {REGRESSION}",
    "PLST": f"-size 3 {REGRESSION}",
    "PMCC": "-Is 4 -M 2",
    "meta.DeepML": "-E 50",
    "meta.FilteredClassifier": "-F weka.filters.unsupervised.attribute.Standardize",
}


def classifiers() -> list[str]:
    with zipfile.ZipFile(classpath()[0]) as jar:
        paths = (
            re.fullmatch(r"meka/classifiers/multilabel/([\w/]+)\.class", name) for name in jar.namelist()
        )
    found = []
    for name in sorted(path[1].replace("/", ".") for path in paths if path):
        try:
            pm.MekaClassifier(name).meka_words(6)
        except pm.InputError:
            continue
        found.append(name)
    return found


def verdict(name: str, flags: str) -> str:
    arguments = f"-t data.arff {flags} -verbosity 8 {OPTIONS.get(name, '')}".split()
    expected = figures(run_meka(name, *arguments))
    try:
        found = figures(pm.meka(name, *arguments).output)
    except pm.PmpslError as error:
        return f"FAILS: {error}" if expected else "neither finishes"
    if not expected:
        return "Meka does not finish"
    if found != expected and figures(run_meka(name, *arguments)) != expected:
        return "Meka differs from itself"
    differing = [key for key in found if found[key] != expected.get(key)]
    differing += [key for key in expected if key not in found]
    return f"DIFFERS: {', '.join(differing)[:80]}" if differing else "same"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        table = noisy_table(rows=45, labels=6)
        scaled = minmax_scale(table.features.values)  # the ARAM networks need that
        pm.write_arff("data.arff", replace(table, features=pm.Features.of(scaled)))
        for name in sys.argv[1:] or classifiers():
            print(name, verdict(name, ""), verdict(name, "-x 3"), sep="\t", flush=True)
