"""Losses on label maps, and the least-squares adversarial terms of eqs. 4 to 6."""

import torch
import torch.nn.functional as F
from torch import Tensor


def unpack(sets: Tensor, classes: int) -> Tensor:
    """B x ... partial labels as B x classes x ... booleans."""
    flags = 1 << torch.arange(classes, device=sets.device, dtype=torch.int32)
    return (sets.int().contiguous().unsqueeze(1) & flags.view(-1, *[1] * (sets.ndim - 1))).bool()


def cross_entropy(logits: Tensor, sets: Tensor, weight: Tensor | None = None) -> Tensor:
    """Minus the log of the probability of the allowed classes; the usual loss where one is."""
    chances = logits.contiguous().float().softmax(1)  # channels-last would be several times slower
    allowed = (chances * unpack(sets, logits.shape[1])).sum(1)
    loss = -(allowed + 1e-8).log()
    return loss.mean() if weight is None else (loss * weight).mean()


def mean_iou(logits: Tensor, sets: Tensor) -> Tensor:
    """Over the pixels with one label, and the classes that cover at least 0.2% of them."""
    truth = unpack(sets, logits.shape[1])
    exact = truth.sum(1, keepdim=True) == 1
    truth, guess = truth & exact, (logits == logits.amax(1, keepdim=True)) & exact
    both, either, area = (m.sum((0, 2, 3)) for m in (truth & guess, truth | guess, truth))
    return (both / either)[area > 0.002 * area.sum()].mean()


def real_and_fake_maps(logits: Tensor, sets: Tensor) -> tuple[Tensor, Tensor]:
    """A true map and a predicted one. Where labels leave a choice, the truth follows the guess."""
    fake = logits.contiguous().float().softmax(1)
    allowed = (fake.detach() + 1e-8) * unpack(sets, logits.shape[1])
    real = (allowed == allowed.amax(1, keepdim=True)).float()
    return F.avg_pool2d(real, 2), F.avg_pool2d(fake, 2)


def weighted_mean(values: Tensor, weight: Tensor) -> Tensor:
    return (values * weight).sum() / weight.expand_as(values).sum().clamp(min=1e-6)


def _squared(errors: Tensor, where: Tensor | None) -> Tensor:
    squares = errors.float().square()
    if where is None:
        return squares.mean()
    return weighted_mean(squares, F.adaptive_avg_pool2d(where, (errors.shape[2], errors.shape[3])))


def fooling_loss(fake_scores: Tensor, where: Tensor | None = None) -> Tensor:
    """The generator's term: E[(1 - D(fake))^2]."""
    return _squared(1 - fake_scores, where)


def judging_loss(real_scores: Tensor, fake_scores: Tensor, where: Tensor | None = None) -> Tensor:
    return (_squared(1 - real_scores, where) + _squared(fake_scores, where)) / 2
