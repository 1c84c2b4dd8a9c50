"""What ``train`` saves and ``predict`` uses: a whole model, with the names of what it was trained on."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from .. import __version__
from ..core.calls import Call, Calls
from ..core.datasets import Bools, Dataset, Rows
from ..core.errors import InputError
from ..core.estimator import Classifier
from ..core.predictions import numbered
from ..core.proteins import Protein
from ..core.state import State, mapping, nest, part_of, require, strings
from ..features.evidence import Context, Evidence
from ..formats.files import PathArg
from ..formats.identifiers import split_accession
from ..formats.model_file import read_model, write_model
from .encoded import Encoded
from .kinds import build, describe

#: Queries are judged a block at a time, of at most so many rows, and so many rows times locations.
_BLOCK_ROWS, _BLOCK_CELLS = 25_000, 1_500_000
# A large query has millions of confidences, but only these values.
_THOUSANDTHS = np.array([count / 1000 for count in range(1001)], dtype=object)


def fingerprint(sequence: str) -> str:
    """A short stand-in for a sequence, by which a model knows a training protein under another id."""
    return hashlib.blake2b(sequence.encode(), digest_size=6).hexdigest()


@dataclass(eq=False, repr=False)
class TrainedModel:
    """A fitted model of any kind of evidence.

    :ivar trained_on: the accessions of the training proteins, and ``fingerprints`` those of their sequences
    :ivar settings: the options that it was trained with, and ``inputs`` the checksums of its files
    """

    model: Encoded
    locations: tuple[str, ...]
    trained_on: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()
    settings: State = field(default_factory=dict)
    inputs: State = field(default_factory=dict)

    @property
    def reads(self) -> tuple[str, ...]:
        """The fields of :class:`Protein` that it judges by; none if it takes features."""
        return self.model.encoder_.reads

    def predict(
        self,
        proteins: Sequence[Protein] | Dataset,
        min_confidence: float | None = None,
        context: Context | None = None,
    ) -> Calls:
        """A call for each protein, withheld if it is less likely than ``min_confidence`` to be right."""
        if not 0 <= (least := min_confidence or 0) <= 1:
            raise InputError(f"--min-confidence must be from 0 to 1, not {least}")
        rows: Sequence[Protein] | Rows = proteins.features if isinstance(proteins, Dataset) else proteins
        if isinstance(proteins, Dataset):
            proteins = [Protein(name) for name in proteins.ids or numbered(len(proteins))]
        if not all(isinstance(protein, Protein) for protein in proteins):
            raise InputError(
                "predict takes a list of Protein, as read_proteins(path).proteins is, or a Dataset"
            )
        if self.reads == ("annotations",):  # Terms take little room, and each table needs a glossary.
            rows = self.model.prepare(rows, context)
        step, calls = min(_BLOCK_ROWS, _BLOCK_CELLS // len(self.locations)), list[Call]()
        for start in range(0, len(proteins), step):
            calls += self._calls(proteins[start : start + step], rows[start : start + step], least, context)
        accessions, sequences = set(self.trained_on), set(self.fingerprints)
        for call, protein in zip(calls, proteins, strict=True):
            call.in_training = (
                call.id in accessions
                or split_accession(call.id)[0] in accessions
                or (bool(protein.sequence) and fingerprint(protein.sequence) in sequences)
            )
        return Calls(self.locations, calls)

    def _calls(
        self, proteins: Sequence[Protein], X: object, least: float, context: Context | None
    ) -> Iterator[Call]:
        names, evidence, rows = self.locations, self.model.encoder_, self.model.prepare(X, context)
        found = self.model.assess(rows)
        called = found.calls(self.model.assign(found.scores))
        certainty = evidence.certainty(rows, called)
        if certainty is None and evidence.probabilities(rows[:1]) is not None:
            certainty = np.where(called, found.confidence, 1 - found.confidence).prod(axis=1)
        if certainty is None and least:
            raise InputError("--min-confidence does not apply to this model, which has votes but no chances")
        wholes = [None] * len(called) if certainty is None else certainty.round(3).tolist()
        confidence = _THOUSANDTHS[np.rint(1000 * found.confidence).astype(int)].tolist()
        columns = (called.tolist(), confidence, wholes, evidence.explain(rows, called))
        for row, (protein, remark, chosen, sure, whole, why) in enumerate(
            zip(proteins, evidence.remarks(rows), *columns, strict=True)
        ):
            call = Call(protein.accession, note=remark.excuse, name=protein.name, known=protein.locations)
            if not remark.excuse:
                call.evidence, call.case = remark.evidence, remark.case
                call.confidence = dict(zip(names, sure, strict=True))
                if not (predicted := tuple(compress(names, chosen))):
                    call.note = self._no_call(sure, found.supported[row])
                elif least and whole < least:
                    call.note, call.call_confidence = f"withheld as too unsure: {';'.join(predicted)}", whole
                else:
                    call.predicted, call.call_confidence = predicted, whole
                    call.reasons = {names[label]: reasons for label, reasons in why.items()}
            yield call

    def _no_call(self, confidence: list[float], supported: Bools) -> str:
        best = confidence.index(max(confidence))
        cause = (
            "no location won the vote" if supported[best] else "nothing but the prior speaks for a location"
        )
        return f"{cause}; the likeliest is {self.locations[best]}"

    def to_state(self) -> State:
        evidence, classifier = self.model.encoder_, self.model.classifier_
        return {
            "package_version": __version__,
            **{name: value for name, value in vars(self).items() if name != "model"},
            "kinds": {"evidence": describe(evidence), "classifier": describe(classifier)},
            **nest("evidence", evidence.to_state()),
            **nest("classifier", classifier.to_state()),
        }

    @classmethod
    def from_state(cls, state: State) -> "TrainedModel":
        locations = strings(state.get("locations"), "locations")
        require(0 < len(locations) == len(set(locations)), "locations")
        parts = []
        for name, role in (("evidence", Evidence), ("classifier", Classifier)):
            part = build(mapping(state, "kinds").get(name), "kinds")
            require(isinstance(part, role), "kinds")
            parts.append(part.restore(part_of(name, state), len(locations)))
        return cls(
            Encoded(*parts).take(*parts),
            locations,
            strings(state.get("trained_on"), "trained_on"),
            strings(state.get("fingerprints"), "fingerprints"),
            mapping(state, "settings"),
            mapping(state, "inputs"),
        )

    def save(self, path: PathArg) -> None:
        write_model(path, self.to_state())

    @classmethod
    def load(cls, path: PathArg) -> "TrainedModel":
        state = read_model(path)
        try:
            return cls.from_state(state)
        except ValueError as error:
            raise InputError.at(path, None, str(error)) from error

    def __repr__(self) -> str:
        return f"<TrainedModel of {len(self.locations)} locations: {self.model!r}>"
