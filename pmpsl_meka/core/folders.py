"""Where the package keeps what it downloads."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """``PMPSL_CACHE``, or the user's cache folder."""
    return Path(os.environ.get("PMPSL_CACHE") or user_cache_path("pmpsl-meka")).absolute()
