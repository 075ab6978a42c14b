import subprocess
import sys

import pytest

from mediator.cli import main
from mediator.modeling.align import align, read_alignment


@pytest.fixture
def run(ontologies, capsys):
    def run(output, *inputs):
        status = main(["align", *map(str, inputs or ontologies), "-o", str(output)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("name", ["links.sssom.tsv", "links.RDF", "links.tsv.gz"])
def test_the_command_writes_what_python_gives(run, ontologies, tmp_path, name):
    status, shown = run(tmp_path / name)
    assert (status, shown.partition(",")[0].strip()) == (0, f"{tmp_path / name}: 7 matched")
    written, found = (
        [(x.subject, x.object, round(x.confidence, 3), x.reason) for x in links if x.holds]
        for links in (read_alignment(tmp_path / name), align(*ontologies))
    )
    assert written == found


def test_a_rerun_keeps_a_rejection_and_then_changes_nothing(run, tmp_path):
    run(path := tmp_path / "links.tsv")
    path.write_text(path.read_text().replace("\tdrug\tmatched", "\tdrug\tno"))
    assert "6 matched" in run(path)[1]
    assert [link.object_label for link in read_alignment(path) if link.status == "rejected"] == ["drug"]
    before = path.read_text()
    run(path)
    assert path.read_text() == before


def test_errors_leave_every_file_as_it_was(run, ontologies, turtle, tmp_path):
    run(path := tmp_path / "links.rdf")
    before = path.read_text()
    assert run(path, ontologies[0], turtle("broken", ":A a"))[0] == 1
    assert "absent.owl: can't be read" in run(path, ontologies[0], tmp_path / "absent.owl")[1]
    assert "ends in .tsv for SSSOM" in run(ontologies[0])[1]
    assert path.read_text() == before


def test_an_ontology_is_never_overwritten(run, ontologies, tmp_path):
    text = """<owl:Class xmlns:owl="http://www.w3.org/2002/07/owl#" rdf:about="http://example.org/Ward"
        xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/>"""
    (path := tmp_path / "ontology.rdf").write_text(text)
    assert run(path, ontologies[0], path)[0] == run(path)[0] == 1
    assert path.read_text() == text


def test_torch_is_needed_only_for_ontoconnect(ontologies, tmp_path):
    program = """if True:
        import sys
        from mediator.cli import main
        assert main(sys.argv[1:]) == 0 and "torch" not in sys.modules
        sys.modules["torch"] = None
        main([*sys.argv[1:], "--method", "ontoconnect"])"""
    command = [sys.executable, "-c", program, "align", *ontologies, "-o", tmp_path / "links.tsv"]
    assert subprocess.run(command, capture_output=True, text=True).stderr == (
        "error: the method ontoconnect needs torch: pip install torch\n"
    )
