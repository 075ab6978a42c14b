"""How much real Kiswahili the folder reads, alone and with each public word list as a user's dictionary.

`python -m benchmarks.quality.kiswahili`
"""

import csv
import gzip
import json
from collections.abc import Sequence
from pathlib import Path

from mediator.text.english import STOP_WORDS, stem
from mediator.text.names import pieces
from nl_frontend.languages import Language, Languages
from tools.datasets.files import public

DICTIONARIES = ("freedict.tsv", "wiktionary-wordnet.tsv", "cldr.tsv")


def main() -> None:
    folder = public("questions/kiswahili")
    with gzip.open(folder / "afriqa.jsonl.gz") as lines:
        questions = [row for row in map(json.loads, lines) if row["split"] == "test"]
    languages = Languages()
    for field, code in (("question", "sw"), ("translated_question", "en")):
        detected = sum(languages.detect(row[field]).code == code for row in questions)
        print(f"Detected as {code}: {detected} of {len(questions)}")
    print(f"Verb forms traced to their stems: {_verbs(folder, languages['sw'])}")
    print("| Dictionary | Lower-case words known | The translator's words found |\n|---|---|---|")
    for names in ((), *((name,) for name in DICTIONARIES), DICTIONARIES):
        language = Languages({"sw": [folder / name for name in names]})["sw"]
        pairs = [(row["question"], row["translated_question"]) for row in questions]
        known, found = _known(language, pairs), _found(language, pairs)
        print(f"| {', '.join(names) or 'none'} | {known:.1%} | {found:.1%} |")


def _verbs(folder: Path, language: Language) -> str:
    """UniMorph's forms of the verbs that the lexicon has."""
    listed = {entry.word for entry in language.morphology.entries if entry.tag == "VERB"}
    with gzip.open(folder / "unimorph-verbs.tsv.gz", "rt", encoding="utf-8") as lines:
        rows = csv.DictReader(lines, delimiter="\t")
        forms = {(x["lemma"], x["form"].split()[-1]) for x in rows if x["features"][0] == "V"}
    traced = [
        any(each.entry.word == lemma for each in language.morphology.analyses([form]))
        for lemma, form in forms
        if lemma in listed
    ]
    return f"{sum(traced)} of {len(traced)}"


def _known(language: Language, pairs: Sequence[tuple[str, str]]) -> float:
    tokens = (token for question, _ in pairs for token in language.script.scan(question))
    words = [token.text for token in tokens if token.kind == "word" and token.text.islower()]
    return sum(map(language.knows, words)) / len(words)


def _found(language: Language, pairs: Sequence[tuple[str, str]]) -> float:
    """Of the translations' lower-case content words, those among the senses read."""
    found = []
    for question, translation in pairs:
        senses = (sense for x in language.read(question).tokens for sense in (x.text, *x.senses))
        read = {stem(word) for sense in senses for word in pieces(sense)}
        words = (word for typed in translation.split() if typed.islower() for word in pieces(typed))
        found += [stem(word) in read for word in words if word not in STOP_WORDS]
    return sum(found) / len(found)


if __name__ == "__main__":
    main()
