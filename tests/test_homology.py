import random

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import given, settings
from hypothesis import strategies as st

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.parallel import limit_cores
from pmpsl_meka.features.homology import Donor, find_donors, relatives, search
from pmpsl_meka.features.homology.alignment import align
from pmpsl_meka.features.homology.residues import ALPHABET, MAX_RESIDUES, Text
from pmpsl_meka.features.homology.seeds import SeedIndex
from pmpsl_meka.formats.proteins import read_proteins

RESIDUES = ALPHABET[:20]


def protein(seed, length=200):
    return "".join(random.Random(seed).choices(RESIDUES, k=length))


def changed(sequence, every):
    """Another residue in the middle of each stretch of ``every``."""
    return "".join("AG"[r == "A"] if n % every == every // 2 else r for n, r in enumerate(sequence))


def mutated(sequence, seed, rate, gaps=0.0):
    """Random substitutions, and gaps of up to three residues."""
    draw = random.Random(f"mutations {seed}")
    letters = [draw.choice(RESIDUES) if draw.random() < rate else residue for residue in sequence]
    return "".join(draw.choice(["", "", r + "GS", r + "DNA"]) if draw.random() < gaps else r for r in letters)


ALIGNER = PairwiseAligner(
    mode="local",
    substitution_matrix=substitution_matrices.load("BLOSUM62"),
    open_gap_score=-12,
    extend_gap_score=-1,
)
QUERY = protein("query")
UNRELATED = {f"u{number}": protein(number) for number in range(50)}


def test_the_highest_identity_wins_even_with_a_lower_score():
    reference = {
        **UNRELATED,
        "long": changed(QUERY, 10),
        "close": changed(QUERY[:120], 20),
        "piece": QUERY[:60],
    }
    assert find_donors({"q": QUERY}, reference) == {"q": Donor("close", 0.95, 0.6)}
    assert find_donors({"q": QUERY}, reference, min_coverage=0.9) == {"q": Donor("long", 0.9, 1.0)}
    assert find_donors({"q": QUERY}, reference, min_coverage=0.3) == {"q": Donor("piece", 1.0, 0.3)}
    assert find_donors({"q": QUERY}, reference, min_identity=0.96) == {}


def test_gaps_count_against_identity():
    donor = find_donors({"q": QUERY}, {"r": QUERY[:100] + QUERY[110:]})["q"]
    assert donor == Donor("r", 0.95, 1.0)


@pytest.mark.parametrize("sequence", [QUERY, changed(QUERY, 10)])
def test_ties_go_to_the_first_accession(sequence):
    reference = {f"r{number:02}": sequence for number in reversed(range(40))}
    assert find_donors({"q": QUERY}, reference)["q"].accession == "r00"


def test_a_protein_need_not_be_its_own_donor():
    copies = {f"copy{number}": QUERY.lower() for number in range(40)}
    isoforms = {f"P12345-{number}": QUERY[number:] for number in range(1, 41)}
    reference = {**copies, **isoforms, "P12345": changed(QUERY, 50), "Q99999": changed(QUERY, 10)}
    queries = {"P12345": QUERY, "P12345-77": QUERY}
    assert set(find_donors(queries, reference).values()) == {Donor("copy0", 1.0, 1.0)}
    assert find_donors(queries, reference, exclude_own=True) == dict.fromkeys(
        queries, Donor("Q99999", 0.9, 1.0)
    )
    assert find_donors(UNRELATED, UNRELATED, exclude_own=True) == {}
    reference["Z1"] = reference["P12345"]
    assert find_donors(queries, reference, exclude_own=True)["P12345"] == Donor("Z1", 0.98, 1.0)


def test_a_shared_bias_is_no_kinship():
    first, second = ("".join(random.Random(seed).choices("PPPPGGGSQA", k=300)) for seed in (1, 2))
    alignment = ALIGNER.align(first, second)[0]
    assert alignment.counts().identities > 0.3 * alignment.length > 50 and alignment.score > 200
    assert find_donors({"q": first}, {"r": second}) == {}


def test_the_closest_of_a_large_family_is_found():
    family = {f"r{number}": mutated(QUERY, number, 0.03) for number in range(2000)}
    queries = {name: changed(family[name], 100) for name in ("r5", "r1000", "r1999")}
    assert [donor.accession for donor in find_donors(queries, family).values()] == list(queries)


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(80, 400), st.floats(0.05, 0.35), st.integers(0, 30))
def test_alignments_are_smith_watermans(seed, length, rate, flank):
    core = protein(seed, length)
    query, target = protein(seed + 1, flank) + core, mutated(core, seed, rate, gaps=0.02) + protein(-1, flank)
    donor, best = find_donors({"q": query}, {"r": target})["q"], ALIGNER.align(query, target)[0]
    hits = SeedIndex([target]).hits(query, 1)
    assert align(query, Text.of([target]), hits)[0, 0] == best.score
    assert donor.identity == pytest.approx(best.counts().identities / best.length, abs=0.03)
    assert donor.coverage == pytest.approx(np.ptp(best.coordinates[0]) / len(query), abs=0.1)


def test_relatives():
    sequences = [QUERY, "", protein(1), changed(QUERY, 3), "", QUERY[50:120], "MK", "mk", "XX", protein(2)]
    assert relatives(sequences).tolist() == [0, 1, 2, 0, 3, 0, 4, 4, 5, 6]
    assert relatives([]).tolist() == [] and relatives([""]).tolist() == [0]


def test_families_stay_whole_however_large_and_in_any_order():
    ancestors = [QUERY, mutated(QUERY, 0, 0.4), protein(1)]
    sequences = [mutated(ancestors[number % 3], number, 0.02) for number in range(300)]
    assert relatives(sequences).tolist() == [0, 0, 1] * 100
    assert relatives(sequences[::-1]).tolist() == [0, 1, 1] * 100


def test_shared_domains_do_not_chain_everything_together():
    chain = [protein(number, 100) + protein(number + 1, 100) for number in range(300)]
    assert not relatives(chain[:50]).any()
    assert 25 < np.bincount(relatives(chain)).max() <= 50


def test_blocks_of_the_reference_change_nothing(monkeypatch):
    reference = {str(number): mutated(protein(number % 20), number, 0.2) for number in range(100)}
    whole = find_donors(UNRELATED, reference), relatives(list(reference.values())).tolist()
    assert len(whole[0]) == 20 and whole[1] == list(range(20)) * 5
    monkeypatch.setattr(search, "_BLOCK", 5000)
    assert (find_donors(UNRELATED, reference), relatives(list(reference.values())).tolist()) == whole


def test_odd_sequences():
    queries = {
        "odd": f"{QUERY[:100].lower()}uojbzx*-\n{QUERY[100:]}",
        "empty": "",
        "x": "XXXX",
        "other": protein("o"),
    }
    donors = find_donors(queries, {**UNRELATED, "r": QUERY, "blank": "", "unknown": "XXXX"})
    assert {name: donor.accession for name, donor in donors.items()} == {"odd": "r"}
    assert find_donors(queries, {}) == find_donors({}, UNRELATED) == {}


def test_a_giant_is_compared_by_its_start():
    giant = protein("giant", 7 * MAX_RESIDUES)
    assert find_donors({"q": giant}, {"r": changed(giant, 10)}) == {"q": Donor("r", 0.9, 1.0)}


def test_percentages_are_refused():
    with pytest.raises(InputError, match="from 0 to 1"):
        find_donors({"q": QUERY}, UNRELATED, min_identity=30)


@settings(max_examples=25)
@given(st.lists(st.text(RESIDUES + "xU*é ", max_size=60), min_size=1, max_size=5), st.integers(1, 9))
def test_any_text_gives_sound_donors(pieces, repeats):
    reference = {str(number): piece * repeats for number, piece in enumerate(pieces)}
    for donor in find_donors({"a": "".join(pieces), "b": pieces[0] * 8}, reference).values():
        assert 0.3 <= donor.identity <= 1 and 0.5 <= donor.coverage <= 1


def test_real_donors_agree_with_biopython_and_ignore_batch_and_cores(shared):
    salmonella, reference = (
        {p.accession: p.sequence for p in read_proteins(shared / f"go/sequences/{name}.fasta.gz").proteins}
        for name in ("salmonella", "gram_negative")
    )
    queries = dict(list(salmonella.items())[::20])
    donors = find_donors(queries, reference)
    assert len(donors) > 15
    with limit_cores(1):
        fewer = find_donors(
            {name: queries[name] for name in reversed(donors)}, dict(reversed(reference.items()))
        )
    assert fewer == donors
    for name, donor in donors.items():
        alignment = ALIGNER.align(queries[name], reference[donor.accession])[0]
        assert donor.identity == pytest.approx(alignment.counts().identities / alignment.length, abs=0.02)
