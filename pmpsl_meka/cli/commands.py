"""The commands. Each imports its workflow when it runs, so that ``--help`` answers at once."""

import inspect
import os
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any

import typer

import pmpsl_meka

from ..core.options import ACCEPTED, Options, flag, metavar
from . import display
from .progress import TerminalListener

app = typer.Typer(
    help="Predict where proteins live from GO terms or abstracts, and reproduce PMPSL-GRAKEL with real Meka.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="An ARFF file, a table of accession and locations, a UniProt file, or a set of the paper's.",
    ),
]
_RESULT = "Meka's output, one of the authors' CSV files, or a run folder."


def _command(function: Callable[..., None]) -> None:
    """Register a command, with the options that it accepts in the place of its ``**options``."""
    signature, known = inspect.signature(function), {option.name: option for option in fields(Options)}
    parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    for name in ACCEPTED.get(function.__name__, ()):
        kind, help_text = known[name].metadata["kind"], known[name].metadata["help"]
        option = typer.Option(known[name].default, flag(name), help=help_text, metavar=metavar(name))
        annotation = str if kind is os.PathLike else kind
        parameters.insert(
            -1, inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=annotation)
        )
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    app.command()(function)


def _run(workflow: str, show: Callable[[Any], str], as_json: bool, *arguments: Any, **options: Any) -> Any:
    with TerminalListener() as listener:
        result = getattr(pmpsl_meka, workflow)(*arguments, listener=listener, **options)
    display.emit(result, show, as_json, listener.said)
    return result


@app.callback(invoke_without_command=True)
def _version(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(f"pmpsl-meka {pmpsl_meka.__version__}")
        raise typer.Exit


@_command
def demo(*, as_json: Json = False, **options: Any) -> None:
    """Run the whole chain on the bundled example."""
    _run("demo", display.study, as_json, **options)


@_command
def reproduce(
    sets: Annotated[
        list[str] | None, typer.Argument(metavar="[gneg human animal euk]", help="Default: all.")
    ] = None,
    *,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Rerun the paper's experiments, beside its figures."""
    _run("reproduce", display.study, as_json, *(sets or ()), **options)


@_command
def evaluate(data: Data, *, as_json: Json = False, **options: Any) -> None:
    """Cross-validate, or train and test, on your data."""
    _run("evaluate", display.study, as_json, data, **options)


@_command
def export(data: Data, *, as_json: Json = False, **options: Any) -> None:
    """Write ARFF files and java commands for Meka itself."""
    _run("export", display.export, as_json, data, **options)


@_command
def gui(
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="An ARFF file to load.")] = None,
) -> None:
    """Open Meka's Explorer."""
    pmpsl_meka.gui(file)


@_command
def score(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help=_RESULT)],
    *,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Give the metrics of an earlier result."""
    _run("score", display.study, as_json, *files, **options)


@_command
def compare(
    a: Annotated[str, typer.Argument(metavar="A", help=_RESULT)],
    b: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    *,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Set two results side by side; exit 1 if they differ."""
    if not _run("compare", display.comparison, as_json, a, b, **options).same:
        raise typer.Exit(1)


@_command
def train(data: Data, *, as_json: Json = False, **options: Any) -> None:
    """Train a model, and write it to --out."""
    written = [options[name] for name in ("out", "meka_model") if options[name]]
    _run("train", lambda training: display.training(training, written), as_json, data, **options)


@_command
def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A file from train.")],
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Any file that gives proteins' GO terms.")],
    *,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Predict locations, and write the table to --out."""
    if options["out"] is None and not as_json:
        raise typer.BadParameter("give the table to write with --out, or use --json")
    _run("predict", lambda calls: display.calls(calls, options["out"]), as_json, model, query, **options)


@_command
def fetch(
    *,
    organism: Annotated[
        str | None, typer.Option(metavar="ID", help="A taxon's reviewed UniProt entries.")
    ] = None,
    accessions: Annotated[str | None, typer.Option(metavar="FILE", help="These UniProt entries.")] = None,
    pmids: Annotated[
        str | None, typer.Option(metavar="FILE", help="Abstracts: of a list, or of proteins.")
    ] = None,
    ontology: Annotated[bool, typer.Option("--ontology", help="The Gene Ontology.")] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Pass over cached entries or ontology.")] = False,
    out: Annotated[str, typer.Option(metavar="FILE", help="The file to write.")],
    as_json: Json = False,
) -> None:
    """Download proteins, abstracts or the ontology."""
    wanted = {"organism": organism, "accessions": accessions, "pmids": pmids, "ontology": ontology}
    _run("fetch", lambda download: f"Wrote {download.path}", as_json, out=out, refresh=refresh, **wanted)


@_command
def text(
    proteins: Annotated[
        str, typer.Argument(metavar="PROTEINS", help="Proteins with locations and PubMed ids.")
    ],
    *,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Run the second paper's experiment on abstracts."""
    _run("text", display.study, as_json, proteins, **options)


@_command
def doctor(*, as_json: Json = False) -> None:
    """Fetch missing jars; show Java, jars and versions."""
    found = pmpsl_meka.doctor()
    display.emit(found, display.diagnosis, as_json)
    if found.problems:
        raise pmpsl_meka.SetupError(" ".join(found.problems))
