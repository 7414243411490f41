import numpy as np
import torch

from mtvton_core.geometry import Box
from mtvton_core.labels import Visible
from mtvton_core.networks.parsers import SIZE
from mtvton_core.records import Person
from mtvton_core.silhouette import silhouette


class DarkIsPerson:
    """Stands in for the parser with a rule whose answer is known."""

    person_parser, looks = None, 0

    def parse(self, _, view):
        self.looks += 1
        logits = torch.full((len(Visible), *view.shape[:2]), -20.0)
        logits[Visible.PANTS] = torch.from_numpy(128.0 - view[..., 0])
        logits[Visible.BACKGROUND] = 0
        return logits, None


def analysed(photo, span):
    """A person whose maps mark the middle third of the span."""
    labels = np.zeros(SIZE[::-1], np.uint8)
    labels[:, SIZE[0] // 3 : 2 * SIZE[0] // 3] = Visible.INNER
    return Person(photo, span, np.eye(len(Visible), dtype=np.float32)[labels], labels)


def test_a_figure_goes_on_below_the_analysed_part_without_strangers():
    photo = np.full((800, 600, 3), 230, np.uint8)
    photo[:, 250:350] = photo[500:, 20:80] = 30
    mask = silhouette(DarkIsPerson(), analysed(photo, Box(150, 0, 300, 400)))
    assert mask[:, 254:346].min() > 0.99
    assert mask[:, :246].max() == mask[:, 354:].max() == 0


def test_a_photo_that_was_analysed_whole_is_not_parsed_again():
    photo, models = np.full((400, 300, 3), 230, np.uint8), DarkIsPerson()
    photo[:, 100:200] = 30
    mask = silhouette(models, analysed(photo, Box.whole(photo)))
    assert models.looks == 0
    assert np.array_equal(mask > 0.5, photo[..., 0] == 30)
