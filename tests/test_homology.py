import random

import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import given, settings
from hypothesis import strategies as st
from pyopal import Aligner

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.parallel import limit_cores
from pmpsl_meka.features.homology import MAX_RESIDUES, Donor, find_donors
from pmpsl_meka.features.seeds import ALPHABET
from pmpsl_meka.formats.proteins import read_proteins

RESIDUES = ALPHABET[:20]


def protein(seed, length=200):
    return "".join(random.Random(seed).choices(RESIDUES, k=length))


def changed(sequence, every):
    """Another residue in the middle of each stretch of ``every``."""
    return "".join("AG"[r == "A"] if n % every == every // 2 else r for n, r in enumerate(sequence))


QUERY = protein("query")
UNRELATED = {f"u{number}": protein(number) for number in range(50)}


def test_the_seeds_and_the_aligner_number_residues_alike():
    assert Aligner("BLOSUM62").scoring_matrix.alphabet == ALPHABET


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
    matrix = substitution_matrices.load("BLOSUM62")
    aligner = PairwiseAligner(
        mode="local", substitution_matrix=matrix, open_gap_score=-12, extend_gap_score=-1
    )
    for name, donor in donors.items():
        alignment = aligner.align(queries[name], reference[donor.accession])[0]
        assert donor.identity == pytest.approx(alignment.counts().identities / alignment.length, abs=0.02)
