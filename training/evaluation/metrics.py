"""torchmetrics' figures, behind one interface that scores several methods in one pass."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from http.client import HTTPException
from pickle import UnpicklingError
from unittest.mock import patch
from warnings import catch_warnings

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtvton_core.errors import TryOnError
from mtvton_core.models import Models
from mtvton_core.networks.dinov2 import BLOCKS, WIDTH
from mtvton_core.tensors import unit

_SPLIT = 200
"""The fewest pictures in one of the Inception Score's ten splits."""


class Scorer(ABC):
    """Pictures are 1 x 3 x H x W and uint8."""

    @abstractmethod
    def add(self, real: Tensor, results: dict[str, Tensor]) -> None: ...

    @abstractmethod
    def take(self) -> dict[str, float]:
        """Each method's figure for the pictures added since the last call."""


class _Mean(Scorer):
    def __init__(self, metric: Callable[[Tensor, Tensor], Tensor]) -> None:
        self.metric, self.values = metric, defaultdict[str, list[float]](list)

    def add(self, real: Tensor, results: dict[str, Tensor]) -> None:
        for method, result in results.items():
            self.values[method].append(self.metric(unit(result), unit(real)).item())

    def take(self) -> dict[str, float]:
        values, self.values = self.values, defaultdict(list)
        return {method: sum(some) / len(some) for method, some in values.items()}


class _Given(nn.Identity):
    """Lets a metric take features that were computed already."""

    def __init__(self, num_features: int) -> None:
        super().__init__()
        self.num_features = num_features


def _frechet(real: Tensor, features: Tensor) -> Tensor:
    from torchmetrics.image.fid import FrechetInceptionDistance

    metric = FrechetInceptionDistance(_Given(real.shape[1]))
    metric.update(real, real=True)
    metric.update(features, real=False)
    return metric.compute().clamp(min=0)


def _inception_score(real: Tensor, logits: Tensor) -> Tensor:
    from torchmetrics.image.inception import InceptionScore

    metric = InceptionScore(nn.Identity(), splits=min(max(len(logits) // _SPLIT, 1), 10))
    metric.update(logits)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)  # it shuffles the pictures into its splits
        return metric.compute()[0]


class _OfFeatures(Scorer):
    """Each picture passes through the network once, however many methods there are."""

    def __init__(
        self, network: Callable[[Tensor], Tensor], figure: Callable[[Tensor, Tensor], Tensor]
    ) -> None:
        self.network, self.figure = network, figure
        self.real: list[Tensor] = []
        self.features = defaultdict[str, list[Tensor]](list)

    def add(self, real: Tensor, results: dict[str, Tensor]) -> None:
        first, *rest = self.network(torch.cat([real, *results.values()])).float().cpu()
        self.real.append(first.clone())
        for method, features in zip(results, rest, strict=True):
            self.features[method].append(features.clone())

    def take(self) -> dict[str, float]:
        real, features = torch.stack(self.real), self.features
        self.real, self.features = [], defaultdict(list)
        return {k: self.figure(real, torch.stack(v)).item() for k, v in features.items()}


def device_of(models: Models) -> torch.device:
    return next(models.parameters()).device


def _fid(models: Models) -> Scorer:
    from torchmetrics.image.fid import FrechetInceptionDistance

    return _OfFeatures(FrechetInceptionDistance().inception.to(device_of(models)), _frechet)


def _is(models: Models) -> Scorer:
    from torchmetrics.image.inception import InceptionScore

    return _OfFeatures(InceptionScore().inception.to(device_of(models)), _inception_score)


def _lpips(models: Models) -> Scorer:
    from torchmetrics.image.lpip import LearnedPerceptualImagePatchSimilarity

    # torchmetrics ships its weights in an old format, which torch reads only on trust.
    with (
        patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1"),
        catch_warnings(action="ignore"),
    ):
        metric = LearnedPerceptualImagePatchSimilarity("alex", normalize=True)
    return _Mean(metric.to(device_of(models)))


def _ssim(models: Models) -> Scorer:
    from torchmetrics.functional.image import structural_similarity_index_measure

    return _Mean(partial(structural_similarity_index_measure, data_range=1.0))  # type: ignore[arg-type]


def _dinov2(models: Models) -> Scorer:
    def class_token(pictures: Tensor) -> Tensor:
        """The last block's, of the pictures padded to the encoder's 3:4."""
        height, width = pictures.shape[2:]
        across, down = max(3 * height // 4 - width, 0) // 2, max(4 * width // 3 - height, 0) // 2
        padded = F.pad(pictures, (across, across, down, down), value=255)
        return models.run(models.encoder, padded)[:, 0, -WIDTH // len(BLOCKS) :]

    return _OfFeatures(class_token, _frechet)


METRICS: dict[str, Callable[[Models], Scorer]] = {
    "FID": _fid,
    "IS": _is,
    "LPIPS": _lpips,
    "SSIM": _ssim,
    "DINOv2": _dinov2,
}
NEED_THE_REAL_PHOTO = ("LPIPS", "SSIM")
"""These compare a result with the photo of the same pair, so they suit only the paired setting."""


def load_scorer(name: str, models: Models) -> Scorer:
    try:
        return METRICS[name](models)
    except (OSError, RuntimeError, EOFError, HTTPException, UnpicklingError) as error:
        raise TryOnError(
            f"its pretrained weights could not be downloaded or read ({error}); copy them to "
            f"{torch.hub.get_dir()}/checkpoints as docs/evaluation.md describes"
        ) from error
