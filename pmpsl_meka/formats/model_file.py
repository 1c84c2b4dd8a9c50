"""The model file: a NumPy ``.npz`` archive of plain arrays and one JSON text. Opening it runs no code."""

import json
import zipfile
import zlib
from tokenize import TokenError
from typing import Any, cast

import numpy as np

from ..core import limits
from ..core.checksums import require_regular_file
from ..core.errors import InputError
from ..core.state import State, nest, part_of
from .files import PathArg, replacing

FORMAT = "pmpsl-meka model"
FORMAT_VERSION = 2

_HEADER = "header"
_DAMAGE = (
    ValueError,
    KeyError,
    EOFError,
    RuntimeError,
    MemoryError,
    SyntaxError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


def write_model(path: PathArg, state: State) -> None:
    """Write whole or not at all. Arrays become members of the archive, and the rest the JSON text."""
    arrays: dict[str, Any] = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    plain = {name: value for name, value in state.items() if name not in arrays}
    header = json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION, **plain}).encode()
    arrays[_HEADER] = np.frombuffer(header, dtype=np.uint8)
    with replacing(path) as stream:
        np.savez_compressed(stream, allow_pickle=False, **arrays)


def read_model(path: PathArg) -> State:
    require_regular_file(path)
    try:
        with open(path, "rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:  # noqa: PTH123
            _check_size(path, cast(zipfile.ZipFile, archive.zip))
            header = json.loads(bytes(archive[_HEADER]))
            _check_format(path, header)
            state = header | {name: archive[name] for name in archive.files if name != _HEADER}
    except InputError:
        raise
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise InputError.at(
            path, None, "is not a model from `pmpsl train`, or is cut off or damaged"
        ) from error
    return _from_version_1(state) if state["format_version"] == 1 else state


def _from_version_1(old: State) -> State:
    """Version 1 named no kinds: the parts that a file had told them."""
    settings = old["settings"] if isinstance(old.get("settings"), dict) else {}
    classifier = settings | {"kind": "forests"}
    if state := part_of("text", old):
        evidence, classifier = settings | {"kind": "abstracts"}, settings | {"kind": "text rule"}
    elif old.get("columns"):
        evidence, state = {"kind": "columns"}, {"names": old["columns"], "categories": {}}
    else:
        evidence = {"kind": "linear" if settings.get("features") == "linear" else "ratio"}
        state = part_of("encoder", old) | {name: old.get(name) for name in ("term_names", "successors")}
    return {
        **{name: old.get(name) for name in ("locations", "trained_on", "settings", "inputs")},
        "fingerprints": [],
        "kinds": {"evidence": evidence, "classifier": classifier},
        **nest("evidence", state),
        **nest("classifier", part_of("voter", old)),
    }


def _check_size(path: PathArg, archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > limits.MAX_MODEL_BYTES:
        raise InputError.at(
            path, None, f"over the limit of {limits.MAX_MODEL_BYTES // 2**20:,} MB, decompressed"
        )


def _check_format(path: PathArg, header: object) -> None:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError.at(path, None, "is not a model from `pmpsl train`")
    if header.get("format_version") not in range(1, FORMAT_VERSION + 1):
        found = f"has format version {header.get('format_version')}, not one up to {FORMAT_VERSION}"
        raise InputError.at(path, None, f"{found}: upgrade pmpsl-meka")
