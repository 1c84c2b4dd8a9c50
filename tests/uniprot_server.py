"""A loopback server that keeps the documented rules of UniProt's REST service, and serves an ontology.

Point ``PMPSL_UNIPROT_URL`` and ``PMPSL_ONTOLOGY_URL`` at the address that ``serve`` gives.
"""

import csv
import json
import random
import re
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from replies import send

RELEASE = "2026_01"
STREAM_ERROR = "Error encountered when streaming data. Please try again later."
#: Failures after status 200: what is sent in place of a body whose first lines are ``start``.
BROKEN_STREAMS = {
    "stream error": lambda start: f"{start}\n\n{STREAM_ERROR}\n",
    "stream error in a row": lambda start: f"{start[:-2]}{STREAM_ERROR}\n",
    "other error": lambda start: f"{start}Internal server error\n",
    "stream stops": lambda start: start,
}
ASPECTS = {"p": "biological process", "f": "molecular function", "c": "cellular component"}
HEADERS = {
    "accession": "Entry",
    "sequence": "Sequence",
    "lit_pubmed_id": "PubMed ID",
    "cc_subcellular_location": "Subcellular location [CC]",
    **{f"go_{letter}": f"Gene Ontology ({name})" for letter, name in ASPECTS.items()},
}
ACCESSION = re.compile(r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2}")
UNIPROT_WORDING = {
    "centrosome": "Cytoplasm, cytoskeleton, microtubule organizing center, centrosome",
    "cytoskeleton": "Cytoplasm, cytoskeleton",
    "extracellular": "Secreted",
    "plasma membrane": "Cell membrane",
}


def rows_from_tables(locations, annotations, organism=9606):
    """Rows for ``serve`` from tables of accession and locations, and of accession, go_id and aspect.

    The sequences are random, and the terms' names are placeholders.
    """
    terms = {}
    with annotations.open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            terms.setdefault(row["accession"], {})[row["go_id"]] = row["aspect"].lower()
    rows = []
    with locations.open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            accession, own = row["accession"], terms.get(row["accession"], {})
            places = [UNIPROT_WORDING.get(name.lower(), name) for name in row["locations"].split(";") if name]
            text = " ".join(f"{place} {{ECO:0000305}}." for place in places)
            rows.append(
                {
                    "accession": accession,
                    "organism_id": organism,
                    **{f"go_{a}": "; ".join(f"a term [{t}]" for t in own if own[t] == a) for a in ASPECTS},
                    "cc_subcellular_location": text and f"SUBCELLULAR LOCATION: {text}",
                    "lit_pubmed_id": row.get("pmids", "").replace(";", "; "),
                    "sequence": "M" + "".join(random.Random(accession).choices("ACDEFGHIKLMNPQRSTVWY", k=80)),
                }
            )
    return rows


@contextmanager
def serve(rows, ontology_text=None, *, inactive=None, faults=None, log=None):
    """Serve ``rows`` and give the base address.

    A row maps the names in ``HEADERS`` to text, and may have ``organism_id``, ``lineage`` (the taxa above
    it), ``reviewed`` and ``sec_acc``. ``inactive`` maps an accession to its successors: none if deleted, one
    if merged, more if demerged. Each request takes the first item out of ``faults``: None for the proper
    answer, a name from ``BROKEN_STREAMS`` or ``replies``, or a status, body and headers to send instead.
    Each request's path is appended to ``log``.
    """
    service = Service(rows, ontology_text, inactive or {})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if log is not None:
                log.append(self.path)
            fault = faults.pop(0) if faults else None
            status, text, headers = fault if isinstance(fault, tuple) else service.answer(base, self.path)
            if isinstance(fault, str) and fault in BROKEN_STREAMS:
                lines = text.splitlines(keepends=True)
                text = BROKEN_STREAMS[fault]("".join(lines[: (len(lines) + 1) // 2]))
            send(self, status, text, {"x-uniprot-release": RELEASE, **headers}, fault)

        def log_message(self, *arguments):
            """Stay quiet."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        base = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield base
        finally:
            server.shutdown()


def refusal(message, status=400):
    return status, json.dumps({"messages": [message]}), {}


def searchable(row):
    """``organism_id`` matches one taxon, and ``taxonomy_id`` those above it too."""
    organism = row.get("organism_id", 9606)
    return {
        "organism_id": organism,
        "taxonomy_id": f"{organism} {row.get('lineage', '')}",
        "reviewed": row.get("reviewed", True),
        "sec_acc": row.get("sec_acc", ""),
    }


class Service:
    def __init__(self, rows, ontology_text, inactive):
        self.rows = {row["accession"]: row for row in rows}
        self.ontology_text, self.inactive = ontology_text, inactive
        self.cursors = {}

    def answer(self, base, target):
        path, options = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        if path == "/go-basic.obo" and self.ontology_text is not None:
            return 200, self.ontology_text, {}
        if not path.startswith("/uniprotkb/"):
            return refusal("Resource not found", 404)
        if unknown := set(options.get("fields", "accession").split(",")) - set(HEADERS):
            return refusal(f"Invalid fields parameter value '{min(unknown)}'")
        name = path.removeprefix("/uniprotkb/")
        if name == "search":
            return self.search(base + path, options)
        return self.batch(options) if name == "accessions" else self.entry(name)

    def search(self, url, options):
        size = int(options.get("size", 25))
        if size > 500:
            return refusal("'size' must be less than or equal to 500")
        if "cursor" in options and options["cursor"] not in self.cursors:
            return refusal("Invalid cursor")
        found = list(self.rows.values())
        for clause in options.get("query", "").split(" AND "):
            field, _, value = clause.strip("()").partition(":")
            if field not in searchable({}):
                return refusal(f"'{field}' is not a valid search field")
            found = [row for row in found if value.lower() in str(searchable(row)[field]).lower().split()]
        start = self.cursors.get(options.get("cursor"), 0)
        headers = {"x-total-results": len(found)}
        if start + size < len(found):
            cursor = secrets.token_hex(8)
            self.cursors[cursor] = start + size
            headers["Link"] = f'<{url}?{urlencode({**options, "cursor": cursor}, safe=",")}>; rel="next"'
        return self.table(found[start : start + size], options, headers)

    def batch(self, options):
        names = options.get("accessions", "").split(",")
        if len(names) > 1000:
            return refusal("Only '1000' accessions are allowed in each request.")
        if not all(map(ACCESSION.fullmatch, names)):
            return refusal("An accession has invalid format.")
        return self.table([self.rows[name] for name in names if name in self.rows], options, {})

    def entry(self, name):
        if not ACCESSION.fullmatch(name):
            return refusal("The 'accession' value has invalid format.")
        if name in self.rows:
            return (
                200,
                json.dumps({"entryType": "UniProtKB reviewed (Swiss-Prot)", "primaryAccession": name}),
                {},
            )
        if name not in self.inactive:
            return refusal("Resource not found", 404)
        successors = self.inactive[name]
        if len(successors) == 1:
            return 303, "", {"Location": f"/uniprotkb/{successors[0]}?from={name}"}
        reason = {"inactiveReasonType": "DELETED"}
        if successors:
            reason = {"inactiveReasonType": "DEMERGED", "mergeDemergeTo": successors}
        return (
            200,
            json.dumps({"entryType": "Inactive", "primaryAccession": name, "inactiveReason": reason}),
            {},
        )

    def table(self, rows, options, headers):
        if options.get("format") != "tsv":
            return refusal("This server only has format=tsv")
        fields = options.get("fields", "accession").split(",")
        lines = ("\t".join(row.get(field, "") for field in fields) for row in [HEADERS, *rows])
        return 200, "\n".join([*lines, ""]), headers
