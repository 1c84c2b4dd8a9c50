"""What every command's function does with its arguments."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, get_args, get_origin

import pmpsl_meka

from ..core import options as o
from ..core.errors import InputError
from ..core.listener import Listener
from ..core.parallel import limit_cores

if TYPE_CHECKING:
    from ..evaluation.experiment import Experiment
    from ..evaluation.study import Conduct


def members(annotation: object) -> tuple[object, ...]:
    """The types that an option takes."""
    kind = get_args(annotation)[0]
    return get_args(kind) or (kind,)


def choices(annotation: object) -> list[str]:
    return [name for kind in members(annotation) if get_origin(kind) is Literal for name in get_args(kind)]


def command[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Describe the options in the docstring, check choices, let inputs be pipes, and keep to ``jobs``."""
    signature = inspect.signature(function)
    described = {
        name: option for name, p in signature.parameters.items() if (option := o.option_of(p.annotation))
    }
    lines = (f":param {name}: {option.help}" for name, option in described.items())
    function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", *lines])

    @functools.wraps(function)
    def run(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        from ..formats.files import spooled

        bound = signature.bind(*arguments, **keywords)
        with ExitStack() as stack:
            piped = []

            def accept(name: str, value: object) -> object:
                if described[name].reads and o.is_file(value):
                    piped.extend([name] if str(value) == "-" else [])
                    if len(piped) > 1:
                        raise InputError("only one input can be -, the standard input")
                    return stack.enter_context(spooled(value))
                if (allowed := choices(signature.parameters[name].annotation)) and value is not None:
                    if (word := str(value).lower()) not in allowed:
                        raise InputError(f"{o.flag(name)} must be one of {', '.join(allowed)}, not {value!r}")
                    return word
                return value

            for name, value in bound.arguments.items():
                if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
                    bound.arguments[name] = tuple(accept(name, item) for item in value)
                elif name in described:
                    bound.arguments[name] = accept(name, value)
            stack.enter_context(limit_cores(bound.arguments.get("jobs")))
            return function(*bound.args, **bound.kwargs)

    return run


class Request:
    """A command's function, and the ``values`` of its arguments by name."""

    def __init__(self, function: Callable[..., object], values: Mapping[str, Any]) -> None:
        self.function, self.values = function, dict(values)
        self.listener: Listener = self.values.get("listener") or Listener()

    def group[Group](self, kind: Callable[..., Group], **parts: object) -> Group:
        """The options that this dataclass has fields for."""
        names = (part.name for part in fields(kind))  # type: ignore[arg-type]
        return kind(**{name: self.values[name] for name in names if name in self.values} | parts)

    @property
    def reading(self) -> o.Reading:
        return self.group(
            o.Reading, terms=self.group(o.Terms), text=self.group(o.Text), knowledge=self.group(o.Knowledge)
        )

    def line(self, function: Callable[..., object] | None = None, **changes: object) -> str:
        """The ``pmpsl`` command that repeats this request, or gives its options to another function."""
        from ..java.runtime import as_shell_line

        function, values = function or self.function, self.values | changes
        words = ["pmpsl", function.__name__]
        for name, parameter in inspect.signature(function).parameters.items():
            option, value = o.option_of(parameter.annotation), values.get(name)
            if option is None or not o.is_given(value):
                continue
            named = [o.flag(name)] if parameter.kind is parameter.KEYWORD_ONLY else []
            several = parameter.kind is parameter.VAR_POSITIONAL or (
                option.repeats and not isinstance(value, str)
            )
            for item in cast(Sequence[object], value) if several else [value]:
                words += named if item is True else [*named, _word(item, option)]
        return as_shell_line(words)

    def conduct[SomeConduct: "Conduct"](
        self, kind: Callable[..., SomeConduct], measure: str | None = None
    ) -> SomeConduct:
        return kind(self.group(o.Running), self.line(), self._export_line, _write_report, measure)

    def _export_line(self, experiment: "Experiment", folder: Path) -> str:
        cases, parameters = experiment.cases, experiment.classifier.get_params()
        chosen = {name: parameters.get(name) for name in ("k", "trees", "base", "vote")}
        if self.values.get("threshold") is not None:
            chosen["vote"] = None
        cv = (
            experiment.folding.settings["cv"]
            if self.function is pmpsl_meka.reproduce
            else self.values.get("cv")
        )
        return self.line(
            pmpsl_meka.export, data=cases.source, out=folder, cv=cv, meka=parameters.get("words"), **chosen
        )


def _word(value: object, option: o.Option) -> str:
    if option.reads:
        return o.name_of(value)
    return ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)


def _write_report(study: "pmpsl_meka.Study", folder: Path) -> None:
    from ..report import page

    page.write_report(study, folder)
