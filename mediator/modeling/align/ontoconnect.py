"""OntoConnect (Chakraborty et al., SAC 2021), which learns from the left ontology alone."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from mediator.errors import MediatorError
from mediator.modeling.align.arrays import Floats, Matrix, dots
from mediator.modeling.align.catalogue import Catalogue
from mediator.modeling.align.model import Correspondence, Entity, Report, quietly
from mediator.modeling.align.search import nearest
from mediator.modeling.align.words import NUMERALS, normalised
from mediator.text.encoder import DIMENSIONS, encode

try:
    import torch
    from torch import nn
except ImportError:
    raise MediatorError("the method ontoconnect needs torch: pip install torch") from None

THRESHOLD = 0.65
_HIDDEN = 192
_EPOCHS = 5
_FEWEST_STEPS = 40
_BATCH = 64
_MOST_NEIGHBOURS = 8


def connect(
    left: Sequence[Entity], right: Sequence[Entity], report: Report = quietly
) -> list[Correspondence]:
    """Gives each class on the right the best class on the left, if that is good enough and has no better."""
    left, right = ([entity for entity in side if entity.kind == "class"] for side in (left, right))
    if not (left and right):
        return []
    report("reading the names")
    catalogue = Catalogue(left, right)
    vectors = _vectors(catalogue)
    predicted = _predictions(catalogue, vectors, report)[len(left) :]
    sources, targets = vectors[: len(left)], vectors[len(left) :]

    pairs = nearest(targets + predicted, sources, 1)
    own, around = dots(targets, sources, pairs), dots(predicted, sources, pairs)
    scores = np.minimum((own + around) / 2, 1)
    links: dict[str, Correspondence] = {}
    for place in np.argsort(-scores, kind="stable")[: (scores >= THRESHOLD).sum()]:
        target, source = right[pairs.left[place]], left[pairs.right[place]]
        why = f"cosine {own[place]:.2f} by name, {around[place]:.2f} by neighbours"
        link = Correspondence(
            source.iri, target.iri, float(scores[place]), why, "matched", source.name, target.name
        )
        links.setdefault(source.iri, link)
    return [link for link in links.values() if link.subject != link.object]


def _vectors(catalogue: Catalogue) -> Floats:
    """Of the cleaned names. The encoder builds them from pieces of words, so no word is unknown."""
    names = (normalised(catalogue.labels[main]) for main in catalogue.main_labels)
    return encode([" ".join(NUMERALS.get(word, word) for word in name) for name in names])


class _Network(nn.Module):
    """An LSTM reads each kind of neighbour, and one above them reads their summaries."""

    def __init__(self, kinds: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(nn.LSTM(DIMENSIONS, _HIDDEN, batch_first=True) for _ in range(kinds))
        self.root = nn.LSTM(_HIDDEN, _HIDDEN, batch_first=True)
        self.output = nn.Linear(_HIDDEN, DIMENSIONS)

    def forward(self, vectors: torch.Tensor, neighbours: torch.Tensor) -> torch.Tensor:
        """`neighbours` has a row of numbers for each class and kind, padded with -1."""
        summaries = torch.zeros(*neighbours.shape[:2], _HIDDEN)
        for kind, branch in enumerate(self.branches):
            lengths = (neighbours[:, kind] >= 0).sum(dim=1)
            if len(rows := lengths.nonzero()[:, 0]):
                states, _ = branch(vectors[neighbours[rows, kind, : int(lengths.max())]])
                summaries[rows, kind] = states[torch.arange(len(rows)), lengths[rows] - 1]
        return nn.functional.normalize(self.output(self.root(summaries)[0].sum(dim=1)))


def _predictions(catalogue: Catalogue, vectors: Floats, report: Report) -> Floats:
    """What each class's neighbours say its vector is. One that has none keeps its own."""
    kinds = [
        catalogue.parents,
        catalogue.parents.T.tocsr(),
        catalogue.links(lambda entity: entity.equivalents),
        catalogue.links(lambda entity: entity.disjoints),
        catalogue.links(lambda entity: entity.restrictions),
    ]
    neighbours = torch.stack([_padded(links) for links in kinds], dim=1)
    has_any = (neighbours >= 0).flatten(1).any(dim=1)
    wanted = torch.from_numpy(vectors)
    inputs = wanted * DIMENSIONS**0.5  # the scale that the first weights expect
    sources = (has_any & torch.from_numpy(~catalogue.on_the_right)).nonzero()[:, 0]
    if not len(sources):
        return vectors

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = _Network(len(kinds))
        optimiser = torch.optim.Adam(network.parameters(), 2e-3)
        epochs = max(_EPOCHS, _FEWEST_STEPS // ceil(len(sources) / _BATCH))
        for epoch in range(epochs):
            report(f"training, pass {epoch + 1} of {epochs}")
            for batch in torch.split(sources[torch.randperm(len(sources))], _BATCH):
                optimiser.zero_grad()
                (1 - (network(inputs, neighbours[batch]) * wanted[batch]).sum(dim=1)).mean().backward()
                optimiser.step()
    with torch.no_grad():
        predicted = torch.cat([network(inputs, batch) for batch in torch.split(neighbours, 1024)])
    return np.where(has_any.numpy()[:, None], predicted.numpy(), vectors)


def _padded(links: Matrix) -> torch.Tensor:
    padded = np.full((links.shape[0], _MOST_NEIGHBOURS), -1)
    for row, numbers in zip(padded, np.split(links.indices, links.indptr[1:-1]), strict=True):
        row[: len(numbers)] = numbers[:_MOST_NEIGHBOURS]
    return torch.from_numpy(padded)
