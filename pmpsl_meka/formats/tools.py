"""The tables that annotation and proteomics tools write, each described as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Tool:
    """What sets a tool's table apart. All else is found by the rules for any table.

    A column is named by a regular expression for its header after ``squeeze``; a space separates several.
    """

    name: str
    #: The columns by which its header is known.
    marks: str = ""
    #: What one of its first rows starts with, tabs included.
    shape: str = ""
    #: The names of the columns of a table that has no header, and how many of them each row has.
    header: str = ""
    fewest: int = 0
    separator: str = "\t"
    #: The columns that name the protein. In each row, the first that is filled counts.
    ids: str = ""
    #: The part of that cell which is the id, as a group.
    id_part: str = ""
    #: The columns of GO terms, and whether they leave out "GO:".
    terms: str = ""
    bare: bool = False
    #: The columns of a term's score, of which the first counts, and the score from which a term counts.
    score: str = ""
    min_score: float = 0.5
    #: Columns that do not hold what their names suggest.
    ignore: str = ""
    #: Rows that are no proteins, by what a column's whole cell is.
    skip: Mapping[str, str] = field(default_factory=dict)
    #: For a table of keys and values: what a row gives, by (the key's column, the key, the value's column).
    keyed: Mapping[str, tuple[str, str, str]] = field(default_factory=dict)
    #: Whether a protein has many rows.
    repeats: bool = False
    #: Whether those rows mostly repeat each other or have no term, so that it pays not to split them.
    sparse: bool = False
    #: Why the file is refused if it holds no term.
    without_terms: str = ""


ANY_TABLE = Tool("a table")

_CELL = r"[^\t]*\t"
_NUMBER = r"[\d.,e+-]+\t"
_EGGNOG = "eggNOG-mapper's annotations"


def _pannzer_anno(predictor: str, shape: str) -> Tool:
    return Tool(
        "PANNZER's anno.out",
        marks="qpid type ppv id desc",
        shape=shape,
        ids="qpid",
        bare=True,
        score="ppv",
        ignore="id",
        keyed={
            "terms": ("type", f"(BP|MF|CC)_{predictor}", "id"),
            "sequence": ("type", "qseq", "desc"),
            "name": ("type", "DE", "desc"),
        },
        repeats=True,
    )


#: The first that fits a table is taken.
TOOLS = (
    Tool(
        "InterProScan's TSV",
        shape=rf"{_CELL}[0-9a-f]{{32}}\t{_NUMBER}({_CELL}){{3}}({_NUMBER}){{2}}",
        header="protein md5 length analysis signature about start stop evalue status date interpro family GO",
        fewest=11,
        ids="protein",
        terms="go",
        repeats=True,
        sparse=True,
        without_terms="has no GO terms: run InterProScan again with --goterms",
    ),
    Tool(
        "a GPAD 2 file",
        shape=rf"!\s*gpad?-version:\s*2|\w+:{_CELL}(not)?\t(RO|BFO):\d+\tGO:",
        header="id negation relation_id GO reference evidence",
        fewest=4,
        ids="id",
        id_part=r"(?:[^:]*:)?(.*)",
        terms="go",
        repeats=True,
    ),
    Tool(
        "a GPAD file",
        shape=rf"!\s*gpad?-version|({_CELL}){{3}}GO:\d+\t{_CELL}ECO:",
        header="database id qualifier GO reference evidence",
        fewest=4,
        ids="id",
        terms="go",
        repeats=True,
    ),
    Tool(
        "a GAF",
        shape=rf"[! ]*gaf-version|{_CELL}(?!GO:)({_CELL}){{3}}GO:\d+\t({_CELL}){{3}}[PFC]?\t({_CELL}){{5}}",
        header="database id symbol qualifier GO reference evidence with aspect product synonyms",
        fewest=15,  # The last two of the 17 columns are optional, and editors strip the tabs before them.
        ids="id",
        terms="go",
        repeats=True,
    ),
    Tool(_EGGNOG, marks="query(name)? seed(eggnog)?ortholog", ids="query(name)?", terms="gos|goterms"),
    Tool(
        _EGGNOG,
        shape=rf"({_CELL}){{2}}({_NUMBER}){{2}}[^\t]*@\d+\|",
        header="query seed evalue bits groups level category description symbol GO",
        ids="query",
        terms="go",
    ),
    Tool(
        "a table of Blast2GO or OmicsBox",
        marks="seqname|sequencename hits",
        ids="seqname|sequencename",
    ),
    Tool(
        "PANNZER's GO.out",
        marks="qpid goid",
        ids="qpid",
        terms="goid",
        bare=True,
        score="argot(rs)?ppv .*ppv",
        repeats=True,
    ),
    _pannzer_anno("ARGOT", shape=rf"{_CELL}(BP|MF|CC)_ARGOT\t"),
    _pannzer_anno(r"\w+", shape=""),
    Tool(
        "a Trinotate report",
        marks="geneid protid|.*top.*blast.*|geneontology(blast|pfam).* geneontology(blast.*|pfam)?",
        ids="protid transcriptid geneid",
        terms="geneontology.*",
    ),
    Tool(
        "funannotate's table",
        marks="geneid feature contig goterms",
        ids="transcriptid geneid",
        terms="goterms",
    ),
    Tool(
        "funannotate's keys and values",
        shape=rf"{_CELL}go_(process|function|component)\t[^\t]*\|\d{{7}}\|",
        header="id key value",
        ids="id",
        keyed={"terms": ("key", "go_.*", "value"), "name": ("key", "name|product", "value")},
        repeats=True,
    ),
    Tool(
        "Bakta's table",
        marks="sequenceid type locustag",
        ids="locustag",
        terms="dbxrefs",
        ignore="sequenceid",
        skip={"type": "(?!(cds|sorf)$).*"},
    ),
    Tool("Prokka's table", marks="locustag ftype", ids="locustag", skip={"ftype": "(?!cds$).*"}),
    Tool(
        "a CAFA submission",
        shape=r"(AUTHOR|KEYWORDS)\s|MODEL\s+\d\s*$",
        header="target GO score",
        separator=" ",
        ids="target",
        terms="go",
        score="score",
        skip={"target": "AUTHOR|MODEL|KEYWORDS|ACCURACY|END"},
        repeats=True,
    ),
    Tool(
        "DeepFRI's predictions",
        marks="protein gotermecnumber score",
        ids="protein",
        terms="gotermecnumber",
        score="score",
        repeats=True,
    ),
    Tool(
        "Argot's predictions",
        marks="seqid goid totalscore",
        ids="seqid",
        terms="goid",
        score="totalscore",
        min_score=200,  # Its scores have no upper bound.
        repeats=True,
    ),
    Tool(
        "NCBI's gene2go", marks="taxid geneid goid", ids="geneid", terms="goid", ignore="pubmed", repeats=True
    ),
    Tool(
        "NCBI's gene2go",
        shape=rf"\d+\t\d+\tGO:\d+\t({_CELL}){{4}}(Process|Function|Component)",
        header="taxon GeneID GO evidence qualifier label_of_term papers aspect",
        ids="geneid",
        terms="go",
        repeats=True,
    ),
    Tool(
        "a BioMart export",
        marks="gotermaccession",
        ids=" ".join(
            f"{kind}stableid|ensembl{kind}id {kind}stableidversion"
            for kind in ("protein", "transcript", "gene")
        ),
        terms="gotermaccession",
        repeats=True,
    ),
    Tool("a QuickGO export", marks="geneproductid goterm", ids="geneproductid", terms="goterm", repeats=True),
    Tool(
        "MaxQuant's protein groups",
        marks="t?majorityproteinids",
        ids="t?majorityproteinids",
        id_part="([^;]*).*",
        ignore="id|t?proteinids",
        skip={
            "c?reverse|decoy": r"\+",
            "c?(potential)?contaminant": r"\+",
            "t?majorityproteinids": "(REV|CON)__.*",
        },
    ),
    Tool("DeepLoc's labels", marks="acc partition membrane", ids="acc", ignore="membrane|partition"),
)
