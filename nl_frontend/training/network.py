"""The network: MiniLM and relation-aware layers read the scene, and two LSTMs score a walk's steps."""

import math
from typing import get_args

import torch
from torch import Tensor, nn
from torch.nn import functional as fn

from nl_frontend.candidates.features import OPTION_KINDS, TRAITS, Tie
from nl_frontend.candidates.grammar import MOST_DEPTH
from nl_frontend.candidates.steps import MARKS, Slot
from nl_frontend.training.layers import (
    BARRED,
    DROPOUT,
    PIECE_WIDTH,
    TIES,
    WIDTH,
    Dropout,
    PieceLayer,
    RowLayer,
    SenseLayer,
    in_heads,
    lowered,
    merged,
    rows_at,
    unpacked,
)

WORDS = "embeddings.word_embeddings.weight"
_FACTS = len(TRAITS) + TIES
BOOST = 4.0
"""Attention biases must grow to several units, which their share of the learning rate would not reach."""


class Reader(nn.Module):
    def __init__(self, layers: int) -> None:
        super().__init__()
        self.positions = nn.Embedding(512, PIECE_WIDTH)
        self.segments = nn.Embedding(2, PIECE_WIDTH)
        self.norm = nn.LayerNorm(PIECE_WIDTH, 1e-12)
        self.layers = nn.ModuleList(PieceLayer() for _ in range(layers))
        self.piece_facts = nn.Parameter(torch.zeros(_FACTS, PIECE_WIDTH))
        self.biases = nn.Parameter(torch.zeros(TIES, layers * 12))
        self.narrowing = nn.Linear(PIECE_WIDTH, WIDTH)
        self.row_facts = nn.Linear(_FACTS, WIDTH)
        self.row_layers = nn.ModuleList(RowLayer() for _ in range(3))
        self.row_norm = nn.LayerNorm(WIDTH)
        self.keys = nn.Linear(WIDTH, 2 * WIDTH)
        self.option = nn.Linear(2 * WIDTH, WIDTH)
        self.option_kinds = nn.Embedding(len(OPTION_KINDS), WIDTH)
        self.affinity = nn.Linear(TIES, 1, bias=False)
        self.needed = nn.Linear(WIDTH, 1)
        self.answerable = nn.Sequential(nn.Linear(2 * WIDTH, 64), nn.GELU(), nn.Linear(64, 1))
        self.senses = SenseLayer()
        self.drop = Dropout(0.1)

    def forward(
        self, words: Tensor, rows: Tensor, traits: Tensor, packed_ties: Tensor, options: Tensor
    ) -> tuple[Tensor, ...]:
        """`words` are the pieces' pretrained vectors. Padding has the row -1."""
        ties = unpacked(packed_ties, len(Tie))
        ties = torch.cat([ties, ties.transpose(1, 2)], -1)
        facts = torch.cat([unpacked(traits, len(TRAITS)), ties.amax(2)], -1).float()
        members = (rows.unsqueeze(1) == torch.arange(traits.shape[1], device=rows.device)[:, None]).float()
        sizes = members.sum(-1, keepdim=True)

        pieces = self._read_pieces(words, rows, members, facts, packed_ties)
        memory = self.narrowing(members / sizes.clamp(min=1) @ pieces).float() + self.row_facts(facts)
        padding = (sizes == 0).float().transpose(1, 2).unsqueeze(1) * BARRED
        for layer in self.row_layers:
            memory = layer(memory, ties, lowered(padding))
        memory = self.row_norm(memory)

        own, other, kinds = options.unbind(-1)
        described = self.option(torch.cat([rows_at(memory, own), rows_at(memory, other)], -1))
        vectors = described * (own > 0).unsqueeze(-1) + self.option_kinds(kinds)
        affinity = rows_at(BOOST * self.affinity(ties).squeeze(-1) + 2 * ties[..., 0], own).transpose(1, 2)
        question = (memory + BARRED * (1 - facts[..., :1])).amax(1)
        answerable = self.answerable(torch.cat([memory[:, 0], question], -1)).squeeze(-1)
        return (
            memory,
            self.keys(memory),
            padding,
            vectors,
            affinity,
            self.needed(vectors).squeeze(-1),
            answerable,
            self.senses(memory, ties, facts[..., 1:4].sum(-1)),
        )

    def _read_pieces(
        self, words: Tensor, rows: Tensor, members: Tensor, facts: Tensor, packed_ties: Tensor
    ) -> Tensor:
        own = rows.clamp(min=0)
        piece_facts = rows_at(facts, own)
        in_schema = piece_facts[..., 1:5].sum(-1).long()
        # Each label counts its pieces from the same place, so that the schema's order and size say nothing.
        in_question = torch.arange(rows.shape[1], device=rows.device).clamp(max=511)
        places = torch.where(in_schema > 0, 80 + (members.cumsum(-1) * members).sum(1).long(), in_question)
        pieces = self.norm(
            words + self.positions(places) + self.segments(in_schema) + piece_facts @ self.piece_facts * 0.3
        )
        pieces = self.drop(lowered(pieces))
        # One matrix product gives each layer its biases, with padding as one more tie.
        pairs = rows_at(rows_at(packed_ties, own).transpose(1, 2), own).transpose(1, 2)
        padding = (rows < 0)[:, None, None].expand(-1, 1, rows.shape[1], -1).to(pieces.dtype)
        both_ways = (
            unpacked(each, len(Tie), -3) for each in (pairs.contiguous(), pairs.transpose(1, 2).contiguous())
        )
        ties = torch.cat([*both_ways, padding], 1).flatten(2)
        biases = fn.pad(BOOST * self.biases.T, (0, 1), value=BARRED)
        for layer, bias in zip(self.layers, torch.split(biases, 12), strict=True):
            bias = bias.expand(ties.shape[0], -1, -1) @ ties
            pieces = layer(pieces, bias.reshape(-1, rows.shape[1], rows.shape[1]))
        return pieces  # type: ignore[no-any-return]


class Walker(nn.Module):
    """In training a batch holds whole walks; in a beam, one step of each walk over one scene."""

    def __init__(self) -> None:
        super().__init__()
        self.slots = nn.Embedding(len(get_args(Slot)), WIDTH)
        self.depths = nn.Embedding(MOST_DEPTH + 1, WIDTH)
        self.cells = nn.ModuleList(nn.LSTM(WIDTH, WIDTH, batch_first=True) for _ in range(2))
        self.queries = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(2))
        self.mixing = nn.ModuleList(nn.Linear(2 * WIDTH, WIDTH) for _ in range(2))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        self.thinking = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH))
        self.pointing = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH + len(MARKS) + 4))
        self.drop = Dropout(1.5 * DROPOUT)

    def forward(
        self,
        memory: Tensor,
        keys: Tensor,
        padding: Tensor,
        vectors: Tensor,
        affinity: Tensor,
        previous: Tensor,
        slots: Tensor,
        marks: Tensor,
        state: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """`previous` are the vectors of the options last chosen, and `slots` pairs of slot and depth."""
        hidden = self.drop(previous) + self.slots(slots[..., 0]) + self.depths(slots[..., 1])
        states = []
        for layer, key in enumerate(keys.chunk(2, -1)):
            with torch.autocast(hidden.device.type, enabled=False):
                start = (state[2 * layer][None], state[2 * layer + 1][None])
                recalled, after = self.cells[layer](hidden.float(), start)
            states += after
            hidden = self.norms[layer](hidden + 4 * self.drop(recalled))
            query = in_heads(self.queries[layer](hidden), 4) / math.sqrt(WIDTH // 4)
            weights = (query @ in_heads(key, 4).transpose(2, 3) + padding).softmax(-1)
            heard = merged(weights @ in_heads(memory, 4))
            hidden = hidden + self.drop(self.mixing[layer](torch.cat([hidden, heard], -1)))
        hidden = hidden + self.drop(self.thinking(hidden))

        pointer, by_mark, by_head = self.pointing(hidden).split([WIDTH, len(MARKS), 4], -1)
        bits = unpacked(marks, len(MARKS)).float()
        attended = (weights.transpose(1, 2) * (1 + by_head).unsqueeze(-1)).sum(2)
        scores = (pointer @ vectors.transpose(1, 2)).float() / math.sqrt(WIDTH) + attended @ affinity
        scores = scores + (bits * by_mark.unsqueeze(2)).sum(-1) + BARRED * (1 - bits[..., 0])
        return scores.log_softmax(-1), torch.cat(states)


class Network(nn.Module):
    def __init__(self, pretrained: dict[str, Tensor]) -> None:
        super().__init__()
        self.reader = Reader(sum(name.endswith("query.bias") for name in pretrained))
        self.walker = Walker()
        renamed = dict(_renamed(pretrained, len(self.reader.layers)))
        self.reader.load_state_dict(renamed, strict=False)
        self.pretrained = {f"reader.{name}" for name in renamed}
        self.words: Tensor
        self.register_buffer("words", pretrained[WORDS].float(), persistent=False)
        with torch.no_grad():
            self.reader.biases[0] = 0.5

    def freeze_lower_half(self) -> None:
        """What lies below MiniLM's fourth layer, and the ties' biases, which spares a third of a step."""
        reader = self.reader
        for part in (reader.positions, reader.segments, reader.norm, reader.piece_facts, reader.biases):
            part.requires_grad_(False)
        reader.layers[: len(reader.layers) // 2].requires_grad_(False)


def _renamed(bert: dict[str, Tensor], layers: int) -> list[tuple[str, Tensor]]:
    names = {
        "mixing": "attention.output.dense",
        "norms.0": "attention.output.LayerNorm",
        "widening": "intermediate.dense",
        "narrowing": "output.dense",
        "norms.1": "output.LayerNorm",
    }
    found = [
        ("positions.weight", bert["embeddings.position_embeddings.weight"]),
        ("segments.weight", bert["embeddings.token_type_embeddings.weight"]),
    ]
    for part in ("weight", "bias"):
        found.append((f"norm.{part}", bert[f"embeddings.LayerNorm.{part}"]))
        for layer in range(layers):
            ours, theirs = f"layers.{layer}", f"encoder.layer.{layer}"
            asking = [bert[f"{theirs}.attention.self.{role}.{part}"] for role in ("query", "key", "value")]
            found.append((f"{ours}.asking.{part}", torch.cat(asking)))
            found += [(f"{ours}.{new}.{part}", bert[f"{theirs}.{old}.{part}"]) for new, old in names.items()]
    return found
