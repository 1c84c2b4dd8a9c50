"""What each column of a table of proteins holds, told by its header and its first rows."""

import re
from collections.abc import Iterable, Sequence

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import COMPONENT, FUNCTION, PROCESS
from . import identifiers as ids
from .layout import FLAGS, Choices, Layout, counts_rows, is_one_term_a_row, mostly, number, splits
from .tools import ANY_TABLE, Tool

_QUERY_IDS = "query queryid queryname qseqid qpid seqname sequencename"
_PROTEIN_IDS = (
    "proteinaccession accession accessions entry uniprotaccession uniprotkbaccession uniprotid uniprotids "
    "uniprotac uniprot uniprotkb uniprotkbswissprotid accessionnumber accessionid acc proteinid proteinids "
    "protid ensemblpeptideid peptidename proteinstableid majorityproteinids geneproductid "
    f"dbobjectid {_QUERY_IDS}"
)
_TRANSCRIPT_IDS = "transcriptid transcriptstableid ensembltranscriptid transcriptname mrnaid"
_PLAIN_IDS = "id ids identifier sid protein proteins transcript"
_GENE_IDS = "locustag geneid genestableid ensemblgeneid locusname locus gene genes seqid sequenceid"
_SYMBOLS = "genesymbol symbol dbobjectsymbol preferredname genenamesprimary genename genenames gene"

#: The headers that tell each role, after ``squeeze``, the surest first.
SPELLINGS = {
    role: names.split()
    for role, names in {
        "accession": f"{_PROTEIN_IDS} {_TRANSCRIPT_IDS} {_PLAIN_IDS} {_GENE_IDS} {_SYMBOLS}",
        "comments": "subcellularlocationcc ccsubcellularlocation",
        "locations": "locations location subcellularlocations subcellularlocation subcellularlocalization "
        "subcellularlocalisation localizations localization localisations localisation compartments "
        "compartment labels label classes class",
        "terms": "goid goids geneontologyids geneontologyid gotermaccession gotermid goaccession "
        "geneontologygo goterms goterm go gos geneontology goannotations annotations terms term",
        PROCESS: "geneontologybiologicalprocess gop gobp goprocess biologicalprocess",
        FUNCTION: "geneontologymolecularfunction gof gomf gofunction molecularfunction",
        COMPONENT: "geneontologycellularcomponent goc gocc gocomponent cellularcomponent",
        "aspect": "aspect aspects goaspect godomain namespace ontology",
        "evidence": "evidence evidencecode evidencecodes goevidencecode gotermevidencecode goevidence",
        "qualifier": "qualifier qualifiers negation negated",
        "pmids": "pmids pmid pubmedid pubmedids pubmed litpubmedid",
        "sequence": "sequence sequences proteinsequence aasequence translation seq",
    }.items()
}
_ASPECTS = (PROCESS, FUNCTION, COMPONENT)
_WEAK_LOCATIONS = "labels? class(es)?"
_PRODUCTS = "proteinnames? product dbobjectname"
_ALIASES = f"{_SYMBOLS} (dbobject|gene)?synonyms? aliassynonyms entryname oldlocustag from yourlist.*"
_SCORES = "(go|term|prediction)?(score|confidence|conf|probability|prob|ppv)"

_GO_HEADER = re.compile(r"(?i:(?<![a-z])gos?(?![a-z])|gene.?onto|ontology.?term|^go(id|term))|[a-z]GO")
#: Columns whose GO ids are about a term or its source, and no annotations.
_ABOUT_TERMS = re.compile(
    r"with|^from$|extension|parent|ancestor|child|slim|defin|replace|descr|note|comment"
)
_FOREIGN_ID = re.compile(r"IPR\d{6}|PF\d{5}(\.\d+)?|GO:\d+")
_QUALIFIER = re.compile(
    r"NOT|(?i:not[| _].*_.*|not[| _]enables|(not[| _])?(enables|(located|involved|is_active)_in|part_of))"
)
_SPLITS = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?|dev|hold.?out", re.IGNORECASE)
_COORDINATES = re.compile(r".*\d+ ?(-|\.\.|:) ?\d+.*|\d+[pq]\d.*")
_PLACES = re.compile(
    r"cyto|nucle(us|ar|ol|op|oid)|mitochon|membrane|extracell|secreted|plast|reticulum|^er$|golgi|lysosom|"
    r"vacuol|peroxisom|periplasm|cellwall|endosom|centrosom|flagell|fimbri|vesicle|synap"
)


class Columns:
    """A table's header and first rows. Where two readings are plausible, it names both and stops."""

    def __init__(self, header: Sequence[str], rows: Sequence[list[str]], tool: Tool = ANY_TABLE) -> None:
        header = header[: limits.MAX_LABELS + 100]
        self.found = Layout(tool, header)
        self.tool = tool
        self.names = [ids.squeeze(name) for name in header]
        self.cells = [[row[at] if at < len(row) else "" for row in rows] for at in range(len(header))]
        self.filled = [list(filter(None, column)) for column in self.cells]
        self.taken = set(self.named(tool.ignore))

    def named(self, patterns: str | Sequence[str]) -> list[int]:
        """The columns with these names, in the order of the names."""
        patterns = patterns.split() if isinstance(patterns, str) else patterns
        hits = (
            at for pattern in patterns for at, name in enumerate(self.names) if re.fullmatch(pattern, name)
        )
        return list(dict.fromkeys(hits))

    def free(self, patterns: str | Sequence[str] = ".*") -> list[int]:
        return [at for at in self.named(patterns) if at not in self.taken]

    def chosen(self, option: str, names: str, several: bool = False) -> list[int]:
        """The columns that an option gives by name or number."""
        header, name = self.found.header, names.strip()
        if found := [at for at, cell in enumerate(header) if cell == name] or self.named(ids.squeeze(name)):
            return found if several else found[:1]
        if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(header):
            return [int(name) - 1]
        if several and "," in name:
            return [at for part in name.split(",") for at in self.chosen(option, part, several)]
        columns = self.found.label(range(len(header)))
        raise InputError(f"has no column {ids.quote(name)}, which {option} names. Its columns are {columns}")

    def layout(self, choices: Choices) -> Layout:
        found, tool = self.found, self.tool
        found.skip = [
            (at, re.compile(cell, re.I)) for name, cell in tool.skip.items() for at in self.named(name)
        ]
        found.ids = (
            self.chosen("--id-column", choices.id_column) if choices.id_column else self.named(tool.ids)
        )
        self.taken.update(found.ids)
        self._find_terms(choices.go_column)
        self._find_details()
        self._find_locations(choices.is_query)
        found.ids = found.ids or [self._id_column()]
        self.taken.update(found.ids)
        is_long = is_one_term_a_row(zip(*(self.cells[at] for at in found.terms), strict=True))
        has_many = 2 * len(set(self.cells[found.ids[0]])) < len(self.cells[0])
        has_locations = found.flags or found.roles.keys() & {"locations", "comments"}
        found.repeats = tool.repeats or (bool(found.terms) and (is_long or has_many) and not has_locations)
        self._find_score(choices.min_score, is_long)
        self._find_names()
        if choices.folds_column:
            found.names = self.chosen("--folds", choices.folds_column)
        for role, (key, pattern, value) in tool.keyed.items():
            at = self.named(value)[0]
            found.keyed[role] = self.named(key)[0], re.compile(pattern)
            if role == "terms":
                found.terms, found.strict = {at: ""}, {at}
            elif role == "name":
                found.names = [at]
            else:
                found.roles[role] = at
        return found

    def _find_terms(self, go_column: str | None) -> None:
        found = self.found
        if go_column:
            columns = self.chosen("--go-column", go_column, several=True)
        else:
            columns = (
                self.named(self.tool.terms) if self.tool.terms or self.tool.keyed else self._term_columns()
            )
        for at in columns:
            found.terms[at] = next((aspect for aspect in _ASPECTS if self.names[at] in SPELLINGS[aspect]), "")
        found.strict = {
            at
            for at in columns
            if "xref" not in self.names[at] and (len(columns) == 1 or mostly(ids.has_term, self.filled[at]))
        }
        cells = [cell for at in columns for cell in self.filled[at]]
        found.bare = self.tool.bare or (bool(cells) and all(re.fullmatch(r"\d{7}", cell) for cell in cells))
        self.taken.update(columns)

    def _term_columns(self) -> list[int]:
        """Every column named for GO ids, as pipelines have one for each source; else those with some."""
        spelled = self.free([name for role in ("terms", *_ASPECTS) for name in SPELLINGS[role]])
        holding = [at for at in self.free() if ids.has_term(" ".join(self.filled[at]))]
        counts = [at for at in self.free() if at and self.found.header[at].startswith("#")]
        plain = [at for at in self.free() if not (_ABOUT_TERMS.search(self.names[at]) or at in counts)]
        named = [
            at
            for at in plain
            if (at in spelled or _GO_HEADER.search(self.found.header[at]))
            and (
                at in holding
                or not re.search("name|count|num|evid|aspect|domain|score|categ|type|qual", self.names[at])
            )
        ]
        others = [at for at in plain if at in holding and at not in named]
        if set(named).isdisjoint(holding):
            lists = [at for at in holding if mostly(ids.has_term, self.filled[at])]
            return others or lists or [at for at in named if at in spelled or not self.filled[at]]
        # A column of counts or of names beside the ids is none of theirs, but a mostly empty one may be.
        named = [at for at in named if at in holding or all(map(ids.says_no_terms, self.filled[at]))]
        for at in others:
            rows = zip(self.cells[at], *(self.cells[column] for column in named), strict=True)
            adds = any(
                term not in " ".join(rest) for cell, *rest in rows for term in re.findall(r"GO:\d{7}", cell)
            )
            if adds and mostly(ids.has_term, self.filled[at]):
                raise InputError(
                    f"the GO terms could be those of {self.found.label(named)}, or those of "
                    f"{self.found.label([at])} too: name the columns with --go-column, joined by commas"
                )
        return named

    def _take(self, role: str, columns: Sequence[int]) -> None:
        if columns:
            self._require_one_of_its_name(columns[0])
            self.found.roles[role] = columns[0]
            self.taken.add(columns[0])

    def _require_one_of_its_name(self, column: int) -> None:
        twins = [at for at, name in enumerate(self.names) if name and name == self.names[column]]
        if any(self.cells[at] != self.cells[column] for at in twins):
            raise InputError(f"has two columns named {ids.quote(self.found.header[column])}")

    def _find_details(self) -> None:
        if self.found.terms:
            fitting = [
                at
                for at in self.free("category") + self.free(SPELLINGS["aspect"])
                if mostly(ids.find_aspect, self.filled[at])
            ]
            self._take("aspect", self.free("aspect") or fitting)
            self._take("evidence", self.free(SPELLINGS["evidence"]))
            # Whatever its header, a column that says NOT must not be passed over.
            saying = [at for at in self.free() if any(map(_QUALIFIER.fullmatch, set(self.filled[at])))]
            denying = [at for at in saying if any(map(ids.is_negated, self.filled[at]))]
            self._take(
                "qualifier",
                denying or self.free(SPELLINGS["qualifier"]) or self.free("relation(ship)?s?") or saying,
            )
        self._take("pmids", self.free(SPELLINGS["pmids"]))
        columns = self.free(
            [*SPELLINGS["sequence"], "fasta", *(["peptide"] if self.tool is not ANY_TABLE else [])]
        )
        unfit = (ids.looks_like_id, lambda cell: ids.is_dna(cell.upper()))
        self._take(
            "sequence", [at for at in columns if not any(mostly(test, self.filled[at]) for test in unfit)]
        )

    def _find_locations(self, is_query: bool) -> None:
        if self.free("locations"):
            return self._take("locations", self.free("locations"))
        flags = [
            at for at in self.free() if self.filled[at] and all(c.lower() in FLAGS for c in self.filled[at])
        ]
        places = [at for at in flags if _PLACES.search(self.names[at])]
        spelled = [
            at
            for at in self.free(SPELLINGS["locations"])
            if not (
                mostly(_SPLITS.fullmatch, self.filled[at]) or mostly(_COORDINATES.fullmatch, self.filled[at])
            )
        ]
        sure = [at for at in spelled if at not in self.named(_WEAK_LOCATIONS)]
        if not sure and self.free(SPELLINGS["comments"]):
            return self._take("comments", self.free(SPELLINGS["comments"]))
        likely = [
            at
            for at in self.free(".*(location|locali[sz]ation|compartment).*")
            if mostly(lambda cell: _PLACES.search(cell.lower()), self.filled[at])
        ]
        columns = sure or spelled + likely
        if len(places) > 1 and not sure:
            # A location that we do not know by name counts if it stands among those that we do.
            self.found.flags = [at for at in flags if places[0] <= at <= places[-1]]
            self.taken.update(self.found.flags)
            if left := [at for at in flags if at not in self.found.flags and self.names[at]]:
                self.found.notes.append(
                    f"Columns of 0 and 1 not read as locations: {self.found.label(left)}."
                )
        elif len({tuple(self.cells[at]) for at in columns}) > 1:
            self._require_one_of_its_name(columns[0])
            doubt = f"could be in {self.found.label(columns, ' or ')}: name the right column 'locations'"
            if not is_query:
                raise InputError(f"the locations {doubt}")
            self.found.notes.append(f"No locations were read. They {doubt}.")
        else:
            self._take("locations", columns)
        return None

    def _id_candidates(self) -> list[int]:
        """The columns named as ids whose cells could be a protein's, the surest first."""

        def is_id(cell: str) -> bool:
            return (
                len(cell) < 200 and not re.search(r"[,;]|\w \w+ \w", cell) and not _FOREIGN_ID.fullmatch(cell)
            )

        return [at for at in self.free(SPELLINGS["accession"]) if mostly(is_id, self.filled[at])]

    def _id_column(self) -> int:
        named = self._id_candidates()
        first = [at for at in self.free()[:2] if at < 2 and mostly(ids.looks_like_id, self.filled[at])]
        first = [at for at in first if not counts_rows(self.cells[at])][:1]
        uniprot = [at for at in self.free() if mostly(ids.is_uniprot, self.filled[at])]
        genes = self.named(f"{_GENE_IDS} {_SYMBOLS}")
        ranked = [at for at in named if at not in genes] + uniprot + [at for at in named if at in genes]
        ranked = ranked or first or self.free(SPELLINGS["accession"])
        if not ranked:
            raise InputError(
                "the header has no column named 'accession' or 'Entry': name one with --id-column"
            )
        # A column with gaps cannot name every row, and row numbers name nothing.
        best = min(
            ranked,
            key=lambda at: ("" in self.cells[at], self.names[at] == "id" and counts_rows(self.cells[at])),
        )
        self._require_one_of_its_name(best)
        queries, wider = self.named(_QUERY_IDS), genes + self.named(_TRANSCRIPT_IDS)
        for at in dict.fromkeys(named + first * (best not in named)):
            ours, theirs = (list(map(ids.as_given, self.cells[column])) for column in (best, at))
            if ours == theirs or "" in theirs or all(map(str.isdecimal, theirs)):
                continue
            # A protein can have a few genes or transcripts, but a contig's or a hit's id stands for many.
            is_narrower = len(set(theirs)) > 2 * len(set(ours)) if at in wider else splits(theirs, ours)
            if is_narrower or at in queries or at not in named:
                raise self.doubt(best, at)
        could_be_genes = best in genes or best not in named + uniprot
        for at in self.free(".*(protein|peptide|transcript|mrna|isoform).*") if could_be_genes else ():
            if mostly(ids.looks_like_id, self.filled[at]) and splits(self.cells[at], self.cells[best]):
                raise self.doubt(best, at)
        return best

    def doubt(self, *columns: int) -> InputError:
        both = self.found.label(columns, " or by ")
        return InputError(f"the proteins could be named by {both}: choose with --id-column")

    def _find_score(self, min_score: float | None, is_long: bool) -> None:
        """A score is a term's only in a table of one term to a row, and by default only if it is a chance."""
        if self.tool.score:
            self._take("score", self.named(self.tool.score))
        elif is_long and self.found.terms and self.tool is ANY_TABLE:
            self._take("score", self.scores(self.free([_SCORES, f".*{_SCORES}"]), min_score))

    def scores(self, columns: Iterable[int], min_score: float | None) -> list[int]:
        """Those of the columns that hold chances. Other numbers are scores only if a cut-off is given."""
        numeric = [at for at in columns if self.filled[at] and None not in map(number, self.filled[at])]
        chances = [at for at in numeric if all(0 <= (number(cell) or 0) <= 1 for cell in self.filled[at])]
        for at in chances if min_score is None else ():
            if mostly(lambda cell: "e-" in cell.lower(), self.filled[at]):
                doubt = f"{self.found.label([at])} could hold scores or E-values"
                raise InputError(f"{doubt}: give --min-score 0 to keep every term, or a cut-off")
        if numeric and not chances and min_score is None:
            unused = f"{self.found.label(numeric)} is not from 0 to 1"
            self.found.notes.append(f"All terms count, since {unused}: --min-score sets a cut-off.")
        return chances or numeric * (min_score is not None)

    def _find_names(self) -> None:
        found = self.found
        others = [
            at for at in self._id_candidates() if not (self.names[at] == "id" and counts_rows(self.cells[at]))
        ]
        found.aliases = list(dict.fromkeys(self.free(_ALIASES) + others + found.ids[1:]))
        # Where a protein has many rows, a plain "name" is that of the row's term or domain.
        found.names = self.free(
            f"{_SYMBOLS} {_PRODUCTS}" + (" name description" if not found.repeats else "")
        )
