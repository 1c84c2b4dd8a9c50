"""Fitting a whole model on all of its cases, to keep it."""

from dataclasses import dataclass

from ..core.datasets import Dataset
from ..core.errors import InputError
from ..core.estimator import Classifier
from ..core.listener import Listener
from ..core.options import File, Learning
from ..core.table import Table, Tabular
from ..models.encoded import Encoded
from ..models.fast import FastRAkEL
from ..models.learners import coverage_notes, fast_twin, in_meka, one_learner, require_same_votes
from ..models.meka import BridgedClassifier, MekaRAkEL
from ..models.trained import TrainedModel, fingerprint
from ..models.verification import check_fit
from .cases import Cases

_PROBED_ROWS = 300


@dataclass(eq=False)
class Training(Tabular):
    """``sizes`` has the number of training rows in each location."""

    model: TrainedModel
    rows: int
    locations: tuple[str, ...]
    sizes: list[int]
    notes: list[str]

    def table(self) -> Table:
        return Table(("location", "rows"), list(zip(self.locations, self.sizes, strict=True)))

    def to_dict(self) -> dict[str, object]:
        return {"rows": self.rows, "locations": list(self.locations), "notes": self.notes}


def train_on(cases: Cases, learning: Learning, meka_model: File | None, listener: Listener) -> Training:
    """Fit, and write Meka's own file to ``meka_model`` if that is given."""
    if (classifier := cases.evidence.rule()) is None:
        classifier = one_learner(
            learning, len(cases.locations), cases.vote, seed_has_other_use=bool(cases.proteins)
        )
    else:
        learning.refuse("to this kind of evidence, which needs no classifier of Meka's")
    if isinstance(classifier, BridgedClassifier) and meka_model is None:
        classifier.require_storable(len(cases.locations))
    model = Encoded(cases.evidence, classifier, learning.balance)
    listener.progress("training", 0, 1)
    encoder, features, labels = model.encode(cases.rows, cases.labels)
    model.take(encoder, _fit(classifier, cases.dataset(features, labels), learning.verify != 0, meka_model))
    listener.progress("training", 1, 1)
    prints = sorted({fingerprint(protein.sequence) for protein in cases.proteins if protein.sequence})
    settings = {
        key: value
        for key, value in {**cases.settings, **classifier.get_params()}.items()
        if value is not None
    }
    accessions = tuple(protein.accession for protein in cases.proteins)
    trained = TrainedModel(model, cases.locations, accessions, tuple(prints), settings, cases.inputs)
    notes = [*cases.notes, *coverage_notes(classifier, cases.locations, cases.name)]
    notes += [
        f"{name} borrows from {d.accession}, at {d.identity:.0%} identity."
        for name, d in cases.donors.items()
    ]
    if cases.settings.get("features", "linear") != "linear":
        notes.append(
            f"--features {cases.settings['features']} has no model for proteins without component terms."
        )
    return Training(trained, len(cases), cases.locations, cases.labels.sum(axis=0).tolist(), notes)


def _fit(classifier: Classifier, table: Dataset, verify: bool, meka_model: File | None) -> Classifier:
    """The classifier to keep, fitted in Meka, in the fast engine, or in both.

    Meka's trees can be had only through Java serialization, so where the fast engine has the same, a model
    keeps those. Whenever both ran, their trees are compared.
    """
    kept = fast_twin(classifier, table.features) or classifier
    meka = in_meka(classifier) if verify or meka_model or not isinstance(classifier, FastRAkEL) else kept
    if meka_model and not isinstance(meka, BridgedClassifier):
        raise InputError(
            "--meka-model does not apply to this kind of evidence, which needs no classifier of Meka's"
        )

    # One after the other, since side by side Meka would keep half of the cores for all of its longer fit.
    for engine in [kept] if meka is kept else [meka, kept]:
        if isinstance(engine, BridgedClassifier):
            engine.fit_dataset(table)  # so that Meka's own file has the columns' names
        else:
            engine.fit(table.features, table.labels)
    if isinstance(kept, FastRAkEL) and isinstance(meka, MekaRAkEL):
        check_fit(kept, meka, table.features, "the trained model")
        probes = table.features[:: len(table) // _PROBED_ROWS + 1]
        require_same_votes(
            kept.decision_function(probes), meka.decision_function(probes), "the trained model"
        )
    if meka_model and isinstance(meka, BridgedClassifier):
        meka.save_meka_model(meka_model)
    return kept
