"""A small ontology written for the tests of text, and a way to damage a file."""

from hypothesis import strategies as st

OBO = r"""format-version: 1.2

[Term]
id: GO:0000001
name: process
namespace: biological_process

[Term]
id: GO:0000002
name: homeostasis
namespace: biological_process
is_a: GO:0000001 ! process

[Term]
id: GO:0000003
name: water balance
namespace: biological_process
is_a: GO:0000001 ! process

[Term]
id: GO:0000004
name: osmoregulation
namespace: biological_process
alt_id: GO:0000040
def: "Keeping the osmotic pressure steady." []
synonym: "regulation of osmotic pressure" EXACT []
synonym: "regulating of osmotic pressures" EXACT [PMID:1]
synonym: "salt \"EXACT\" handling" RELATED []
synonym: "sweating" NARROW []
xref: EC 2.7.1.190
is_a: GO:0000002 ! homeostasis
is_a: GO:0000003 {source="x"} ! water balance
relationship: part_of GO:0000005 ! cell growth
relationship: regulates GO:0000001

[Term]
id: GO:0000005
name: cell growth
namespace: biological_process

[Term]
id: GO:0000006
name: nucleus
namespace: cellular_component
synonym: "cell kernel" EXACT []

[Term]
id: GO:0000007
name: protoplasm
namespace: cellular_component
is_obsolete: true
replaced_by: GO:0000006

[Typedef]
id: part_of
name: part of
is_a: overlaps
"""

_PIECES = [
    *(bytes([byte]) for byte in b'\n\r\t \0\xff\\"<>&[]{}:!-,/'),
    b"",
    b"\n\n",
    b"9" * 30,
    "é".encode(),
]


@st.composite
def damaged(draw, text):
    """The bytes of ``text`` with a few stretches replaced by punctuation or by other stretches."""
    data = text.encode()
    for _ in range(draw(st.integers(1, 4))):
        start, other = (draw(st.integers(0, len(data))) for _ in range(2))
        piece = draw(st.sampled_from([*_PIECES, data[other : other + 30]]) | st.binary(max_size=3))
        data = data[:start] + piece + data[start + draw(st.sampled_from([0, 1, 3, 20, 10_000])) :]
    return data
