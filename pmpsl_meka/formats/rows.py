"""The one reader of tables: it follows a layout through the rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress, groupby
from operator import itemgetter

from ..core import limits
from ..core.errors import InputError
from ..core.proteins import Annotation, ProteinFile
from . import identifiers as ids
from .collector import Collector, Entry
from .layout import FLAGS, Layout, number
from .locations import TOPIC
from .sheet import MISSING, REMARKS, Row, Shortcut
from .tools import ANY_TABLE
from .tsv import unguard

_FIELDS = {"comments": "locations", "locations": "locations", "pmids": "pmids", "sequence": "sequence"}
_NEGATED = "Annotations left out because they are qualified NOT"
_WORDS = "Rows with words in place of GO ids, which give no terms"
_SCORED_TERM = re.compile(r"(GO:\d{7}) ?[|(=:] ?([01]\.\d+)")
#: A plant's gene symbol, such as PIP1;2, is none.
_LIST_OF_IDS = re.compile(r"[\w.|-]++(?: ?[,;] ?(?:[A-Za-z]\w|\d{3})[\w.|-]*+)+")
_TERMS_CELL = re.compile(r"GO:(?<=\tGO:)[^\t\n]*")
_ONE_TERM = re.compile(r"GO:[0-9]{7}")
_MOST_KNOWN = 2**18
_WORD = re.compile(r"[^\s,;|]+")

#: A row's annotations, what is to be noted of it, and how many times.
_Terms = tuple[tuple[Annotation, ...], str, int]


def clean(cell: str) -> str:
    """A cell without its padding and quotes, or nothing if it says NA."""
    cell = cell.strip()
    if '"' in cell and cell[0] == cell[-1] == '"':
        cell = cell[1:-1].replace('""', '"').strip()
    return "" if cell in MISSING else cell


class RowReader:
    """Each distinct cell is checked once. After that, a row of a long table costs a few look-ups."""

    def __init__(self, collector: Collector, layout: Layout, min_score: float | None) -> None:
        self.collector, self.layout = collector, layout
        self.min_score = layout.tool.min_score if min_score is None else min_score
        self.provides = {_FIELDS[role] for role in layout.roles if role in _FIELDS}
        self.provides |= {"locations"} if layout.flags else set()
        self.has_details = bool(self.provides or layout.keyed)
        self.counts: Counter[str] = Counter()
        self.has_terms = False
        self._words = ""
        details = (layout.roles.get(role) for role in ("aspect", "evidence", "qualifier"))
        key = layout.keyed["terms"][0] if "terms" in layout.keyed else None
        self._term_columns = sorted({*layout.terms, *(at for at in (*details, key) if at is not None)})
        self._only_term = self._term_columns.index(*layout.terms) if len(layout.terms) == 1 else None
        self._id_columns = {0, *layout.ids, *(at for at, _ in layout.skip)}
        #: How many of a row's cells matter.
        others = (layout.roles.values(), layout.flags, layout.names, layout.aliases)
        self.width = 1 + max(chain(self._id_columns, self._term_columns, *others))
        self._who = itemgetter(*self._id_columns)
        self._is_long = layout.repeats and not self.has_details
        self._entries: dict[object, Entry] = {}
        self._known_terms = lru_cache(maxsize=2**16 if layout.repeats else 2**8)(self._terms)
        self._alike = lru_cache(maxsize=2**10)(self._parse_terms)
        collector.expects_repeats = layout.repeats

    def read(self, rows: Iterable[Row], fewest: int = 0) -> None:
        """A row with fewer cells than ``fewest`` is a fault."""
        layout, width, counts = self.layout, self.width, self.counts
        who, what = self._who, itemgetter(*self._term_columns or [0])
        terms = self._known_terms
        score_at, has_details = layout.roles.get("score"), self.has_details
        enough, padding = max(width, fewest), [""] * width
        last, entry = None, None
        for line, cells in rows:
            try:
                if len(cells) < enough:
                    if len(cells) < fewest and not _is_idle(cells):
                        raise InputError(
                            f"has {len(cells)} columns, not {fewest} or more; is the file cut off?"
                        )
                    cells += padding
                if (key := who(cells)) != last:
                    entry = self._entry(cells)
                    last = key if self._is_long and not layout.skip and cells[layout.ids[0]] else None
                if entry is None:
                    continue
                if has_details:
                    self._add_details(entry, cells)
                found, remark, count = terms(what(cells))
                if found and (score_at is None or self._counts(cells[score_at], len(found))):
                    entry.annotations += found
                if count:
                    counts[remark] += count
            except InputError as error:
                raise InputError.at(self.collector.path, line, str(error)) from None

    def by_columns(self, separator: str, width: int, or_more: bool = False) -> Shortcut | None:
        """For a long table whose rows have ``width`` cells: one search cuts out the columns that matter."""
        layout = self.layout
        is_simple = self._is_long and layout.terms and not layout.skip and "score" not in layout.roles
        if not (is_simple and separator.strip(" ") and width >= self.width):
            return None
        # Neighbouring columns with one use make one group. A cell that takes a line end spoils the count.
        uses = [(at in self._id_columns, at in self._term_columns) for at in range(width)]
        cells = [f"[^{separator}]*+"] * (width - 1) + [f"[^{separator}\n]*+"]
        spans = [(use, separator.join(cells.pop(0) for _ in run)) for use, run in groupby(uses)]
        pieces = separator.join(f"({span})" if any(use) else span for use, span in spans)
        row = re.compile(rf"\n{pieces}{'.*+' if or_more else '(?!.)'}")
        is_who, is_what = zip(*(use for use, _ in spans if any(use)), strict=True)
        known: dict[str, tuple[Annotation, ...]] = {}

        def learn(said: str) -> tuple[Annotation, ...]:
            found, remark, count = self._terms(said.split(separator))
            if count:
                self.counts[remark] += count
            elif len(known) < _MOST_KNOWN:
                known[said] = found
            return found

        def take(lines: list[str]) -> bool:
            parts, step = row.split("\n".join(["", *lines])), row.groups + 1
            if len(parts) <= step * len(lines):
                return False
            groups = [parts[group::step] for group in range(1, step)]
            whos, whats = (_joined(list(compress(groups, used)), separator) for used in (is_who, is_what))
            last, entry = None, None
            try:
                for line, who, what, found in zip(lines, whos, whats, [*map(known.get, whats)], strict=True):
                    if who != last:
                        entry = self._entry(cells := line.split(separator, self.width))
                        last = who if cells[layout.ids[0]] else None
                    if entry is not None:
                        entry.annotations += found or known.get(what) or learn(what)
            except InputError:
                return False  # As a row, the faulty line fails again, and with its number.
            return True

        return take

    def by_runs(self, fewest: int) -> Shortcut:
        """For plain lines with only an id, before the first tab, and GO ids: it searches a run at once."""
        first = rf"(?!(?i:total)\t)(\w[^\t\n]*+)\t(?:[^\t\n]*+\t){{{fewest - 2}}}.*\n"
        # Any other line has no name, which is refused, so that its batch is read line by line.
        run = re.compile(rf"({first}(?:\2\t.*\n)*+|.*\n)")
        admit, terms = self.collector.admit, self._known_terms

        def take(batch: list[str]) -> bool:
            if batch[-1].count("\t") + 1 < fewest:  # The file may be cut off.
                return False
            try:
                for lines, name in run.findall("\n".join([*batch, ""])):
                    if entry := admit(name):
                        for cell in _TERMS_CELL.findall(lines):
                            entry.annotations += terms(cell)[0]
            except InputError:
                return False
            return True

        return take

    def finish(self, how: str) -> ProteinFile:
        layout, collector = self.layout, self.collector
        del self._entries, self._known_terms, self._alike  # The caches hold the reader, and it every entry.
        if self._words and not self.has_terms:
            if any(ids.squeeze(layout.header[at]).startswith("go") for at in layout.strict):
                cause = f"has no GO ids in {layout.label(layout.terms)}, but {ids.quote(self._words)}"
                raise InputError.at(collector.path, None, cause)
        elif layout.terms:
            self.provides.add("annotations")
        if "score" in layout.roles:
            self.counts[self._low] += 0
        collector.notes += layout.notes + [f"{what}: {count:,}." for what, count in self.counts.items()]
        return collector.finish(how, self.provides)

    @property
    def _low(self) -> str:
        return f"Annotations left out because they score under {self.min_score:g} (--min-score)"

    def _counts(self, cell: str, terms: int) -> bool:
        if not (cell := clean(cell)):
            return True
        if (score := number(cell)) is None:
            raise InputError(f"the score {ids.quote(cell)} is not a number")
        if score < self.min_score:
            self.counts[self._low] += terms
        return score >= self.min_score

    def _entry(self, cells: list[str]) -> Entry | None:
        if (entry := self._entries.get(key := self._who(cells))) is None:
            entry = self._admit(cells)
            if self._is_long and entry and len(self._entries) < limits.MAX_ROWS:
                self._entries[key] = entry
        return entry

    def _admit(self, cells: list[str]) -> Entry | None:
        layout, tool = self.layout, self.layout.tool
        name = ""
        for at in layout.ids:
            if name := clean(cells[at]):
                break
        first = clean(cells[0]) if at else name
        if first.startswith(REMARKS) or (name == layout.header[at] if name else _is_idle(cells)):
            return None
        if first.lower() == "total":
            self.counts["Rows of totals, skipped"] += 1
            return None
        if layout.skip and any(pattern.fullmatch(clean(cells[at])) for at, pattern in layout.skip):
            self.counts["Rows left out because they are no proteins"] += 1
            return None
        if not name and tool.marks:
            self.counts["Rows left out because they have no id"] += 1
            return None
        if tool is ANY_TABLE and _LIST_OF_IDS.fullmatch(name):
            raise InputError(f"{ids.quote(name)} names several proteins: give each its own row")
        if tool.id_part and (part := re.fullmatch(tool.id_part, name)):
            name = part[1]
        if not (layout.aliases or layout.names):
            return self.collector.admit(unguard(name))
        aliases = _WORD.findall(" ".join(_cleaned(cells, layout.aliases)))
        shown = next(filter(None, _cleaned(cells, layout.names)), "") if self._gives("name", cells) else ""
        return self.collector.admit(unguard(name), unguard(shown), aliases)

    def _gives(self, role: str, cells: list[str] | dict[int, str]) -> bool:
        keyed = self.layout.keyed.get(role)
        return keyed is None or keyed[1].fullmatch(clean(cells[keyed[0]])) is not None

    def _terms(self, said: str | Sequence[str]) -> _Terms:
        cells, at = [said] if isinstance(said, str) else list(said), self._only_term
        if at is None or not _ONE_TERM.fullmatch(term := cells[at]):
            return self._parse_terms(cells)
        # Rows that differ only in a well-formed id are read alike.
        cells[at] = "GO:0000000"
        alike, remark, count = self._alike(tuple(cells))
        found: tuple[Annotation, ...] = ()
        for _, aspect, code in alike:
            found += (self.collector.annotation(term, aspect, code),)
        return found, remark, count

    def _parse_terms(self, said: Sequence[str]) -> _Terms:
        layout = self.layout
        if not layout.terms:
            return (), "", 0
        cells = dict(zip(self._term_columns, map(clean, said), strict=True))
        aspect, evidence, qualifier = (
            cells[layout.roles[role]] if role in layout.roles else ""
            for role in ("aspect", "evidence", "qualifier")
        )
        if not self._gives("terms", cells):
            return (), "", 0
        found: dict[str, str] = {}
        has_words, low = False, 0
        for at, implied in layout.terms.items():
            text = cells[at]
            if layout.bare and text.isdecimal():
                text = f"GO:{text:0>7}"
            terms = ids.parse_terms(text) if at in layout.strict else ids.find_terms(text)
            if not terms and at in layout.strict and not ids.says_no_terms(text):
                self._words, has_words = text, True
            if scores := _SCORED_TERM.findall(text):
                weak = {term for term, score in scores if float(score) < self.min_score}
                terms, low = [pair for pair in terms if pair[0] not in weak], low + len(weak)
            for term, beside in terms:
                found[term] = beside or implied or found.get(term) or ids.parse_aspect(aspect)
        if not (found or low):
            return (), _WORDS, has_words
        self.has_terms = True
        if ids.is_negated(qualifier):
            return (), _NEGATED, len(found)
        codes = ids.parse_evidence_codes(evidence)
        if len(found) > 1 and len(set(codes)) > 1:
            raise InputError("a row with several GO ids can have one evidence code only: use one row a term")
        return (
            tuple(self.collector.annotation(*item, code) for item in found.items() for code in codes),
            self._low,
            low,
        )

    def _add_details(self, entry: Entry, cells: list[str]) -> None:
        collector, layout = self.collector, self.layout
        said = {role: clean(cells[at]) for role, at in layout.roles.items() if self._gives(role, cells)}
        text = said.get("locations", said.get("comments")) or ";".join(self._flagged(cells))
        if text and ("comments" in said or TOPIC.match(text)):
            collector.add_locations(entry, collector.mapper.from_comments(text))
        elif text:
            collector.add_locations(entry, collector.mapper.from_names(unguard(text)))
        if "pmids" in said:
            collector.add_pmids(entry, ids.parse_pmids(said["pmids"]))
        if "sequence" in said:
            collector.add_sequence(entry, ids.parse_sequence(said["sequence"]))

    def _flagged(self, cells: list[str]) -> Iterator[str]:
        for at in self.layout.flags:
            if (flag := FLAGS.get(clean(cells[at]).lower())) is None:
                raise InputError(f"{self.layout.label([at])} holds {ids.quote(cells[at])}, not 0 or 1")
            if flag:
                yield self.layout.header[at]


def _joined(columns: list[list[str]], separator: str) -> list[str]:
    return columns[0] if len(columns) == 1 else [*map(separator.join, zip(*columns, strict=True))]


def _cleaned(cells: list[str], columns: list[int]) -> list[str]:
    return [clean(cells[at]) for at in columns]


def _is_idle(cells: list[str]) -> bool:
    """Whether a row is empty or a remark."""
    return not any(map(clean, cells)) or cells[0].lstrip('" ').startswith(REMARKS)
