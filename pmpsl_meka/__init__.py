"""Protein subcellular localization from GO annotations, with Meka's RAkEL."""

__version__ = "1.0.0"
