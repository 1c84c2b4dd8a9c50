"""The fast engine: RAkEL over Weka's RandomForest in NumPy and Numba, with the same votes as Meka."""

from .forests import Forests
from .rakel import FastRAkEL

__all__ = ["FastRAkEL", "Forests"]
