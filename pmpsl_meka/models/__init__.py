"""Estimators with ``fit`` and ``predict``."""
