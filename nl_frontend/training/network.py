"""The network: MiniLM and relation-aware layers read the scene, and two LSTMs score a walk's steps."""

import math
from typing import get_args

import torch
from torch import Tensor, nn
from torch.nn import functional as fn

from nl_frontend.candidates.features import OPTION_KINDS, TRAITS, Tie
from nl_frontend.candidates.grammar import MOST_DEPTH
from nl_frontend.candidates.steps import MARKS, Slot

WORDS = "embeddings.word_embeddings.weight"
PIECE_WIDTH = 384
WIDTH = 256
_TIES = 2 * len(Tie)
_FACTS = len(TRAITS) + _TIES
_DROPOUT = 0.2
_BARRED = -1e4
_BOOST = 4.0
"""Attention biases must grow to several units, which their share of the learning rate would not reach."""


def _bits(packed: Tensor, count: int, axis: int = -1) -> Tensor:
    masks = 2 ** torch.arange(count, dtype=torch.int32, device=packed.device)
    return (packed.unsqueeze(axis) // masks.reshape(-1, *[1] * (-1 - axis)) % 2).float()


def _lowered(tensor: Tensor) -> Tensor:
    """Casts once what autocast would cast at each use."""
    return tensor.bfloat16() if torch.is_autocast_enabled(tensor.device.type) else tensor


def _heads(vectors: Tensor, heads: int) -> Tensor:
    return vectors.reshape(vectors.shape[0], vectors.shape[1], heads, -1).transpose(1, 2)


def _merged(heads: Tensor) -> Tensor:
    return heads.transpose(1, 2).flatten(2)


def _rows(vectors: Tensor, rows: Tensor) -> Tensor:
    return vectors.gather(1, rows.unsqueeze(-1).expand(-1, -1, vectors.shape[-1]))


class _PieceLayer(nn.Module):
    """A layer of BERT, whose attention also heeds the ties between pieces."""

    def __init__(self) -> None:
        super().__init__()
        self.asking = nn.Linear(PIECE_WIDTH, 3 * PIECE_WIDTH)
        self.mixing = nn.Linear(PIECE_WIDTH, PIECE_WIDTH)
        self.widening = nn.Linear(PIECE_WIDTH, 4 * PIECE_WIDTH)
        self.narrowing = nn.Linear(4 * PIECE_WIDTH, PIECE_WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(PIECE_WIDTH, 1e-12) for _ in range(2))
        self.drop = nn.Dropout(0.1)

    def forward(self, pieces: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (_heads(part, 12) for part in self.asking(pieces).chunk(3, -1))
        weights = (query / math.sqrt(32) @ key.transpose(2, 3) + bias).softmax(-1)
        pieces = self.norms[0](pieces + self.drop(self.mixing(_merged(weights @ value))))
        widened = fn.gelu(self.widening(pieces))
        return self.norms[1](pieces + self.drop(self.narrowing(widened)))  # type: ignore[no-any-return]


class _RowLayer(nn.Module):
    """Self-attention in which each tie adds to the key and to the value (Shaw et al. 2018; RAT-SQL)."""

    def __init__(self) -> None:
        super().__init__()
        self.asking = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.tie_keys = nn.Parameter(torch.randn(8, WIDTH // 8, _TIES))
        self.tie_values = nn.Parameter(torch.randn(8, _TIES, WIDTH // 8) * 0.5)
        self.mixing = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Dropout(_DROPOUT))
        self.thinking = nn.Sequential(
            nn.LayerNorm(WIDTH),
            nn.Linear(WIDTH, 2 * WIDTH),
            nn.GELU(),
            nn.Linear(2 * WIDTH, WIDTH),
            nn.Dropout(_DROPOUT),
        )

    def forward(self, rows: Tensor, ties: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (_heads(part, 8) for part in self.asking(rows).chunk(3, -1))
        by_tie = (torch.einsum("bhid,hdt->biht", query, self.tie_keys) @ ties.transpose(2, 3)).transpose(1, 2)
        weights = ((query @ key.transpose(2, 3) + by_tie) / math.sqrt(WIDTH // 8) + padding).softmax(-1)
        heard = weights @ value + torch.einsum(
            "biht,htd->bhid", weights.transpose(1, 2) @ ties, self.tie_values
        )
        rows = rows + self.mixing(_merged(heard))
        return rows + self.thinking(rows)  # type: ignore[no-any-return]


class Reader(nn.Module):
    def __init__(self, layers: int) -> None:
        super().__init__()
        self.positions = nn.Embedding(512, PIECE_WIDTH)
        self.segments = nn.Embedding(2, PIECE_WIDTH)
        self.norm = nn.LayerNorm(PIECE_WIDTH, 1e-12)
        self.layers = nn.ModuleList(_PieceLayer() for _ in range(layers))
        self.piece_facts = nn.Parameter(torch.zeros(_FACTS, PIECE_WIDTH))
        self.biases = nn.Parameter(torch.zeros(_TIES, layers * 12))
        self.narrowing = nn.Linear(PIECE_WIDTH, WIDTH)
        self.row_facts = nn.Linear(_FACTS, WIDTH)
        self.row_layers = nn.ModuleList(_RowLayer() for _ in range(3))
        self.row_norm = nn.LayerNorm(WIDTH)
        self.keys = nn.Linear(WIDTH, 2 * WIDTH)
        self.option = nn.Linear(2 * WIDTH, WIDTH)
        self.option_kinds = nn.Embedding(len(OPTION_KINDS), WIDTH)
        self.affinity = nn.Linear(_TIES, 1, bias=False)
        self.needed = nn.Linear(WIDTH, 1)
        self.answerable = nn.Sequential(nn.Linear(2 * WIDTH, 64), nn.GELU(), nn.Linear(64, 1))

    def forward(
        self, words: Tensor, rows: Tensor, traits: Tensor, packed_ties: Tensor, options: Tensor
    ) -> tuple[Tensor, ...]:
        """`words` are the pieces' pretrained vectors. Padding has the row -1."""
        ties = _lowered(_bits(packed_ties, len(Tie)))
        ties = torch.cat([ties, ties.transpose(1, 2)], -1)
        facts = torch.cat([_bits(traits, len(TRAITS)), ties.amax(2).float()], -1)
        members = (rows.unsqueeze(1) == torch.arange(traits.shape[1], device=rows.device)[:, None]).float()
        sizes = members.sum(-1, keepdim=True)

        pieces = self._read_pieces(words, rows, members, facts, packed_ties)
        memory = self.narrowing(members / sizes.clamp(min=1) @ pieces).float() + self.row_facts(facts)
        padding = (sizes == 0).float().transpose(1, 2).unsqueeze(1) * _BARRED
        for layer in self.row_layers:
            memory = layer(memory, ties, _lowered(padding))
        memory = self.row_norm(memory)

        own, other, kinds = options.unbind(-1)
        described = self.option(torch.cat([_rows(memory, own), _rows(memory, other)], -1))
        vectors = described * (own > 0).unsqueeze(-1) + self.option_kinds(kinds)
        affinity = _rows(_BOOST * self.affinity(ties).squeeze(-1) + 2 * ties[..., 0], own).transpose(1, 2)
        question = (memory + _BARRED * (1 - facts[..., :1])).amax(1)
        answerable = self.answerable(torch.cat([memory[:, 0], question], -1)).squeeze(-1)
        return (
            memory,
            self.keys(memory),
            padding,
            vectors,
            affinity,
            self.needed(vectors).squeeze(-1),
            answerable,
        )

    def _read_pieces(
        self, words: Tensor, rows: Tensor, members: Tensor, facts: Tensor, packed_ties: Tensor
    ) -> Tensor:
        own = rows.clamp(min=0)
        piece_facts = _rows(facts, own)
        in_schema = piece_facts[..., 1:5].sum(-1).long()
        # Each label counts its pieces from the same place, so that the schema's order and size say nothing.
        in_question = torch.arange(rows.shape[1], device=rows.device).clamp(max=511)
        places = torch.where(in_schema > 0, 80 + (members.cumsum(-1) * members).sum(1).long(), in_question)
        pieces = self.norm(
            words + self.positions(places) + self.segments(in_schema) + piece_facts @ self.piece_facts * 0.3
        )
        pieces = fn.dropout(pieces, 0.1, self.training)
        # One matrix product gives each layer its biases, with padding as one more tie.
        pairs = _rows(_rows(packed_ties, own).transpose(1, 2), own).transpose(1, 2)
        ties = _lowered(_bits(pairs, len(Tie), -3))
        padding = (rows < 0)[:, None, None].expand(-1, 1, rows.shape[1], -1).to(ties.dtype)
        ties = torch.cat([ties, ties.transpose(2, 3), padding], 1).flatten(2)
        biases = fn.pad(_BOOST * self.biases.T, (0, 1), value=_BARRED)
        for layer, bias in zip(self.layers, torch.split(biases, 12), strict=True):
            bias = bias.expand(ties.shape[0], -1, -1) @ ties
            pieces = layer(pieces, bias.reshape(rows.shape[0], 12, rows.shape[1], rows.shape[1]))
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
        self.drop = nn.Dropout(1.5 * _DROPOUT)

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
            query = _heads(self.queries[layer](hidden), 4) / math.sqrt(WIDTH // 4)
            weights = (query @ _heads(key, 4).transpose(2, 3) + padding).softmax(-1)
            heard = _merged(weights @ _heads(memory, 4))
            hidden = hidden + self.drop(self.mixing[layer](torch.cat([hidden, heard], -1)))
        hidden = hidden + self.drop(self.thinking(hidden))

        pointer, by_mark, by_head = self.pointing(hidden).split([WIDTH, len(MARKS), 4], -1)
        bits = _bits(marks, len(MARKS))
        attended = (weights.transpose(1, 2) * (1 + by_head).unsqueeze(-1)).sum(2)
        scores = (pointer @ vectors.transpose(1, 2)).float() / math.sqrt(WIDTH) + attended @ affinity
        scores = scores + (bits * by_mark.unsqueeze(2)).sum(-1) + _BARRED * (1 - bits[..., 0])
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
