"""Documents whose subjects are known, to learn from."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mediator.errors import DataError
from mediator.modeling.corpus.document import Document
from mediator.modeling.corpus.files import Report
from mediator.modeling.corpus.vectors import text_vectors
from mediator.modeling.extract.graph import digest
from mediator.modeling.extract.likeness import Features, features, joined

MOST_EXAMPLES = 8000
_AT_ONCE = 250


class Examples(NamedTuple):
    features: Features
    subjects: list[list[str]]
    given: dict[str, list[str]]
    """The subjects of every example, by the digest of its text."""


def read_examples(
    documents: Iterable[Document],
    subject_named: Callable[[str, str], str],
    report: Report,
    progress: Callable[[str], None],
) -> Examples | None:
    """A record names its subjects, a page has its categories, and a file is in its subject's folder."""
    given: dict[str, list[str]] = {}
    by_subject: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
    count = 0
    for document in documents:
        folder = [document.path.resolve().parent.name] if document.path and not document.line else []
        try:
            subjects = [
                subject_named(name, document.place)
                for name in document.labels or document.categories or folder
            ]
        except DataError as error:
            report(str(error))
            continue
        if not subjects:
            report(f"{document.place}: an example needs a field 'subject' or 'label'")
        elif not document.is_category:
            given[digest(document.whole)] = subjects
            by_subject[subjects[0]].append((document.whole, subjects))
            if (count := count + 1) > MOST_EXAMPLES:
                max(by_subject.values(), key=len).pop()
    kept = [example for examples in by_subject.values() for example in examples]
    parts = []
    for start in range(0, len(kept), _AT_ONCE):
        progress(f"learning from examples: {start:,} of {len(kept):,}")
        texts = [text for text, _ in kept[start : start + _AT_ONCE]]
        parts.append(features(texts, text_vectors(texts)))
    return Examples(joined(parts), [subjects for _, subjects in kept], given) if kept else None
