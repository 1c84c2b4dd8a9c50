"""One page that needs no other file: a summary made here, and a table that ``table.js`` draws."""

import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from ...core.calls import Calls
from ...evaluation.enrichment import HEADINGS, SIGNIFICANT, enrichment_rows
from ...formats.files import PathArg, write_text
from ..templates import template
from . import summary
from .cells import diagram

_HERE = Path(__file__).parent
_FOLDERS = re.compile(r"""(?<![^\s'"`(=])(?:~|\.\.?|[A-Za-z]:)?[/\\](?:[^\s/\\]*[/\\])*(?=\S)""")


def write_calls_report(
    path: PathArg, calls: Calls, facts: Mapping[str, str], organism: str | None = None
) -> None:
    """Write the page, whole or not at all.

    :param facts: lines on the model and the inputs; the one named ``Query`` also heads the page
    :param organism: the kind of cell to draw, which is otherwise told from the locations' names
    """
    from jinja2.utils import htmlsafe_json_dumps

    style, script = _source("../page.css") + _source("calls.css"), _source("table.js")
    facts = {name: _without_folders(value) for name, value in facts.items()}
    cell = diagram(calls, organism)
    page = template("calls/page.html").render(
        heading=facts.get("Query", "").partition(" (")[0],
        total=len(calls.calls),
        placed=sum(bool(call.predicted) for call in calls.calls),
        several=sum(len(call.predicted) > 1 for call in calls.calls),
        locations=calls.locations,
        counts=summary.by_location(calls),
        cell=cell,
        homes={number: part.name for part in (cell.parts if cell else ()) for number in part.locations},
        sureness=(sureness := summary.sureness(calls)),
        evidence=summary.by_evidence(calls, sureness),
        has_known=any(call.known for call in calls.calls),
        has_trained=any(call.in_training for call in calls.calls),
        enrichment=enrichment_rows(calls.enrichment) if calls.enrichment else [],
        enrichment_headings=HEADINGS,
        significant=SIGNIFICANT,
        notes=list(map(_without_folders, calls.notes)),
        facts=facts,
        data=htmlsafe_json_dumps(_table_data(calls, sureness), separators=(",", ":")),
        style=style,
        script=script,
        hashes=[b64encode(sha256(text.encode()).digest()).decode() for text in (style, script)],
    )
    write_text(path, page)


def _source(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _without_folders(text: str) -> str:
    """
    >>> _without_folders("/home/ann/new.tsv: Lysosome/Vacuole is not in '~/go/go.obo'")
    "new.tsv: Lysosome/Vacuole is not in 'go.obo'"
    """
    return _FOLDERS.sub("", text)


def _table_data(calls: Calls, sureness: summary.Sureness) -> dict[str, object]:
    """The rows in the order that ``table.js`` unpacks. Text that recurs is a number in ``texts``."""
    texts: dict[str, int] = {}

    def shared(text: str) -> int:
        return texts.setdefault(text, len(texts))

    numbers = {name: number for number, name in enumerate(calls.locations)}
    rows = [
        (
            call.id,
            call.name,
            [
                (numbers[name], call.confidence.get(name), list(map(shared, call.reasons.get(name, ()))))
                for name in call.predicted
            ],
            list(map(shared, call.known)),
            figure,
            shared(summary.evidence_of(call)),
            shared(call.note),
            int(call.in_training),
            (call.donor, call.identity, call.coverage) if call.donor else 0,
        )
        for call, figure in zip(calls.calls, sureness.figures, strict=True)
    ]
    return {"locations": calls.locations, "rows": rows, "texts": list(texts), "column": sureness.column}
