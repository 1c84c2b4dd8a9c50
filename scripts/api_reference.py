"""Writes docs/api.md from the package's signatures and docstrings.

python scripts/api_reference.py > docs/api.md
"""

import inspect
import re
from dataclasses import MISSING, fields, is_dataclass

import pmpsl_meka
from pmpsl_meka.core.options import option_of

INTRO = """# API reference

Made from the docstrings by `scripts/api_reference.py`. [Python](python.md) shows how the parts fit together.
"""


def prose(thing):
    """A docstring as Markdown: fields become a list, and examples a block."""
    text = inspect.cleandoc(thing.__doc__ or "")
    text = re.sub(r":\w+:`~?(?:[\w.]*\.)?(\w+)`", r"`\1`", text).replace("``", "`")
    text = re.sub(r"(?m)^:(?:param|ivar) (\w+):", r"- `\1`:", text)
    return re.sub(r"(?ms)^(>>> .*?)(?=\n\n|\Z)", r"```text\n\1\n```", text)


def call(name, function):
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return f"{name}{inspect.Signature([p for p in parameters if p.name not in ('self', 'cls')])}"


def is_command(function):
    return inspect.isfunction(function) and function.__module__.startswith("pmpsl_meka.workflows")


def command(name, function, options):
    """Options that several commands share are described once, in ``options``."""
    parameters = inspect.signature(function).parameters.values()
    for parameter in parameters:
        if option := option_of(parameter.annotation):
            options.setdefault((parameter.name, option.help), []).append(name)
    arguments = [
        f"{'*' * (p.kind is p.VAR_POSITIONAL)}{p.name}" for p in parameters if p.kind is not p.KEYWORD_ONLY
    ]
    summary = prose(function).partition("\n- `")[0].strip()
    return f"### `{name}({', '.join([*arguments, '...'])})`\n\n{summary}\n"


def constructor(name, kind):
    if not is_dataclass(kind):
        return name
    shown = (f.name + ("" if f.default is MISSING else f"={f.default!r}") for f in fields(kind) if f.init)
    return f"{name}({', '.join(shown)})"


def members(kind):
    found = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("pmpsl_meka") and (base is kind or base.__name__ not in SHARED):
            for name, member in vars(base).items():
                function = getattr(member, "__func__", None) or getattr(member, "fget", None) or member
                if not name.startswith("_") and inspect.isfunction(function) and function.__doc__:
                    head = name if isinstance(member, property) else call(name, function)
                    summary = " ".join(prose(function).split("\n\n")[0].split())
                    found[name] = f"- `{head}`: {summary}"
    return "\n".join(found.values())


#: Base classes that have a section of their own, so that their methods are listed once.
SHARED = {"Classifier", "FeatureClassifier", "Estimator", "Evidence"}


def reference():
    public = {name: getattr(pmpsl_meka, name) for name in sorted(pmpsl_meka.__all__, key=str.casefold)}
    options = {}
    parts = [
        INTRO,
        "## Commands\n",
        *(command(name, f, options) for name, f in public.items() if is_command(f)),
    ]
    rows = (
        f"| `{name}` | {text.replace('|', '/')} | {', '.join(users)} |"
        for (name, text), users in sorted(options.items())
    )
    parts.append("\n".join(["### Their arguments\n", "| Name | Meaning | In |", "|---|---|---|", *rows, ""]))
    parts.append("## Functions\n")
    for name, function in public.items():
        if inspect.isfunction(function) and not is_command(function):
            parts.append(f"### `{call(name, function)}`\n\n{prose(function)}\n")
    parts.append("## Classes\n")
    for name, kind in public.items():
        if inspect.isclass(kind):
            parts.append(
                "\n\n".join(filter(None, [f"### `{constructor(name, kind)}`", prose(kind), members(kind)]))
                + "\n"
            )
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
