"""How a workflow tells of its progress without printing."""


class Listener:
    """Hears a workflow while it runs. This one is silent; the command line's shows all on standard error."""

    def note(self, text: str) -> None:
        """Something that the user should know, said as soon as it is known."""

    def progress(self, task: str, done: int, total: int | None) -> None:
        """``done`` of ``total`` steps of ``task`` are finished."""
