"""Made-up proteins whose locations follow from plain signals, short so that embedding them is quick."""

import numpy as np

from pmpsl_meka.core.proteins import Annotation, Protein

SMALL = "facebook/esm2_t6_8M_UR50D"
LOCATIONS = ("Cytoplasm", "Endoplasmic reticulum", "Extracellular")
TERMS = ("GO:0006096", "GO:0006457", "GO:0005179")


def proteins(count, seed=0):
    """Those of the last two locations have a signal peptide, and the middle one's end in KDEL."""
    random, made = np.random.default_rng(seed), []

    def run(letters, length):
        return "".join(random.choice(list(letters), length))

    for number in range(count):
        place = number % 3
        start = "MK" + run("LLVIF", 11) + "SSAQA" if place else "M" + run("DEKSTQNG", 17)
        sequence = start + run("DEKSTQNGPHYRM", 14) + ("KDEL" if place == 1 else run("STQN", 14))
        terms = (Annotation(TERMS[place]),)
        made.append(Protein(f"p{seed}_{number}", (LOCATIONS[place],), terms, sequence=sequence))
    return made


def labels(made):
    return np.array([[name in protein.locations for name in LOCATIONS] for protein in made])
