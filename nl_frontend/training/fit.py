"""Fits the network to the steps of the right walks."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as fn

from mediator import MediatorError
from nl_frontend.training.batches import STEP, Batch
from nl_frontend.training.layers import BARRED, WIDTH
from nl_frontend.training.network import Network

_PRETRAINED_RATE = 2.2e-4
_NEW_RATE = 1.2e-3
_GOING_ON = 0.4
"""The share of those rates for a network that is trained already."""
_SMOOTHING = 0.02
_WORD_DROPOUT = 0.06
_SAVED_EVERY = 120
"""Seconds."""

log = logging.getLogger("training")


class Course(NamedTuple):
    lessons: int
    minutes: float
    """On a slow machine the schedule follows the clock, and the network sees fewer lessons."""
    from_shipped: bool = False

    def progress(self, step: int, seconds: float) -> float:
        return max(step * STEP / self.lessons, seconds / 60 / self.minutes)


def fit(
    network: Network, steps: Callable[[int], Iterable[list[Batch]]], course: Course, checkpoint: Path
) -> None:
    """Goes on from the checkpoint if there is one. `steps` gives the batches from a step on."""
    optimisers = list(_optimisers(network))
    parts: list[Network | torch.optim.Optimizer] = [network, *optimisers]
    step, seconds = 0, 0.0
    if checkpoint.exists():
        from_shipped, step, seconds, states = torch.load(checkpoint, "cpu")
        if from_shipped != course.from_shipped:
            raise MediatorError(f"{checkpoint} is of a run with{'out' * (not from_shipped)} --from-shipped")
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
        log.info("Going on from step %d of %s", step, checkpoint)

    network.train()
    start, saved, losses, batches = time.monotonic() - seconds, seconds, [], iter(steps(step))
    while (done := course.progress(step, seconds)) < 1:
        pace = min(20 * max(done, course.progress(step + 1, 0)), 1, 1.25 * (1 - done))
        losses.append(
            _step(network, optimisers, next(batches), pace * (_GOING_ON if course.from_shipped else 1))
        )
        step, seconds = step + 1, time.monotonic() - start
        if (done := course.progress(step, seconds)) >= 1 or seconds - saved > _SAVED_EVERY or step == 5:
            states = [part.state_dict() for part in parts]
            torch.save((course.from_shipped, step, seconds, states), draft := checkpoint.with_suffix(".part"))
            draft.replace(checkpoint)
            left, loss = max(0, seconds / done - seconds) / 60, sum(losses) / len(losses)
            log.info(
                "%d lessons, %.0f%% done, loss %.2f, %.0f minutes left",
                step * STEP,
                100 * min(done, 1),
                loss,
                left,
            )
            saved, losses = seconds, []
    network.eval()


def _step(
    network: Network, optimisers: list[torch.optim.Optimizer], batches: list[Batch], pace: float
) -> float:
    device = network.words.device
    with torch.autocast(device.type, torch.bfloat16):
        moved = (Batch(*(each.to(device) for each in batch)) for batch in batches)
        loss = torch.stack([_loss(network, batch) for batch in moved]).mean()
    network.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = pace * optimiser.defaults["lr"]
        optimiser.step()
    return loss.item()


def _optimisers(network: Network) -> Iterator[torch.optim.Optimizer]:
    """Muon for the large matrices, which then learn as much from fewer examples, and AdamW for the rest."""
    groups: dict[tuple[float, bool], list[Tensor]] = defaultdict(list)
    for name, weight in network.named_parameters():
        if not weight.requires_grad:
            continue
        large = weight.ndim == 2 and min(weight.shape) >= WIDTH and "positions" not in name
        groups[_PRETRAINED_RATE if name in network.pretrained else _NEW_RATE, large].append(weight)
    for (rate, large), weights in groups.items():
        if large:
            yield torch.optim.Muon(weights, rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
        else:
            yield torch.optim.AdamW(weights, rate, (0.9, 0.98), weight_decay=0.01, fused=True)


def _loss(network: Network, batch: Batch) -> Tensor:
    kept = torch.rand_like(batch.pieces, dtype=torch.float) >= _WORD_DROPOUT
    *scene, needed, answerable, senses = network.reader(
        network.words[batch.pieces] * kept[..., None], *batch[1:5]
    )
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

    meant = batch.senses
    likely = (senses[:, : meant.shape[1], : meant.shape[2]] + BARRED * ~meant).logsumexp(-1)
    sensing = -(likely * meant.any(-1)).sum() / len(chosen)
    return walking + 0.3 * needing + answering + 0.5 * sensing  # type: ignore[no-any-return]
