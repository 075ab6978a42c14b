import json
import subprocess
import sys

from mediator.modeling.recommend import Recommender


def command(*words, **options):
    words = [sys.executable, "-m", "mediator", "recommend", *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True, **options)


def test_json_is_what_python_gives(catalogue):
    text = "The hotel has rooms.\nIts restaurant has wine."
    done = command("-", "--catalogue", catalogue, "--topics", 2, "--json", input=text)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout) == Recommender(catalogue).for_text(text, topics=2).json()


def test_an_unreadable_file_is_named_and_the_rest_is_used(catalogue, tmp_path):
    (tmp_path / "a.md").write_text("# Hotels\nwith *rooms*")
    done = command(tmp_path / "a.md", tmp_path / "b.txt", "--catalogue", catalogue)
    assert done.returncode == 1
    assert done.stderr == f"error: {tmp_path / 'b.txt'}: can't be read: No such file or directory\n"
    assert "stay:Room for room" in done.stdout
