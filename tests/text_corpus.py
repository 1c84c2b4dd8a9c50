"""A small corpus that the text commands take."""

import json
from pathlib import Path

import numpy as np

OBO = """format-version: 1.2

[Term]
id: GO:0000001
name: chromosome upkeep
namespace: biological_process

[Term]
id: GO:0000002
name: chromatin remodeling
namespace: biological_process
synonym: "histone sliding" EXACT []
is_a: GO:0000001
"""
TELLING = {
    "nucleus": ["chromatin remodeling", "histone sliding"],
    "secreted": ["hormone", "serum"],
    "rare": ["odd"],
}


def write_corpus(folder):
    """Small files that the text commands take; the docs' examples use them too."""
    random, rows, abstracts = np.random.default_rng(0), ["accession\tlocations\tpmids"], []
    for number, location in enumerate(["nucleus", "secreted"] * 105 + ["rare"] * 3, 1):
        told = random.choice(TELLING[location if random.random() < 0.85 else "rare"])
        filler = " ".join(f"w{word}" for word in random.integers(60, size=6))
        abstracts.append(json.dumps({"pmid": str(number), "title": told, "abstract": filler}))
        rows.append(f"protein{number}\t{location}\t{number}" + ";1" * (number == 2))
    for name, text in {
        "proteins.tsv": "\n".join(rows),
        "abstracts.jsonl": "\n".join(abstracts),
        "go.obo": OBO,
    }.items():
        Path(folder, name).write_text(text + "\n")
    return "proteins.tsv", "--abstracts", "abstracts.jsonl", "--ontology", "go.obo"
