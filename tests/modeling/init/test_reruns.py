import random

import pytest

from mediator.errors import ConfigError
from mediator.modeling.bootstrap.edits import merge_edits

SHOP = """
CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, secret TEXT); INSERT INTO users VALUES (1, 'Ada', 'x');
CREATE TABLE sale (id INTEGER, user_id INTEGER, till TEXT);
INSERT INTO sale VALUES (1, 1, 'a'), (1, 1, 'b')"""
SECRET = '    rr:predicateObjectMap [ rr:predicate db:User.secret ; rr:objectMap [ rr:column "secret" ] ] ;\n'


def contents(folder):
    return {x: (x.read_bytes(), x.stat().st_mtime_ns) for x in folder.rglob("*") if x.is_file()}


def test_a_rerun_with_nothing_new_touches_no_file(project):
    path = project.sqlite("db", SHOP)
    project.init(path, exclude="nothing", sample=7)
    before = contents(project.folder)
    project.init()
    project.init(path)
    assert contents(project.folder) == before


def test_edits_and_a_changed_schema_both_arrive(project):
    project.init(project.sqlite("db", SHOP))
    project.edit("db.r2rml.ttl", SECRET, "")
    project.edit("db.ontology.ttl", 'rdfs:label "name"', 'rdfs:label "given name"')
    project.edit(
        "mediator.toml",
        '.r2rml.ttl"]\n',
        '.r2rml.ttl"]\nkeys = { sale = [["id", "till"]] }\n\n[server]\ntimeout = 5\n',
    )
    project.sqlite(
        "db", "ALTER TABLE users ADD city TEXT DEFAULT 'Lima'; CREATE TABLE user (id INTEGER PRIMARY KEY)"
    )
    for _ in range(2):
        result = project.init(project.sqlite("more", "CREATE TABLE IF NOT EXISTS t (id INTEGER PRIMARY KEY)"))
        assert result.warnings == []
        assert project.rows("SELECT * { [] db:User.city ?c OPTIONAL { [] db:User.secret ?s } }") == {
            ("Lima", None): 1
        }
        assert project.count("db:User.name ?p 'given name'") == 1
        assert project.count("<https://example.org/db/sale/1/b> a db:Sale") == 1
        config = project.mediator.config
        assert (config.server.timeout, list(config.sources)) == (5, ["db", "more"])


def test_an_edit_stands_against_a_change_to_the_same_line(project):
    project.init(project.sqlite("db", SHOP))
    project.edit("db.r2rml.ttl", "https://example.org/db/user/{id}", "https://shop.example/u/{id}")
    (warning,) = project.init(base="https://other.example/").warnings
    assert "db.r2rml.ttl: your edit stands" in warning
    assert project.count("<https://shop.example/u/1> <https://other.example/db#User.name> 'Ada'") == 1


def test_a_rejected_foreign_key_goes(project):
    project.init(project.sqlite("db", SHOP))
    assert project.count("?s db:Sale.user ?u") == 2
    project.decide("db:Sale.userId", "db:User.id", "rejected")
    project.init()
    assert project.count("?s db:Sale.user ?u") == 0
    project.init(base="https://other.example/")
    assert project.status("db#Sale.userId", "db#User.id") == "rejected"
    assert project.count("?s <https://other.example/db#Sale.user> ?u") == 0


def test_a_row_that_the_user_adds_is_used_or_reported(project):
    project.init(project.sqlite("db", SHOP))
    with (project.folder / "alignment.sssom.tsv").open("a") as file:
        file.writelines(f"db:Sale.{x}\t\tdcterms:references\t\tdb:User.id\n" for x in ("id", "tell"))
    (warning,) = project.init().warnings
    assert "did you mean 'https://example.org/db#Sale.till'?" in warning
    assert project.count("?s db:Sale.user ?u ; db:Sale.hasUser ?u") == 2


def test_a_key_that_does_not_hold_is_reported(project):
    project.init(project.sqlite("db", SHOP))
    project.edit("mediator.toml", '.r2rml.ttl"]\n', '.r2rml.ttl"]\nkeys.sale = [["id"]]\n')
    assert project.init().warnings == ["source 'db': sale: some rows lack or share (id), which `keys` names"]


def test_the_folder_may_lie_within_its_source(project):
    (project.home / "wards.csv").write_text("id\n1\n")
    project.init(project.home)
    assert [relation.name for relation in project.init().relations] == ["wards.csv"]


def test_a_source_that_the_user_deletes_stays_away(project):
    project.init(project.sqlite("db", SHOP), project.sqlite("more", "CREATE TABLE t (n)"))
    project.edit(
        "mediator.toml", '[sources.more]\nurl = "../more.sqlite"\nmappings = ["more.r2rml.ttl"]\n', ""
    )
    assert project.init().warnings == []
    assert "more" not in project.result.config.read_text()


def test_files_of_others_are_not_overwritten(project):
    project.files("out", {"ontology.ttl": "# mine"})
    with pytest.raises(ConfigError, match=r"ontology\.ttl was not written by init"):
        project.init(project.sqlite("db", SHOP))
    assert [x.name for x in project.folder.iterdir()] == ["ontology.ttl"]


@pytest.mark.parametrize("seed", range(30))
def test_changes_to_different_lines_are_all_kept(seed):
    choose = random.Random(seed).choice
    texts = {"original": [], "edited": [], "generated": [], "merged": []}
    for number in range(40):
        line = "" if number % 5 == 4 else f"line {number}"
        side, new = (
            choose(["edited", "generated", None, None]),
            choose([[], [f"new {number}"], [line, f"new {number}"]]),
        )
        for name, lines in texts.items():
            lines += new if line and side and name in (side, "merged") else [line]
            lines += [f"fixed {number}"] * bool(line)
    *versions, merged = map("\n".join, texts.values())
    assert merge_edits(*versions) == (merged, [])
