"""The PersonParser: a visible map and a body map from one photo."""

import numpy as np
import torch.nn.functional as F
from torch import nn

from mtvton_core.labels import ARMS, WORN_TOP, Body, Visible
from mtvton_core.networks.parsers import PersonParserNet
from mtvton_core.tensors import unit

from ..data.allowed import bits
from ..data.features import Features
from ..data.person_views import person_views
from ..data.rendered import rendered_figures
from ..data.views import ViewBank
from ..losses import cross_entropy, mean_iou
from .base import Batch, Outcome, Setup, Task, collate


class PersonParserTask(Task):
    kind = PersonParserNet
    batch_size = 6
    rate = 1.5e-3

    def __init__(self, setup: Setup) -> None:
        views = person_views(setup.corpus, rendered_figures(setup.out))
        self.bank = ViewBank(views, Features(setup.out, setup.device))

    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch:
        return collate(
            [
                {
                    "image": view.image,
                    "tokens": np.load(view.tokens),
                    "visible": view.maps[Visible].astype(np.int32),
                    "body": view.maps[Body][2::4, 2::4].astype(np.int32),
                }
                for view in self.bank.draw(rng, self.batch_size, validation)
            ]
        )

    def run(self, network: nn.Module, batch: Batch, progress: float) -> Outcome:
        visible, body, _ = network(batch["image"], batch["tokens"])
        # Every third pixel is enough, and reaches all four of the decoder's sub-pixel outputs.
        sets = batch["visible"][..., ::3, ::3]
        hair, top = (
            F.max_pool2d((sets & ~bits(*labels) == 0).float(), 3, 1, 1)
            for labels in ([Visible.HAIR], WORN_TOP)
        )
        forearms = batch["body"] & ~bits(*(arm.body[1] for arm in ARMS)) == 0
        outcome = Outcome(
            {
                "visible": cross_entropy(visible[..., ::3, ::3], sets, 1 + 7 * hair * top),
                "body": cross_entropy(
                    body, batch["body"], 1 + F.max_pool2d(1.0 * forearms, 5, 1, 2)
                ),
            }
        )
        if not network.training:
            outcome.figures["visible_iou"] = mean_iou(visible, batch["visible"])
            outcome.figures["body_iou"] = mean_iou(body, batch["body"])
            outcome.pictures = [unit(batch["image"]), visible.argmax(1), body.argmax(1)]
        return outcome
