"""A stand-in for NCBI's efetch on the loopback interface, which enforces its rules."""

import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from replies import send


def article_xml(pmid, record):
    """``record`` is a title and an abstract, or just an abstract."""
    title, abstract = ("", record) if isinstance(record, str) else record
    section = f"<Abstract><AbstractText>{escape(abstract)}</AbstractText></Abstract>" if abstract else ""
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>'
        f"<ArticleTitle>{escape(title)}</ArticleTitle>{section}</Article></MedlineCitation></PubmedArticle>"
    )


def article_set(abstracts):
    records = "".join(article_xml(pmid, record) for pmid, record in abstracts.items())
    return (
        '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n'
        f"<PubmedArticleSet>{records}</PubmedArticleSet>"
    )


class Server(HTTPServer):
    """``requests`` has each request's parameters, ``times`` its arrival and ``violations`` each broken rule.

    The next answers are taken from ``script`` while it lasts: (status, body, headers), None for the usual,
    or the name of a way in which ``replies`` breaks the usual.
    """

    def __init__(self, abstracts):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/entrez/eutils/efetch.fcgi"
        self.abstracts = abstracts
        self.requests, self.times, self.violations, self.script = [], [], [], []

    def answer(self, method, form):
        self.requests.append(form)
        self.times.append(time.monotonic())
        ids = form.get("id", "").split(",")
        recent = sum(self.times[-1] - earlier < 1 for earlier in self.times)
        if recent > (10 if "api_key" in form else 3):
            return self.refuse(429, "too many requests in a second")
        if (form.get("db"), form.get("retmode")) != ("pubmed", "xml") or not all(map(str.isdigit, ids)):
            return self.refuse(400, "db, retmode or id is wrong")
        if len(form.get("tool", "").split()) != 1:
            return self.refuse(400, "tool must be one word")
        if method == "GET" and len(ids) > 200:
            return self.refuse(414, "over 200 ids need POST")
        scripted = self.script.pop(0) if self.script else None
        if isinstance(scripted, tuple):
            return scripted
        return 200, article_set({i: self.abstracts[i] for i in ids if i in self.abstracts}), {}, scripted

    def refuse(self, status, rule):
        self.violations.append(rule)
        return status, f"<eFetchResult><ERROR>{rule}</ERROR></eFetchResult>", {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(urlsplit(self.path).query)

    def do_POST(self):
        self.reply(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def reply(self, query):
        send(self, *self.server.answer(self.command, dict(parse_qsl(query))))

    def log_message(self, *_):
        pass


@contextmanager
def serve(abstracts):
    """Serve records by PubMed id. Set ``PMPSL_PUBMED_URL`` to the ``url`` of what this yields."""
    with Server(abstracts) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
