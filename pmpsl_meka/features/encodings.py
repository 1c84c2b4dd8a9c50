"""The GO encodings by the names that ``--features`` and model files give them."""

from ..core.errors import InputError
from .encoder import GOEncoder
from .ratio import RatioEncoder

DEFAULT_FEATURES = "linear"


def make_encoder(name: str, seed: int = 0) -> GOEncoder:
    if name == "linear":
        from .linear import LinearEncoder

        return LinearEncoder(seed)
    if name not in ("ratio", "paper"):
        raise InputError(f"there is no GO encoding named {name!r}")
    return RatioEncoder(leave_own_out=name == "ratio")
