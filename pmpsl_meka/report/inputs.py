"""The page of a user's calls, with its model and inputs named but no path of the user's machine."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from .. import __version__
from ..core.calls import Calls
from ..core.checksums import sha256
from ..core.options import File, is_file, name_of
from ..models.trained import TrainedModel
from .calls import write_calls_report


def write_page(path: File, calls: Calls, model: TrainedModel, inputs: Mapping[str, object]) -> None:
    """``inputs`` has what the command was given, by role."""
    facts, notes = {}, calls.notes
    for role, source in inputs.items():
        if source is not None:
            name = Path(name_of(source)).name
            checksum = (
                f" (SHA-256 {sha256(source)[:16]})" if is_file(source) and Path(source).is_file() else ""
            )
            facts["GO terms" if role == "go" else role.replace("_", " ").capitalize()] = name + checksum
            notes = [note.replace(name_of(source), name) for note in notes]
    if model.trained_on:
        facts["Trained on"] = f"{len(model.trained_on):,} proteins in {len(model.locations)} locations"
    facts["Software"] = f"pmpsl-meka {__version__}"
    write_calls_report(path, replace(calls, notes=notes), facts, model.settings.get("organism"))
