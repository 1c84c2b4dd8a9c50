"""The package's errors. The command line prints any of them as one message, with no traceback."""

from os import PathLike


class PmpslError(Exception):
    """Something that the user can mend; the message says what and how."""


class InputError(PmpslError, ValueError):
    """A file, an array or an option that cannot be used."""

    @classmethod
    def at(cls, path: str | PathLike[str], line: int | None, cause: str) -> "InputError":
        """The error for a fault in a file, naming the line where one is to blame."""
        return cls(f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}")


class SetupError(PmpslError):
    """Java, a jar or an optional package is missing or damaged."""


class MekaError(PmpslError):
    """Meka or Weka threw an exception."""


class ServiceError(PmpslError):
    """A download failed."""


class VerificationError(PmpslError):
    """The fast engine and Meka gave different votes."""
