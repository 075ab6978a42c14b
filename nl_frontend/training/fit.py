"""Fits the network to the steps of the right walks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import torch
from torch import Tensor
from torch.nn import functional as fn

from nl_frontend.training.batches import Batch
from nl_frontend.training.network import WIDTH, Network

BATCH = 64
_PRETRAINED_RATE = 2.2e-4
_NEW_RATE = 1.2e-3
_SMOOTHING = 0.02
_WORD_DROPOUT = 0.06


def fit(network: Network, batches: Iterable[Batch], steps: int) -> Iterator[Tensor]:
    """Yields each step's loss."""
    device = network.words.device
    optimisers = list(_optimisers(network))

    def pace(step: int) -> float:
        return max(0, min(20 * (step + 1) / steps, 1, 1.25 * (1 - step / steps)))

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, pace) for optimiser in optimisers]
    network.train()
    for batch in batches:
        with torch.autocast(device.type, torch.bfloat16):
            loss = _loss(network, Batch(*(each.to(device, non_blocking=True) for each in batch)))
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        yield loss.detach()
    network.eval()


def _optimisers(network: Network) -> Iterator[torch.optim.Optimizer]:
    """Muon for the large matrices, which then learn as much from fewer examples, and AdamW for the rest."""
    groups: dict[tuple[float, bool], list[Tensor]] = defaultdict(list)
    for name, weight in network.named_parameters():
        large = weight.ndim == 2 and min(weight.shape) >= WIDTH and "positions" not in name
        groups[_PRETRAINED_RATE if name in network.pretrained else _NEW_RATE, large].append(weight)
    for (rate, large), weights in groups.items():
        if large:
            yield torch.optim.Muon(weights, rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
        else:
            yield torch.optim.AdamW(weights, rate, (0.9, 0.98), weight_decay=0.01, fused=True)


def _loss(network: Network, batch: Batch) -> Tensor:
    kept = torch.rand_like(batch.pieces, dtype=torch.float) >= _WORD_DROPOUT
    *scene, needed, answerable = network.reader(network.words[batch.pieces] * kept[..., None], *batch[1:5])
    vectors, taken, chosen = scene[3], batch.chosen >= 0, batch.chosen.clamp(min=0)
    previous = vectors.gather(1, fn.pad(chosen[:, :-1], (1, 0)).unsqueeze(-1).expand(-1, -1, WIDTH))
    marks = fn.pad(batch.marks, (0, vectors.shape[1] - batch.marks.shape[2])).int()
    state = torch.zeros(4, len(chosen), WIDTH, device=chosen.device)
    scores, _ = network.walker(*scene, previous, batch.slots, marks, state)

    allowed = marks > 0
    right = scores.gather(2, chosen.unsqueeze(-1)).squeeze(-1)
    average = (scores * allowed).sum(-1) / allowed.sum(-1).clamp(min=1)
    walking = -(((1 - _SMOOTHING) * right + _SMOOTHING * average) * taken).sum() / len(chosen)

    used = torch.zeros_like(needed, dtype=torch.float).scatter_add(1, chosen, taken.float()).clamp(max=1)
    real = (batch.options.sum(-1) > 0) & taken[:, :1]
    needing = (
        fn.binary_cross_entropy_with_logits(needed.float(), used, reduction="none") * real
    ).sum() / len(chosen)
    answering = fn.binary_cross_entropy_with_logits(answerable.float(), taken[:, 0].float())
    return walking + 0.3 * needing + answering  # type: ignore[no-any-return]
