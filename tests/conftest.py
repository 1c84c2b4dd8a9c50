import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

if (SHARED / "paper").is_dir():
    os.environ.setdefault("PMPSL_DATA", str(SHARED / "paper"))


def require(available, what):
    """Skip a test on a machine that lacks something, except in CI, where nothing may be skipped."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of data that may not be shipped."""
    require(SHARED.is_dir(), "the data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def paper_data():
    """The authors' files, in their layout."""
    require(os.environ.get("PMPSL_DATA"), "the authors' files in the folder named by PMPSL_DATA")
    return Path(os.environ["PMPSL_DATA"])
