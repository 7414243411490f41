"""The steps that rebuild a set of weights, in order."""

from collections.abc import Callable
from typing import NamedTuple

from .labelling import label
from .tasks.base import Setup


class Train(NamedTuple):
    """A network's later runs start from the weights of its run before."""

    stage: str
    minutes: float
    preset: str = "default"

    @property
    def name(self) -> str:
        return f"train {self.stage}"


class Make(NamedTuple):
    """Work for one process, such as labelling or rendering."""

    name: str
    work: Callable[[Setup], object]


def _label(kind: str) -> Make:
    return Make(f"label {kind}", lambda setup: label(setup, kind))


def _render(setup: Setup) -> None:
    from .studio.render import render_pairs  # Warp is slow to import

    render_pairs(setup.corpus, setup.out, 2400)
    render_pairs(setup.corpus, setup.out, 3200, sketches=True)


PRESETS: dict[str, list[Train | Make]] = {
    "default": [
        Make("render figures", _render),
        Train("person-parser", 5),
        _label("people"),
        _label("bodies"),
        Train("person-parser", 29),
        _label("people"),
        _label("street-bodies"),
        Train("person-parser", 145),
        _label("people"),
        _label("outlines"),
        Train("cloth-segmenter", 11),
        _label("garments"),
        Train("cloth-segmenter", 69),
        _label("outlines"),
        _label("garments"),
        Train("cloth-segmenter", 76),
        _label("garments"),
        _label("matches"),
        _label("turns"),
        _label("people"),
        Train("seg-warper", 214),
        Train("gfla-cloth-warper", 152, "flow"),
        _label("slants"),
        Train("gfla-cloth-warper", 124, "flow"),
        _label("skirts"),
        Train("gfla-cloth-warper", 145, "shading"),
        _label("sheer"),
        Train("superimpose", 81, "outline"),
        Train("superimpose", 60, "skin"),
    ],
    # The paper's three networks, with its losses. It gives no lengths, so these follow ours.
    "paper": [
        _label("people"),
        _label("garments"),
        Train("cloth-segmenter", 29, "paper"),
        Train("seg-warper", 25, "paper"),
        Train("gfla-cloth-warper", 77, "paper"),
    ],
}
