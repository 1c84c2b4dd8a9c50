"""The ready models' speed and memory, beside PSORTb and the language model under DeepLocPro.

python benchmarks/sequence_speed.py [rivals memory] [--every N] [--torch PYTHON]

`rivals` takes every Nth protein of DeepLocPro's test sets. It needs Debian's psortb and ncbi-blast+-legacy,
with makeblastdb run on PSORTb's databases, and a PYTHON that has torch and transformers. Speeds are compared
in processor time, as if each program used both cores equally well.
"""

import argparse
import csv
import os
import resource
import sys
import tempfile
from pathlib import Path

from sequence import peer
from timing import PMPSL, print_header, print_row, time_process

PSORTB_NAMES = {
    "Cytoplasmic": "Cytoplasm",
    "Periplasmic": "Periplasm",
    "OuterMembrane": "Cell outer membrane",
    "Cellwall": "Cell wall",
}
MEMBRANES = {"negative": "Cell inner membrane", "positive": "Plasma membrane"}
# It is so slow that it reads a few proteins, and its time is scaled by their length. Loading is not counted.
LARGE_MODEL = """
import sys, time, torch
from transformers import AutoTokenizer, EsmModel
name = "facebook/esm2_t33_650M_UR50D"
model, tokenizer = EsmModel.from_pretrained(name).eval(), AutoTokenizer.from_pretrained(name)
start = time.process_time()
with torch.inference_mode():
    for sequence in sys.argv[1:]:
        model(**tokenizer(sequence, return_tensors="pt"))
print(time.process_time() - start)
"""


def run(*command):
    """A process's usage, and its processor time."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    usage = time_process(command)
    return usage, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def write_fasta(path, proteins):
    path.write_text("".join(f">{protein.accession}\n{protein.sequence}\n" for protein in proteins))
    return path


def column(lines, name):
    return [row[name] for row in csv.DictReader(lines, delimiter="\t")]


def rivals(options, folder):
    seconds, lengths = {"Ours": 0.0, "PSORTb": 0.0}, []
    print_header("Test set", "Proteins", "Program", "Exactly right", "No answer", "Wall, s", "Processor, s")
    for stain, membrane in MEMBRANES.items():
        proteins, out = peer(f"deeplocpro_gram_{stain}")[:: options.every], folder / f"{stain}.tsv"
        query = write_fasta(folder / f"{stain}.faa", proteins)
        cache = f"PMPSL_CACHE={folder}"
        ours = run("env", cache, *PMPSL, "predict", f"gram-{stain}", query, "--out", out)
        theirs = run("psort", f"--{stain}", "--output", "terse", query)
        names = PSORTB_NAMES | {"CytoplasmicMembrane": membrane, "Unknown": ""}
        answers = (
            column(out.read_text().splitlines(), "predicted"),
            [names.get(name, name) for name in column(theirs[0].output.splitlines(), "Localization")],
        )
        for program, (usage, processor), calls in zip(seconds, (ours, theirs), answers, strict=True):
            right = sum(p.locations == (call,) for p, call in zip(proteins, calls, strict=True))
            shares = right / len(calls), calls.count("") / len(calls)
            print_row(f"Gram-{stain}", len(calls), program, *shares, usage.seconds, processor)
            seconds[program] += processor
        lengths += [min(len(protein.sequence), 1022) for protein in proteins]
    few = [protein.sequence[:1022] for protein in peer("deeplocpro_gram_negative")[::100]]
    large = float(time_process([options.torch, "-c", LARGE_MODEL, *few]).output)
    seconds["ESM-2 650M alone"] = large * sum(lengths) / sum(map(len, few))
    print_header("Program", "Processor time for a protein, s", "Times ours")
    for program, total in seconds.items():
        print_row(program, total / len(lengths), total / seconds["Ours"])


def memory(options, folder):
    """20,000 sequences, with the user's cache. The last hundred are new, so that the model has to run."""
    proteins = peer("deeploc2_cv")[:20_000]
    query = write_fasta(folder / "proteome.faa", proteins[:-100])
    salt = "".join("ACDEFGHIKLMNPQRS"[byte % 16] for byte in os.urandom(8))
    with query.open("a") as stream:
        stream.writelines(f">{p.accession}\n{salt}{p.sequence[::-1]}\n" for p in proteins[-100:])
    print_header("20,000 sequences", "Wall, s", "Processor, s", "Peak memory, MB")
    for caption in ("First run", "Repeat"):
        usage, processor = run(*PMPSL, "predict", "animal", query, "--out", folder / f"{caption}.tsv")
        print_row(caption, usage.seconds, processor, usage.megabytes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("sections", nargs="*", default=["rivals", "memory"])
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--torch", default=sys.executable)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for section in options.sections:
            {"rivals": rivals, "memory": memory}[section](options, Path(folder))
