"""Folds, the resumable parallel runner, run folders and comparison."""
