import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pubmed_server import article_set
from text_samples import damaged

from pmpsl_meka.core import limits
from pmpsl_meka.core.errors import InputError
from pmpsl_meka.formats.abstracts import read_abstracts
from pmpsl_meka.formats.article import Article
from pmpsl_meka.formats.jsonl import write_jsonl

TEXTS = {"11": "Café au lait. AIM: Bind Ca2+ ions. RESULT: It binds.", "12": "A title alone."}
JSONL = """{"pmid": "11", "title": "Café au lait.", "abstract": "AIM: Bind Ca2+ ions.\\nRESULT: It binds."}
{"PMID": 12, "Title": "A title alone.", "Abstract": null, "year": 1999}
"""
MEDLINE = """PMID- 11
TI  - Café au
      lait.
AB  - AIM: Bind Ca2+ ions. RESULT:
      It binds.
AU  - Nobody

PMID- 12
BTI - A title alone.
"""
XML = """<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>11</PMID>
<Article><ArticleTitle>Caf&eacute; <i>au</i> lait.</ArticleTitle><Abstract>
<AbstractText Label="AIM">Bind Ca<sup>2+</sup> ions.</AbstractText><AbstractText Label="RESULT">It
binds.</AbstractText><CopyrightInformation>Ours</CopyrightInformation></Abstract></Article>
<OtherAbstract><AbstractText>Es bindet.</AbstractText></OtherAbstract>
<CommentsCorrections><PMID>99</PMID></CommentsCorrections></MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>12</PMID><Book><BookTitle>A title alone.</BookTitle></Book>
</BookDocument></PubmedBookArticle></PubmedArticleSet>
"""
FORMATS = pytest.mark.parametrize("text", [JSONL, MEDLINE, XML], ids=["jsonl", "medline", "xml"])


def read(folder, data, only=None):
    (folder / "abstracts").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_abstracts(folder / "abstracts", only)


@FORMATS
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", " \n\n").encode("utf-8-sig"),
        lambda text: text.replace("\n\n", "\n").rstrip(),
    ],
    ids=["plain", "gzip", "windows", "double-spaced", "packed"],
)
def test_every_format_gives_the_same_texts(tmp_path, text, save):
    assert read(tmp_path, save(text)) == TEXTS


@FORMATS
def test_only(tmp_path, text):
    assert read(tmp_path, text, ["12", "13"]) == {"12": TEXTS["12"]}


def test_medline_from_a_word_processor(tmp_path):
    assert (
        read(tmp_path, "My search\n" + MEDLINE.replace("- ", "\N{EN DASH} ").replace("      ", "\t")) == TEXTS
    )


def test_the_last_record_with_text_counts(tmp_path):
    assert read(tmp_path, "PMID- 1\nTI  - Old\nPMID- 1\nTI  - New\nPMID- 1\nPMID- 2\n") == {"1": "New"}


@pytest.mark.parametrize(
    ("name", "count", "pmid", "phrase"),
    [
        ("efetch_book.xml", 1, "20301577", "CACNA1C-Related Disorders CLINICAL CHARACTERISTICS: The"),
        ("efetch_mathml.xml", 1, "30108519", "V.O2max"),
        ("efetch_one_without_abstract.xml", 2, "12091962", "correctional facilities."),
        ("efetch_structured_inline_markup.xml", 1, "27797938", "at the TERT gene"),
        ("efetch_two_plain.xml", 2, "11700088", "The sensitivity of"),
        ("medline_four_records.txt", 4, "14871861", "k-means clustering"),
        ("pubmed_export.nbib", 3, "28723284", "Stroke Therapy."),
    ],
)
def test_real_files(shared, name, count, pmid, phrase):
    texts = read_abstracts(shared / "text" / "formats" / name)
    assert len(texts) == count
    assert phrase in texts[pmid]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a file of abstracts"),
        ("accession\tpmids\n", "not a file of abstracts"),
        (JSONL[:-20], "line 2: is not one whole JSON object"),
        (JSONL + '{"pmid": "P1", "title": ""}', "line 3: 'P1' is not a PubMed id"),
        ('{"pmid": 1, "text": "x"}', "line 1: needs a JSON object with the keys"),
        ('{"pmid": 1, "abstract": ["x"]}', "line 1: the value of abstract"),
        ('{"a":' * 100_000, "line 1: .*nested too deeply"),
        (MEDLINE + "\nTI  - Another\nTI  - And another", "line 12: .* PMID line"),
        ("PMID- 1\nTitle: x", "line 2: a MEDLINE field"),
        ("PMID- \nTI  - x", "line 1: the record has no PubMed id"),
        (XML[:-30], "line 10: the XML is cut off"),
        (XML.replace("</i>", ""), "line 4: is not valid XML: mismatched tag"),
        (XML.replace('"1.0"', '"1.0" encoding="nonesuch"'), "encoding"),
        ("<html></html>", "not PubMed's XML"),
        ("<PubmedArticleSet/>", "holds no PubMed record"),
        ("<eFetchResult><ERROR>Empty id list</ERROR></eFetchResult>", "Empty id list"),
        ("<PubmedArticleSet>" + "<a>" * 1000, "nested more than"),
        (
            XML.replace('"pubmed.dtd"', '"pubmed.dtd" [<!ENTITY a "b"><!ENTITY c "&a;&a;">]'),
            "line 2: declares",
        ),
    ],
    ids=lambda value: value[:25],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_no_outside_file_is_read(tmp_path):
    dtd = tmp_path / "own.dtd"
    dtd.write_text('<!ENTITY eacute "LOADED">')
    assert read(tmp_path, XML.replace("pubmed.dtd", dtd.as_uri())) == TEXTS
    with pytest.raises(InputError, match="declares entities"):
        read(tmp_path, XML.replace('SYSTEM "pubmed.dtd"', f'[<!ENTITY eacute SYSTEM "{dtd.as_uri()}">]'))


def test_xml_on_one_line_is_limited_by_record_not_by_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 2000)
    records = {str(n): "word " * 200 + "end" for n in range(1, 2501)}
    assert read(tmp_path, article_set(records).replace("\n", "")) == records
    for text in (article_set({"1": "word " * 500_000}), "<PubmedArticleSet><!--" + "x" * 5000):
        with pytest.raises(InputError, match="over 2,000 bytes"):
            read(tmp_path, text)


def test_only_kept_texts_count_toward_the_memory_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 300)
    assert list(read(tmp_path, JSONL, ["11"])) == ["11"]
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path, JSONL)


@settings(max_examples=50)
@given(st.text(), st.sampled_from(["a.jsonl", "a.jsonl.gz"]))
def test_written_text_comes_back(tmp_path, text, name):
    write_jsonl(tmp_path / name, [Article("1", "Title", text)])
    assert read_abstracts(tmp_path / name) == {"1": " ".join(["Title", *text.split()])}


@FORMATS
@settings(max_examples=150)
@given(data=st.data())
def test_damage_gives_texts_or_an_input_error(tmp_path, text, data):
    try:
        texts = read(tmp_path, data.draw(damaged(text)))
    except InputError as error:
        assert str(error).startswith(str(tmp_path))
    else:
        assert all(pmid.isdigit() and "\n" not in text for pmid, text in texts.items())
