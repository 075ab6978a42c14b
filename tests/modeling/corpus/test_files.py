import bz2
import gzip
import lzma

import pytest

from mediator.modeling.corpus import files
from mediator.modeling.corpus.files import read_documents
from tests.support.data import public

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<siteinfo><base>https://wiki.example/wiki/Start</base>
<namespaces><namespace key="0"/><namespace key="14">Kategorie</namespace></namespaces></siteinfo>
<page><title>Blue whale</title><ns>0</ns><revision><text>Old</text></revision>
<revision><timestamp>2020-03-01T10:00:00Z</timestamp>
<text>{{Box|size=big}}A '''big''' [[Whale|animal]].&lt;ref&gt;A
book&lt;/ref&gt;[[File:A.png|thumb|Seen]][[Kategorie:sea_mammals|B]]&lt;!--[[Category:No]]--&gt;</text>
</revision></page>
<page><title>Whale, blue</title><ns>0</ns><redirect title="Blue whale"/></page>
<page><title>Talk:Blue whale</title><ns>1</ns><revision><text>Hello</text></revision></page>
<page><title>Kategorie:Sea mammals</title><ns>14</ns>
<revision><text>[[Category:Mammals]]</text></revision></page>
</mediawiki>"""


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        problems = []
        documents = list(read_documents([tmp_path / name], problems.append))
        return documents, [problem.removeprefix(f"{tmp_path}/") for problem in problems]

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "# Whales\n\nThey *sing*\n[songs](http://x.example).\n\n```\ncode\n```\n- Far & wide"),
        ("a.markdown", "\ufeff---\r\ntitle: 'Whales'\r\n---\r\nThey sing songs.\r\n\r\nFar & wide"),
        (
            "a.HTML",
            "<title>Whales</title><nav>Up</nav><p>They <b>s</b>ing\nsongs.<p>Far &amp; wide<style>x",
        ),
        (
            "a.jsonl",
            '\ufeff{"Title": "Whales", "abstract": "They sing songs.", "body": "Far & wide"}\r\n\r\n',
        ),
    ],
)
def test_each_format_gives_its_title_and_prose(read, name, content):
    [document], problems = read(name, content)
    assert (document.title, document.text, problems) == ("Whales", "They sing songs.\n\nFar & wide", [])


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files_whole_and_cut_short(read, suffix, module):
    packed = module.compress("Zoë\r\nsings".encode())
    assert read(f"a.txt.{suffix}", packed)[0][0].text == "Zoë\nsings"
    assert read(f"a.txt.{suffix}", packed[:-5])[1][0].startswith(f"a.txt.{suffix}: can't be read")


def test_a_bad_record_is_named_and_the_rest_are_read(read, monkeypatch):
    monkeypatch.setattr(files, "MOST_CHARACTERS", 60)
    lines = [
        '{"id": 0, "text": "a"}',
        "{",
        "[]",
        '{"x": 1}',
        f'"{"x" * 200}"',
        '{"_id": {"$oid": "f"}, "text": "b"}',
    ]
    documents, problems = read("a.jsonl", "\n".join(lines))
    assert [(each.id, each.line) for each in documents] == [("0", 1), ("f", 6)]
    assert [problem.partition(":")[0] for problem in problems] == [f"a.jsonl, line {n}" for n in (2, 3, 4, 5)]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.txt", "a\nZoë".encode("latin-1"), "a.txt, line 2: the text is not UTF-8"),
        ("a.jsonl", '{"text": "a"}\n{}'.encode("utf-16"), "a.jsonl: the text is not UTF-8"),
        ("a.pdf", "%PDF", "a.pdf: this format is not read"),
        ("a.xml", "<rss/>", "a.xml: not a MediaWiki dump"),
    ],
)
def test_unreadable_files(read, name, content, problem):
    documents, [reported] = read(name, content)
    assert not documents
    assert reported.startswith(problem)


def test_a_folder_is_read_in_order_and_once_without_hidden_files_and_pictures(tmp_path):
    for name in ("b.txt", "a.txt", "c/d.txt", ".git/e.txt", "f.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    documents = read_documents([tmp_path, tmp_path / "a.txt"], pytest.fail)
    assert [each.text for each in documents] == ["a.txt", "b.txt", "c/d.txt"]


def test_a_dump_gives_its_articles_and_categories(read):
    (article, category), problems = read("wiki.xml-p1p9.bz2", bz2.compress(DUMP.encode()))
    assert (article.text, article.categories, article.date) == (
        "A big animal.",
        ("Sea mammals",),
        "2020-03-01",
    )
    assert (article.url, article.line, problems) == ("https://wiki.example/wiki/Blue_whale", 4, [])
    assert (category.is_category, category.title, category.categories) == (True, "Sea mammals", ("Mammals",))


def test_a_broken_dump_gives_the_pages_before_the_fault(read):
    [article], [problem] = read("wiki.xml", DUMP.replace("Hello", "<"))
    assert article.title == "Blue whale"
    assert problem.startswith("wiki.xml, line 10: not well-formed XML")


def test_a_real_dump():
    documents = read_documents([public("documents/wikipedia/enwiki-sample.xml.bz2")], pytest.fail)
    first = next(documents)
    documents.close()
    assert first.text.startswith("Anarchism is a political philosophy")
    assert "Political ideologies" in first.categories
