"""The commands. Each takes the arguments and options that its Python function's signature describes."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import click

import pmpsl_meka

from ..core.options import flag, option_of
from ..workflows.request import choices, members
from . import display
from .progress import TerminalListener


class Face(NamedTuple):
    """How a command differs from its function: what it prints, and the options of which it ``needs`` one."""

    show: Callable[[Any, display.Given], str] | None
    needs: tuple[str, ...] = ()


COMMANDS = {
    "predict": Face(display.calls, ("out", "report", "json")),
    "train": Face(display.training, ("out", "meka_model")),
    "evaluate": Face(display.study),
    "meka": Face(display.meka),
    "demo": Face(display.study),
    "reproduce": Face(display.study),
    "export": Face(display.export),
    "gui": Face(None),
    "score": Face(display.study),
    "compare": Face(display.comparison),
    "text": Face(display.study),
    "fetch": Face(display.download),
    "doctor": Face(display.diagnosis),
}


class _Command(click.Command):
    def __init__(self, name: str, face: Face) -> None:
        self.function, self.face = getattr(pmpsl_meka, name), face
        self.signature = inspect.signature(self.function).parameters
        self.options = {key: found for key, p in self.signature.items() if (found := option_of(p.annotation))}
        parameters = [self._parameter(key) for key in self.options]
        if face.show is not None:
            parameters.append(
                click.Option(["--json"], is_flag=True, help="Print one JSON object and nothing else.")
            )
        summary = self.function.__doc__.partition(":param")[0].replace("``", "")
        described = {
            self.options[p.name].metavar: self.options[p.name].help
            for p in parameters
            if isinstance(p, click.Argument)
        }
        help_text = "\n\n".join([summary.strip(), *(f"{key}: {text}" for key, text in described.items())])
        settings = {"allow_interspersed_args": not any(option.verbatim for option in self.options.values())}
        super().__init__(name, settings, params=parameters, help=help_text)

    def _parameter(self, name: str) -> click.Parameter:
        """An argument has a placeholder and no star before it. Every other parameter is an option."""
        parameter, option = self.signature[name], self.options[name]
        required = parameter.default is parameter.empty
        if parameter.kind is parameter.VAR_POSITIONAL:
            return click.Argument([name], nargs=-1, metavar=f"[{option.metavar}]...")
        if parameter.kind is not parameter.KEYWORD_ONLY and option.metavar:
            return click.Argument(
                [name], required=required, metavar=option.metavar if required else f"[{option.metavar}]"
            )
        kinds = set(members(parameter.annotation)) - {type(None)}
        if kinds == {bool}:
            return click.Option([flag(name), name], is_flag=True, help=option.help)
        return click.Option(
            [flag(name), name],
            type=next(iter(kinds)) if kinds in ({int}, {float}) else str,
            required=required,
            multiple=option.repeats or option.reads,
            metavar="|".join(choices(parameter.annotation)) or option.metavar or "FILE",
            help=option.help,
        )

    def invoke(self, ctx: click.Context) -> None:
        given = dict(ctx.params)
        if self.face.needs and not any(given[name] for name in self.face.needs):
            raise click.UsageError(f"give {' or '.join(map(flag, self.face.needs))}", ctx)
        as_json, arguments = given.pop("json", False), []
        for name, option in self.options.items():
            kind = self.signature[name].kind
            if kind is inspect.Parameter.VAR_POSITIONAL:
                arguments += given.pop(name)
            elif kind is not inspect.Parameter.KEYWORD_ONLY:
                arguments.append(given.pop(name))
            elif option.reads and len(set(given[name])) > 1:
                raise click.UsageError(
                    f"{flag(name)} takes one file, and all but the last would be ignored", ctx
                )
            elif option.reads or option.repeats:
                given[name] = (given[name][0] if option.reads else given[name]) if given[name] else None
        written = [str(ctx.params[name]) for name in ("out", "report") if ctx.params.get(name)]
        printer = display.Printer(as_json, written)
        with TerminalListener() as listener:
            result = self.function(
                *arguments, **given, **({"listener": listener} if "listener" in self.signature else {})
            )
        if (show := self.face.show) is not None:
            printer.emit(result, lambda: show(result, ctx.params), listener.said)
        if problems := getattr(result, "problems", None):
            raise pmpsl_meka.SetupError(" ".join(problems))
        ctx.exit(int(not getattr(result, "same", True)))


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return _Command(name, COMMANDS[name]) if name in COMMANDS else None


app = click.version_option(pmpsl_meka.__version__, message="pmpsl-meka %(version)s")(
    _Commands(
        help="Predict where proteins live from their sequences and GO terms, and run Meka's experiments.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
)
