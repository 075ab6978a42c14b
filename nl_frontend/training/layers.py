"""The layers that the network is built from."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as fn

from nl_frontend.candidates.features import OTHER_SENSES, Tie

PIECE_WIDTH = 384
WIDTH = 256
TIES = 2 * len(Tie)
DROPOUT = 0.2
BARRED = -1e4


def unpacked(packed: Tensor, count: int, axis: int = -1) -> Tensor:
    """Its bits, along a new axis."""
    masks = 2 ** torch.arange(count, dtype=torch.int32, device=packed.device).reshape(-1, *[1] * (-1 - axis))
    if torch.onnx.is_in_onnx_export():  # whose tracer has no bitwise "and"
        return (packed.unsqueeze(axis) // masks % 2).float()
    return lowered((packed.unsqueeze(axis) & masks).clamp_(max=1))


def lowered(tensor: Tensor) -> Tensor:
    """Casts once what autocast would cast at each use."""
    return tensor.bfloat16() if torch.is_autocast_enabled(tensor.device.type) else tensor.float()


def in_heads(vectors: Tensor, heads: int) -> Tensor:
    return vectors.reshape(vectors.shape[0], vectors.shape[1], heads, -1).transpose(1, 2)


def merged(heads: Tensor) -> Tensor:
    return heads.transpose(1, 2).flatten(2)


def rows_at(vectors: Tensor, rows: Tensor) -> Tensor:
    return vectors.gather(1, rows.unsqueeze(-1).expand(-1, -1, vectors.shape[-1]))


class Dropout(nn.Dropout):
    """Draws a byte for each element, which on a processor is several times quicker than torch's way."""

    def forward(self, tensor: Tensor) -> Tensor:
        if not self.training:
            return tensor
        drawn = tensor.new_empty(tensor.numel() // 8, dtype=torch.int64).random_(-(2**63), None)
        kept = drawn.view(torch.uint8).reshape(tensor.shape) >= round(256 * self.p)
        return tensor * kept.to(tensor.dtype).div_(1 - self.p)


class PieceLayer(nn.Module):
    """A layer of BERT, whose attention also heeds the ties between pieces."""

    def __init__(self) -> None:
        super().__init__()
        self.asking = nn.Linear(PIECE_WIDTH, 3 * PIECE_WIDTH)
        self.mixing = nn.Linear(PIECE_WIDTH, PIECE_WIDTH)
        self.widening = nn.Linear(PIECE_WIDTH, 4 * PIECE_WIDTH)
        self.narrowing = nn.Linear(4 * PIECE_WIDTH, PIECE_WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(PIECE_WIDTH, 1e-12) for _ in range(2))
        self.drop = Dropout(0.1)

    def forward(self, pieces: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (in_heads(part, 12).flatten(0, 1) for part in self.asking(pieces).chunk(3, -1))
        weights = torch.baddbmm(bias, query / math.sqrt(32), key.transpose(1, 2)).softmax(-1)
        heard = merged((weights @ value).reshape(pieces.shape[0], 12, -1, 32))
        pieces = self.norms[0](pieces + self.drop(self.mixing(heard)))
        widened = fn.gelu(self.widening(pieces))
        return self.norms[1](pieces + self.drop(self.narrowing(widened)))  # type: ignore[no-any-return]


class RowLayer(nn.Module):
    """Self-attention in which each tie adds to the key and to the value (Shaw et al. 2018; RAT-SQL)."""

    def __init__(self) -> None:
        super().__init__()
        self.asking = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.tie_keys = nn.Parameter(torch.randn(8, WIDTH // 8, TIES))
        self.tie_values = nn.Parameter(torch.randn(8, TIES, WIDTH // 8) * 0.5)
        self.mixing = nn.Sequential(nn.Linear(WIDTH, WIDTH), Dropout(DROPOUT))
        self.thinking = nn.Sequential(
            nn.LayerNorm(WIDTH),
            nn.Linear(WIDTH, 2 * WIDTH),
            nn.GELU(),
            nn.Linear(2 * WIDTH, WIDTH),
            Dropout(DROPOUT),
        )

    def forward(self, rows: Tensor, ties: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (in_heads(part, 8) for part in self.asking(rows).chunk(3, -1))
        by_tie = (torch.einsum("bhid,hdt->biht", query, self.tie_keys) @ ties.transpose(2, 3)).transpose(1, 2)
        weights = ((query @ key.transpose(2, 3) + by_tie) / math.sqrt(WIDTH // 8) + padding).softmax(-1)
        heard = weights @ value + torch.einsum(
            "biht,htd->bhid", weights.transpose(1, 2) @ ties, self.tie_values
        )
        rows = rows + self.mixing(merged(heard))
        return rows + self.thinking(rows)  # type: ignore[no-any-return]


class SenseLayer(nn.Module):
    """For each row, the log-probabilities of `OTHER_SENSES` and of standing for each row that is an item."""

    def __init__(self) -> None:
        super().__init__()
        self.asking = nn.Sequential(
            nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 64 + TIES + len(OTHER_SENSES))
        )
        self.keys = nn.Linear(WIDTH, 64)

    def forward(self, rows: Tensor, ties: Tensor, is_item: Tensor) -> Tensor:
        query, by_tie, others = self.asking(rows).split([64, TIES, len(OTHER_SENSES)], -1)
        scores = query @ self.keys(rows).transpose(1, 2) / 8 + (ties @ by_tie.unsqueeze(-1)).squeeze(-1)
        scores = scores.float() + BARRED * (1 - is_item.unsqueeze(1))
        return torch.cat([others.float(), scores], -1).log_softmax(-1)
