"""Similar sequences: donors of GO terms, and groups of relatives."""

from .donors import Donor, find_donors
from .groups import relatives
from .search import MIN_COVERAGE, MIN_IDENTITY

__all__ = ["MIN_COVERAGE", "MIN_IDENTITY", "Donor", "find_donors", "relatives"]
