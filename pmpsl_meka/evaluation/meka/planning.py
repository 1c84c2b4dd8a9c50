"""From the flags of Meka's command line to an experiment."""

from dataclasses import replace

import numpy as np

from ...core.checksums import sha256
from ...core.datasets import Dataset
from ...core.errors import InputError
from ...core.options import Splitting
from ...core.predictions import numbered
from ...features.columns import Columns
from ...formats.arff import read_table, require_same_header
from ...java.jvm import calls_java
from ...java.words import build, join_words, split_words
from ...models.fast import FastRAkEL
from ...models.meka import MekaClassifier
from ...models.meka_file import load_meka_model
from ..cases import Cases
from ..folds import JACKKNIFE, Fold, Folding, fold_cases, shuffled_rows
from ..loading import data_name
from .experiment import MekaExperiment, habits_of
from .flags import Flags


def plan_command(flags: Flags, fast: bool) -> MekaExperiment:
    given, notes = flags.given, flags.notes
    loaded = load_meka_model(given["l"]) if "l" in given else None
    words = flags.words if loaded is None else split_words(loaded.words)
    keep_choices, keep_model, multi_target = habits_of(words)
    data, training_rows = _read(flags)
    if data.ids is not None and any("FilteredClassifier" in word for word in words):
        raise InputError(
            "the string attribute names the rows and is no feature here, so a filter would count the "
            "attributes otherwise than in Meka: leave out the filter, or that attribute"
        )
    if loaded is not None and len(loaded.header_.locations) != len(data.locations):
        raise InputError.at(given["l"], None, f"has {len(loaded.classes_)} labels, not {len(data.locations)}")
    cases = _cases(flags, data, training_rows)
    folding = _folding(flags, cases)
    carried = flags.cross_validates and bool(keep_choices or keep_model or loaded)
    if carried and keep_model and not multi_target:
        notes.append(
            f"These figures are inflated by a leak: as in Meka, {keep_model} keeps what it learnt in "
            "earlier folds, from this fold's test rows too. `pmpsl evaluate --meka` starts each fold afresh."
        )
    if multi_target:
        notes.append(
            "Meka's command line takes this classifier for a multi-target one, and reads only zeros from it. "
            "`pmpsl evaluate --meka` gives its real predictions."
        )
    if loaded is not None and "t" in given and not flags.cross_validates:
        notes.append(
            f"The model in {given['l']} is tested as it is. Meka 1.9.7 would first train it anew on -t."
        )
    threshold = 0.5 if multi_target else flags.threshold
    if fast and loaded is not None:
        raise InputError("the fast engine cannot run a model of -l: use --engine meka")
    return MekaExperiment(
        cases.name,
        replace(cases, notes=notes),
        folding,
        _fast_twin(words, data) if fast else MekaClassifier(join_words(words)),
        threshold=None if threshold == 0.5 else threshold,
        method=words[0].rpartition(".")[2],
        data=data,
        words=words,
        loaded=loaded,
        carried=carried,
        multi_target=multi_target,
    )


def _read(flags: Flags) -> tuple[Dataset, int]:
    """The rows of -t and then those of -T, and how many are of -t."""
    given, inverted = flags.given, "i" in flags.given and "T" in flags.given
    train, test = (
        _table(given[flag], flags, labelled=(flag == "t") != inverted) if flag in given else None
        for flag in ("t", "T")
    )
    if train is None or test is None:
        only = train or test
        assert only is not None
        return only, 0 if train is None else len(train)
    require_same_header(train, test, given["t"], given["T"])
    fitted = test if inverted else train  # its form, sparse or dense, decides the trees
    features = fitted.features[:0].followed_by(train.features).followed_by(test.features)
    ids = (train.ids or numbered(len(train))) + (test.ids or numbered(len(test)))
    unknown = np.vstack([np.zeros_like(t.labels) if t.unknown is None else t.unknown for t in (train, test)])
    both = Dataset(fitted.name, features, np.vstack([train.labels, test.labels]), train.locations)
    named = ids if train.ids or test.ids else None
    return replace(both, ids=named, unknown=unknown if unknown.any() else None), len(train)


def _table(path: str, flags: Flags, labelled: bool) -> Dataset:
    """Meka moves the labels of a relation name's ``-C -n`` to the front before it reads the flag -C."""
    table = read_table(path)
    if "C" not in flags.given:
        if not table.stated:
            raise table.origin.header_fault(
                "no labels are declared: give -C 14 for the first 14 attributes, or -C -14 for the last"
            )
        return table.dataset(table.label_columns(), labelled)
    if not (count := flags.whole("C", 0)):
        raise InputError("-C must be the number of labels, not 0")
    if table.stated < 0 < count:
        if count != -table.stated:
            raise table.origin.header_fault(
                f"the relation name says -C {table.stated}, and the command {count}"
            )
        count = table.stated
    return table.dataset(table.ends(count), labelled)


def _cases(flags: Flags, data: Dataset, training_rows: int) -> Cases:
    given = flags.given
    source = given.get("t") or given["T"]
    roles = {"t": "data", "T": "test", "l": "model"}
    ids = data.ids or numbered(training_rows) + numbered(len(data) - training_rows)
    return Cases(
        data_name(source),
        source,
        ids,
        data.locations,
        data.labels,
        Columns(),
        data.features,
        {"": data.features},
        training_rows,
        {"kind": "meka", "labels": list(data.locations), "C": given.get("C")},
        {role: sha256(given[flag]) for flag, role in roles.items() if flag in given},
    )


def _folding(flags: Flags, cases: Cases) -> Folding:
    given, rows, seed = flags.given, len(cases), flags.whole("s", 0)
    if flags.cross_validates:
        count = flags.whole("x", 10)
        if not 2 <= count <= rows:
            raise InputError.at(cases.source, None, f"-x must be from 2 to its {rows:,} rows, not {count}")
        found = fold_cases(
            cases, Splitting(JACKKNIFE if count == rows else count, shuffle="R" in given), seed
        )
        return found._replace(notes=[note.replace("--shuffle", "-R") for note in found.notes])
    order, settings = np.arange(rows), {"seed": seed, "shuffle": "R" in given, "inverted": "i" in given}
    if "R" in given:
        order[: cases.training_rows] = shuffled_rows(cases.training_rows, seed)
    kind, cut = ("test", cases.training_rows) if "T" in given else ("split", flags.training_rows(rows))
    held = np.arange(cut) if "i" in given else np.arange(cut, rows)
    if len(held) == rows and "l" not in given:  # with either side empty, Meka trains on all and tests nothing
        held = held[:0]
    return Folding([Fold(0, order, held)], settings | {"cv": kind, "training_rows": cut})


@calls_java
def _fast_twin(words: list[str], data: Dataset) -> FastRAkEL:
    """The fast engine, if Meka reads these words as it reads the engine's own, apart from -num-slots."""
    asked = build(words)
    if asked.getClass().getSimpleName() == "RAkEL":
        forest = asked.getClassifier()
        if forest.getClass().getSimpleName() == "RandomForest":
            forest.setNumExecutionSlots(1)
            twin = FastRAkEL(
                *map(int, (asked.getK(), asked.getM(), forest.getNumIterations(), asked.getSeed()))
            )
            if list(asked.getOptions()) == list(build(twin.meka_words(len(data.locations))).getOptions()):
                twin.check(data.features)
                return twin
    raise InputError(
        "the fast engine matches only RAkEL over RandomForest, with any -M, -k, -S and number of trees, the "
        "forest's -S one more than RAkEL's, and defaults for the rest: use --engine meka"
    )
