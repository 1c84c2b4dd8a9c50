"""The kinds of evidence and of classifiers, by the names that options and model files give them."""

from dataclasses import fields
from importlib import import_module
from typing import Any

from ..core.errors import InputError
from ..core.estimator import Estimator
from ..core.state import State, require

#: What ``--using`` takes. ``go`` stands for the encoding that ``--features`` names.
USING = {"sequence": "features.sequence.SequenceEncoder"}
ENCODINGS = {"linear": "features.linear.LinearEncoder", "ratio": "features.ratio.RatioEncoder"}
_KINDS = {
    **USING,
    **ENCODINGS,
    "combined": "features.combined.Combined",
    "columns": "features.columns.Columns",
    "abstracts": "models.abstracts.Abstracts",
    "forests": "models.fast.rakel.FastRAkEL",
    "rakel": "models.meka.MekaRAkEL",
    "meka": "models.meka.MekaClassifier",
    "text rule": "models.abstracts.TextRule",
}


def make(kind: str, **offered: object) -> Any:
    """An estimator of this kind, with those of the offered parameters that it has."""
    module, _, name = _KINDS[kind].rpartition(".")
    chosen = getattr(import_module(f"..{module}", __package__), name)
    return chosen(**{part.name: offered[part.name] for part in fields(chosen) if part.name in offered})


def describe(estimator: Estimator) -> State:
    """An estimator's kind and parameters, as JSON can hold them."""
    name = type(estimator).__name__
    kind = next((kind for kind, place in _KINDS.items() if place.endswith(f".{name}")), None)
    if kind is None:
        raise InputError(
            f"a model with a {name} cannot be saved: a model file holds only kinds that run no code"
        )
    return {"kind": kind} | {
        key: list(map(describe, value)) if isinstance(value, tuple) else value
        for key, value in estimator.get_params(deep=False).items()
    }


def build(description: object, part: str) -> Any:
    """The unfitted estimator that :func:`describe` described."""
    found: State = description if isinstance(description, dict) else {}
    require(str(found.get("kind")) in _KINDS, part)
    return make(
        found["kind"],
        **{
            key: tuple(build(item, part) for item in value) if isinstance(value, list) else value
            for key, value in found.items()
            if key != "kind"
        },
    )
