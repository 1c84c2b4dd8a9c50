"""Evidence from the sequence: a protein language model, and signals that are read off by rule."""

from .encoder import SequenceEncoder, Sequences

__all__ = ["SequenceEncoder", "Sequences"]
