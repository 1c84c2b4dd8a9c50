"""The models that come with the package. ``scripts/ready_models.py`` makes them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.listener import Listener
from ..core.proteins import Protein

if TYPE_CHECKING:
    from ..core.datasets import Floats
    from .trained import TrainedModel

FOLDER = Path(__file__).parents[1] / "ready"
#: The files that make up each model. The eukaryotes differ only in how they weigh their evidence.
FILES = {
    "animal": ("eukaryote", "animal"),
    "plant": ("eukaryote", "plant"),
    "fungus": ("eukaryote", "fungus"),
    "gram-negative": ("gram-negative",),
    "gram-positive": ("gram-positive",),
}
READY = tuple(FILES)

_SAMPLE = 1000
_LOOKS = {"animal": "an animal", "plant": "a plant", "fungus": "a fungus"}


def load_ready(name: str) -> "TrainedModel":
    """One of :data:`READY`. It fetches its language model when it first meets a sequence."""
    from ..formats.model_file import read_model
    from .trained import TrainedModel

    if name not in FILES:
        raise InputError(f"the ready models are {', '.join(READY)}, not {name!r}")
    parts = [read_model(FOLDER / f"{part}.npz") for part in FILES[name]]
    return TrainedModel.from_state({key: value for part in parts for key, value in part.items()})


def organism_notes(model: "TrainedModel", proteins: Sequence[Protein]) -> list[str]:
    """A note if the proteins look like another kind of organism than the model's, with the model to use.

    After a prediction this takes no download and no embedding.
    """
    from ..formats.model_file import read_model
    from .organisms import BACTERIA, EUKARYOTES, kinds_with, verdict

    own = (kind,) if (kind := model.settings.get("organism")) in READY else kinds_with(model.locations)
    if not own:
        return []
    found = verdict(read_model(FOLDER / "organisms.npz"), proteins, _embeddings(model, proteins))
    if found is None or set(found.kinds) & set(own):
        return []

    def words(kinds: tuple[str, ...]) -> str:
        broad = {EUKARYOTES: "a eukaryote", BACTERIA: "a bacterium"}
        return broad.get(kinds) or _LOOKS.get(kinds[0], f"a {kinds[0].capitalize()} bacterium")

    return [
        f"These proteins look like those of {words(found.kinds)} ({found.votes:,} of the "
        f"{found.votes + found.against:,} that tell), but the model is for {words(own)}, so its calls may be "
        f"wrong. Use the ready model {' or '.join(found.kinds)}."
    ]


def _embeddings(model: "TrainedModel", proteins: Sequence[Protein]) -> "Floats | None":
    """The mean states of a sample, if the model reads sequences as the ready ones do."""
    evidence = model.model.encoder_
    sequences = [protein.sequence.upper() for protein in proteins if protein.sequence]
    releases = [getattr(part, "release_", None) for part in getattr(evidence, "parts", [evidence])]
    if not sequences or not any(releases):
        return None
    from ..features.sequence.embeddings import mean_states
    from ..services.language_model import DEFAULT

    sample = sequences[:: len(sequences) // _SAMPLE + 1]
    return mean_states(sample, DEFAULT, Listener()) if DEFAULT in releases else None
