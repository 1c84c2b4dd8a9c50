"""Large predictions as whole processes, and how their time and memory grow.

    python benchmarks/predict.py [CHECKOUT]

With the folder of another checkout, such as the last release, its own models predict the same queries.
Each query keeps four in five of the terms of a human protein of 2022. The models learn from euk, and for 60
locations from the same proteins, with each location divided at random.
"""

import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from commands import GO, write_proteins
from timing import PMPSL, print_header, print_row, time_process

from pmpsl_meka import read_proteins
from pmpsl_meka.formats.tsv import write_tsv

EUK, TERMS = GO / "benchmarks/eukaryotic_locations.tsv", GO / "annotations/eukaryotic_go_2014.tsv"
FAST = ("--engine", "fast", "--verify", 0)
#: Each model's table, its options, and the sizes of its queries.
MODELS = {
    "euk": (EUK, FAST, (20_000, 100_000, 200_000)),
    "euk, by Meka's engine": (EUK, (), (200_000,)),
    "60 locations": ("sixty.tsv", FAST, (20_000, 100_000)),
}


def write_sixty_locations() -> None:
    proteins, dice = read_proteins(EUK).proteins, random.Random(0)
    common = [name for name, _ in Counter(name for p in proteins for name in p.locations).most_common()]
    parts = Counter((common * 3)[:60])
    rows = ((p.accession, [f"{at} {dice.randrange(parts[at])}" for at in p.locations]) for p in proteins)
    write_tsv("sixty.tsv", ("accession", "locations"), ((key, ";".join(places)) for key, places in rows))


def compare(checkouts: list[Path]) -> None:
    programs = [["env", f"PYTHONPATH={checkout}", *PMPSL] for checkout in checkouts]
    write_sixty_locations()
    for size in {size for *_, sizes in MODELS.values() for size in sizes}:
        write_proteins(str(size), size)
    print_header("Model", "Proteins", "s", "MB", *["Other, s", "MB", "Times faster"] * len(programs[1:]))
    for name, (table, options, sizes) in MODELS.items():
        predictions = []
        for number, program in enumerate(programs):
            time_process([*program, "train", table, "--go", TERMS, *options, "--out", f"{number}.model"])
            predictions.append([*program, "predict", f"{number}.model", "--out", "calls.tsv"])
            time_process([*predictions[-1], TERMS])  # The first use compiles.
        for size in sizes:
            ours, *others = (time_process([*command, f"{size}-go.tsv"]) for command in predictions)
            beside = [x for o in others for x in (o.seconds, round(o.megabytes), o.seconds / ours.seconds)]
            print_row(name, f"{size:,}", ours.seconds, round(ours.megabytes), *beside)


if __name__ == "__main__":
    checkouts = [Path(folder).resolve() for folder in (Path(__file__).parents[1], *sys.argv[1:2])]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        compare(checkouts)
