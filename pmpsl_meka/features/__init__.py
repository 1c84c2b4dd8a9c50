"""Proteins to numbers: GO encodings, homology transfer and text."""
