"""The page of ``predict --report``."""

from .page import write_calls_report

__all__ = ["write_calls_report"]
