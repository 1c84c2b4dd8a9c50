"""Finding a protein language model: in a folder, or on the Hugging Face hub."""

import io
import re
from pathlib import Path
from typing import NamedTuple

from ..core.checksums import sha256
from ..core.errors import InputError, ServiceError
from ..core.listener import Listener

CONFIG, WEIGHTS = "config.json", "model.safetensors"


class Release(NamedTuple):
    """A hub name or a folder, the hub's commit, and the SHA-256 of the weights. The last two may be empty."""

    name: str
    revision: str = ""
    checksum: str = ""


DEFAULT = Release(
    "facebook/esm2_t12_35M_UR50D",
    "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
)
_PINNED = (
    DEFAULT,
    Release(
        "facebook/esm2_t6_8M_UR50D",
        "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
        "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189",
    ),
    Release(
        "facebook/esm2_t33_650M_UR50D",
        "08e4846e537177426273712802403f7ba8261b6c",
        "a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
    ),
)


def identify(name: str | None, listener: Listener) -> Release:
    """The release that a user means by a folder or a hub name. Only a name that is not pinned is fetched."""
    if name is None:
        return DEFAULT
    if Path(name).is_dir():
        return Release(str(Path(name).absolute()), "", _checksum(Path(name)))
    if pinned := [release for release in _PINNED if release.name == name]:
        return pinned[0]
    folder = _download(Release(name), listener)
    return Release(name, folder.name, _checksum(folder))


def portable(release: Release) -> Release:
    """The hub's release of the same weights, if one is pinned: other machines can fetch that."""
    return next((pinned for pinned in _PINNED if pinned.checksum == release.checksum), release)


def locate(release: Release, listener: Listener) -> Path:
    """The folder of the release's files, fetched if need be, and checked."""
    folder = _download(release, listener) if release.revision else Path(release.name)
    if _checksum(folder) != release.checksum:
        weights = (folder / WEIGHTS).resolve()
        raise InputError.at(weights, None, f"is damaged, or is not the weights of {release.name}: remove it")
    return folder


def _checksum(folder: Path) -> str:
    if missing := [name for name in (CONFIG, WEIGHTS) if not (folder / name).is_file()]:
        advice = f"--language-model names a folder with ESM-2's {CONFIG} and {WEIGHTS}"
        raise InputError.at(folder, None, f"has no {missing[0]}: {advice}")
    return sha256(folder / WEIGHTS)


def _download(release: Release, listener: Listener) -> Path:
    """The hub's client resumes, and asks nothing of the network about a commit that it has cached."""
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", release.name):
        raise InputError(f"the language model {release.name!r} is neither a folder nor a name on the hub")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        def __init__(self, **options: object) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: object, **__: object) -> None:
            if megabytes := int(self.total or 0) >> 20:
                listener.progress(f"Downloading {release.name}, MB", int(self.n) >> 20, megabytes)

    try:
        config = hf_hub_download(release.name, CONFIG, revision=release.revision or None, tqdm_class=Bar)
        folder = Path(config).parent
        hf_hub_download(release.name, WEIGHTS, revision=folder.name, tqdm_class=Bar)
    except Exception as error:  # the client also lets through the errors of its HTTP and storage libraries
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        advice = f"with no network, --language-model names a folder that holds its {CONFIG} and {WEIGHTS}"
        raise ServiceError(f"cannot fetch the language model {release.name} ({cause}): {advice}") from error
    return folder
