"""Every example in the docs runs, each page's in order, in a folder that looks like a checkout."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pubmed_server
import pytest
import uniprot_server
from conftest import ANNOTATIONS, LOCATIONS, ROOT, run_process
from text_corpus import write_corpus

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "jars/README.md",
    ROOT / "arff/README.md",
]


def examples(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


def write_genome(folder):
    """Invented proteins, and terms for two of them as InterProScan and a plain table give them."""
    signal, helix = "MKKTAIAIAVALAGFATVAQA", "LLIVGALFAVWLIAGVLF"
    sequences = [signal + "DNGYTQSRNE" * 9, "MSK" + (helix + "KRGDS") * 5, "MSE" + "KERLEQAIDE" * 9]
    (folder / "proteins.faa").write_text("".join(f">protein{n}\n{s}\n" for n, s in enumerate(sequences, 1)))
    terms = {"protein1": "GO:0015288", "protein2": "GO:0055085"}
    match = "0" * 32 + "\t99\tPfam\tPF00001\tA family\t1\t90\t1E-9\tT\t01-01-2025\tIPR000001\tA family"
    (folder / "interproscan.tsv").write_text(
        "".join(f"{k}\t{match}\t{v}(InterPro)\t-\n" for k, v in terms.items())
    )
    (folder / "terms.tsv").write_text("".join(f"{name}\t{term}\n" for name, term in terms.items()))


@pytest.fixture
def environment(tmp_path):
    """UniProt and PubMed on this machine, serving the bundled example and a small corpus."""
    for name in ("pmpsl_meka/example", "arff"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(ROOT / name)
    write_corpus(tmp_path)
    write_genome(tmp_path)
    records = map(json.loads, (tmp_path / "abstracts.jsonl").read_text().splitlines())
    abstracts = {record["pmid"]: (record["title"], record["abstract"]) for record in records}
    (tmp_path / "abstracts.jsonl").unlink()
    proteins = uniprot_server.rows_from_tables(LOCATIONS, ANNOTATIONS)
    with (
        uniprot_server.serve(proteins, (tmp_path / "go.obo").read_text()) as uniprot,
        pubmed_server.serve(abstracts) as pubmed,
    ):
        yield os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PMPSL_CACHE": str(tmp_path / "cache"),
            "PMPSL_UNIPROT_URL": uniprot,
            "PMPSL_ONTOLOGY_URL": uniprot,
            "PMPSL_PUBMED_URL": pubmed.url,
            "NCBI_EMAIL": "test@example.org",
        }


@pytest.mark.parametrize(
    ("page", "language"),
    [
        pytest.param(page, kind, id=f"{page.name}-{kind}")
        for page in PAGES
        for kind in ("sh", "python")
        if examples(page, kind)
    ],
)
def test_examples_run(request, page, language, environment, tmp_path):
    script = examples(page, language)
    if "pmpsl reproduce" in script:
        request.getfixturevalue("paper_data")
    for line in re.findall(r"^make \w+", script, re.MULTILINE):
        assert line in (ROOT / ".ci/run").read_text().splitlines()
    script = re.sub(r"(?m)^make .*$", "", script)
    command = ["bash", "-ec", script] if language == "sh" else [sys.executable, "-I", "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, start_new_session=True) as process:
        try:
            assert process.wait(timeout=300) == 0
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if page.name == "tutorial.md":
        rows = [line.split("\t")[:2] for line in (tmp_path / "predictions.tsv").read_text().splitlines()]
        assert rows[1:] == [["A1A519", "Nucleus"], ["A0A087X1C5", "Mitochondrion"]]
        assert "interproscan.tsv" in (tmp_path / "locations.html").read_text()


def test_the_api_reference_is_current():
    made = run_process(sys.executable, ROOT / "scripts/api_reference.py")
    assert made.stdout == (ROOT / "docs/api.md").read_text(), made.stderr or "run scripts/api_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
