"""The sequence as evidence."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, cast

import numpy as np
from sklearn.base import clone

from ...core.blas import one_blas_thread
from ...core.datasets import Bools, Floats, Indices, as_labels
from ...core.errors import InputError
from ...core.listener import Listener
from ...core.parallel import parallel_map
from ...core.proteins import Protein
from ...core.state import State, nest, numbers, part_of, require, strings
from ...services.language_model import Release, identify, portable
from ..evidence import Context, Reasons, Remark
from ..stacking import Families, Stack, Stacked, log_odds
from .embeddings import RECIPE, Halves, embed
from .esm import Singles
from .network import LEVELS, Levels, Network, fit_network, joined
from .signals import FINDINGS, SIGNALS, Reading, signals

#: The reason for a location that no finding accounts for.
GENERAL_REASON = "the sequence as a whole, more than any one signal"

# The few signals would be lost among the many values of the embedding.
_SIGNAL_WEIGHT = 2.0
# A finding is a reason if a location's odds would be a third lower without it, and no other dwarfs it.
_LEAST_EFFECT, _LEAST_SHARE = 0.4, 0.4
# As if so many more proteins had shown that a finding changes nothing.
_DOUBT = 5.0
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Sequences:
    """Prepared sequences. Row i is entry ``entries[i]`` of the tables, or -1 if it has no sequence.

    :ivar values: each entry's embedding, then its signals
    """

    entries: Indices
    families: Families
    texts: list[str]
    values: Halves
    release: Release
    #: The last network that judged these rows, its sums by block and its chances. A call needs them often.
    judged: list[tuple[Network, list[Singles], Floats]] = field(default_factory=list, init=False)

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, rows: Indices | slice, /) -> Self:
        return replace(self, entries=self.entries[rows], families=self.families[rows])

    def blocks(self) -> list[Indices]:
        """The rows that have a sequence, in pieces that take little memory as floats."""
        rows = np.flatnonzero(self.entries >= 0)
        return [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]

    def values_of(self, rows: Indices) -> Singles:
        return self.values[self.entries[rows]].astype(np.float32)


@dataclass(eq=False, repr=False)
class SequenceEncoder(Stacked):
    """Each location's chance, from a protein language model and from signals that are read off by rule.

    ``X`` is a list of proteins, each a :class:`Protein` or a sequence. ``fit_transform`` encodes each fifth
    of the families with a network that learned from the other four; ``transform`` uses the mean of the five.

    :param language_model: an ESM-2 model's folder or its name on the Hugging Face hub; by default the one of
        the fit, or before a fit that with 35 million weights
    :param seed: decides the fifths and the networks' starts
    """

    reads = ("sequence",)
    # With less, a call of two locations is right less often than one of them alone, and RAkEL undoes it.
    exact_worth = 1.5

    language_model: str | None = None
    seed: int = 0

    def prepare(self, X: object, context: Context | None = None) -> Sequences:
        if isinstance(X, Sequences):
            return X
        listener, places = (context or Context()).listener, dict[str, int]()
        texts = [_sequence(row) for row in cast(list[object], X)]
        entries = np.array([places.setdefault(text, len(places)) if text else -1 for text in texts], np.intp)
        if not places:
            return Sequences(entries, Families.of(texts), [], np.empty((0, 0), np.float16), Release(""))
        release = self._release(listener)
        measured = np.array([signals(text).astype(np.float16) for text in places])
        values = np.hstack([embed(list(places), release, listener), measured])
        return Sequences(entries, Families.of(texts), list(places), values, release)

    def supported(self, X: object) -> Bools:
        return np.repeat(self.prepare(X).entries[:, np.newaxis] >= 0, self.sets_.shape[1], axis=1)

    def explain(self, X: object, called: Bools) -> Reasons:
        """The findings without which a location would be less likely, the strongest first.

        To take a finding away is to take from all inputs what goes with it in the training proteins, since
        the language model sees it too.
        """
        rows = self._fitting(X)
        reasons: Reasons = [{} for _ in range(len(rows))]
        for block, sums in zip(rows.blocks(), self._judge(rows)[0], strict=True):
            odds, effects = self._odds(sums), np.zeros((len(block), self.sets_.shape[1], len(FINDINGS)))
            for finding, found in enumerate(rows.values[rows.entries[block], -len(FINDINGS) :].T > 0):
                effects[found, :, finding] = odds[found] - self._odds(sums[found] - self.shifts_[finding])
            places, labels = np.nonzero(called[block])
            effects = effects[places, labels]
            least = np.maximum(_LEAST_EFFECT, _LEAST_SHARE * effects.max(axis=1, keepdims=True))
            strongest = np.argsort(-effects)[:, :3]
            strongest[np.take_along_axis(effects, strongest, axis=1) < least] = -1
            for row, label, best in zip(
                block[places].tolist(), labels.tolist(), strongest.tolist(), strict=True
            ):
                words = [FINDINGS[n](Reading(rows.texts[rows.entries[row]])) for n in best if n >= 0]
                reasons[row][label] = words or [GENERAL_REASON]
        return reasons

    def remarks(self, X: object) -> list[Remark]:
        kinds = Remark(excuse="no sequence"), Remark("sequence")
        return [kinds[entry >= 0] for entry in self.prepare(X).entries.tolist()]

    def to_state(self) -> State:
        self.require_fitted()
        network = self.network_._asdict() | {"first": self.network_.first.astype(np.float16)}
        return {
            "recipe": RECIPE,
            "release": list(self.release_),
            "named": self.named_,
            **self._sets_state(),
            "middle": self.middle_,
            "scale": self.scale_,
            "shifts": self.shifts_,
            **nest("network", network),
            **nest("stack", self.stack_._asdict()),
        }

    def restore(self, state: State, labels: int) -> Self:
        def singles(name: str, *shape: int) -> Singles:
            values = numbers(state, name, *shape)
            require(bool((np.abs(values) < 1e9).all()), name)
            return values.astype(np.float32)

        require(state.get("recipe") == RECIPE, "recipe")
        release = strings(state.get("release"), "release")
        require(
            len(release) == 3 and bool(re.fullmatch("([0-9a-f]{40})?/[0-9a-f]{64}", "/".join(release[1:]))),
            "release",
        )
        self.release_, self.named_ = Release(*release), str(state.get("named"))
        self._restore_sets(state, labels)
        first = singles("network.first", -1, -1)
        inputs, hidden = first.shape
        self.network_ = Network(
            first,
            singles("network.offsets", hidden),
            singles("network.second", hidden, labels),
            singles("network.bias", len(self.sets_)),
        )
        self.middle_, self.scale_ = singles("middle", inputs), singles("scale", inputs)
        self.shifts_ = singles("shifts", len(FINDINGS), hidden)
        self.stack_ = Stack.from_state(part_of("stack", state), 1, self.sets_)
        return self

    def _release(self, listener: Listener) -> Release:
        name = None if self.language_model is None else str(self.language_model)
        if not hasattr(self, "release_"):
            return identify(name, listener)
        # Since the fit, its folder may have gone, or its name on the hub have moved on to other weights.
        if name is None or (name == self.named_ and not Path(name).is_dir()):
            return self.release_
        self._require_own(release := identify(name, listener))
        return release

    def _learn(self, X: object, y: object, folds: Indices | None) -> Floats:
        rows = clone(self).prepare(X)
        set_of_row = self._learn_sets(as_labels(y, len(rows)))
        if not rows.blocks():
            raise InputError("no training protein has a sequence")
        folds = rows.families.folds(self.seed) if folds is None else folds
        self.release_, self.named_ = portable(rows.release), str(self.language_model or "")
        present = np.concatenate(rows.blocks())
        self._standardize(rows)
        levels = np.vstack([self._levels(rows, block) for block in rows.blocks()])
        targets, parts = set_of_row[present], np.asarray(folds)[present]
        # A protein that comes again, as with other terms, counts once.
        distinct = np.unique(np.c_[rows.entries[present], targets], axis=0, return_index=True)[1]
        distinct = np.sort(distinct[targets[distinct] >= 0])
        chances = np.empty((len(present), self.sets_.shape[1]))

        def fit(part: int) -> Network:
            seed, held_out = (self.seed + part) % 2**32, parts == part
            network = fit_network(levels, self.sets_, targets, distinct[~held_out[distinct]], seed)
            chances[held_out] = network.chances(network.sums(levels[held_out]), self.sets_)
            return network

        with one_blas_thread():
            self.network_ = joined(parallel_map(fit, np.unique(parts).tolist()))
        self.stack_ = Stack.fit([chances], self.sets_, targets)
        self.shifts_ = self._shifts(rows, levels)
        set_chances = np.zeros((len(rows), len(self.sets_)))
        set_chances[present] = self.stack_.set_chances([chances], self.sets_)
        return set_chances

    def _standardize(self, rows: Sequences) -> None:
        blocks = rows.blocks()
        count = sum(map(len, blocks))
        self.middle_ = np.sum([rows.values_of(block).sum(axis=0) for block in blocks], axis=0) / count
        squares = np.sum(
            [((rows.values_of(block) - self.middle_) ** 2).sum(axis=0) for block in blocks], axis=0
        )
        spread = np.sqrt(squares / count)
        # What never varied in training has only its random starting weights.
        self.scale_ = np.where(spread > 1e-4, LEVELS / (spread + 1e-4), 0)
        self.scale_[-SIGNALS:] *= _SIGNAL_WEIGHT

    def _levels(self, rows: Sequences, block: Indices) -> Levels:
        return np.clip(np.rint((rows.values_of(block) - self.middle_) * self.scale_), -127, 127).astype(
            np.int8
        )

    def _shifts(self, rows: Sequences, levels: Levels) -> Singles:
        """What each finding adds to the hidden layer's sums, by regression on all findings at once."""
        found = rows.values[np.concatenate([rows.entries[b] for b in rows.blocks()]), -len(FINDINGS) :]
        centred = found - found.mean(axis=0, dtype=np.float32)
        starts = range(0, len(levels), _BLOCK)
        moments = sum(centred[n : n + _BLOCK].T @ levels[n : n + _BLOCK] for n in starts)
        slopes = np.linalg.solve(centred.T @ centred + _DOUBT * np.eye(len(FINDINGS)), moments)
        return (slopes @ self.network_.first / LEVELS).astype(np.float32)

    def _odds(self, sums: Singles) -> Floats:
        return log_odds(self._calibrated(sums) @ self.sets_)

    def _calibrated(self, sums: Singles) -> Floats:
        return self.stack_.set_chances([self.network_.chances(sums, self.sets_)], self.sets_)

    def _set_chances(self, X: object) -> Floats:
        return self._judge(self._fitting(X))[1]

    def _judge(self, rows: Sequences) -> tuple[list[Singles], Floats]:
        for network, sums, set_chances in tuple(rows.judged):
            if network is self.network_:
                return sums, set_chances
        sums, set_chances = [], np.zeros((len(rows), len(self.sets_)))
        for block in rows.blocks():
            sums.append(self.network_.sums(self._levels(rows, block)))
            set_chances[block] = self._calibrated(sums[-1])
        rows.judged[:] = [(self.network_, sums, set_chances)]
        return sums, set_chances

    def _fitting(self, X: object) -> Sequences:
        """``X``, prepared by the language model of the fit."""
        self.require_fitted()
        rows = self.prepare(X)
        if rows.texts:
            self._require_own(rows.release)
            require(rows.values.shape[1] == len(self.middle_), "middle")
        return rows

    def _require_own(self, release: Release) -> None:
        if release.checksum != self.release_.checksum:
            raise InputError(
                f"the model was trained with {self.release_.name}, and {release.name} has other weights"
            )


def _sequence(row: object) -> str:
    if not isinstance(row, Protein | str):
        raise InputError(f"each protein must be a Protein or a sequence, not {str(row)[:40]!r}")
    return (row.sequence if isinstance(row, Protein) else row).upper()
