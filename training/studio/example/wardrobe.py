"""The example's garments: each one's cut, and how it is finished."""

from collections.abc import Callable
from dataclasses import dataclass

from ..camera import Camera
from ..garments import Sheet
from ..scene import Cloth
from ..styles import Style
from . import skirts, tops, trousers
from .pressing import pressed
from .workpiece import Workpiece


@dataclass(frozen=True)
class Design:
    style: Style
    finish: Callable[[Workpiece], None]
    creased: float = 0.4
    arms: float = 0.46
    hips: float = 1.0
    """This and `arms` shape the mannequin."""
    zoom: float = 1.16

    def cloth(self, sheet: Sheet, camera: Camera) -> Cloth:
        work = Workpiece(self.style, pressed(sheet, camera, self.creased), camera)
        self.finish(work)
        return work.finished()


OUTFIT = (
    Design(
        Style(
            "inner",
            -0.012,
            0.6,
            0.006,
            0.12,
            neck_width=0.063,
            neck_depth=0.052,
            sleeve=0.3,
            sleeve_ease=0.007,
        ),
        tops.plain_top,
    ),
    Design(Style("pants", 0.405, 1.45, 0.005, 0.075), trousers.jeans, creased=0.6),
)
PRODUCTS = {
    "top": Design(
        Style(
            "inner",
            -0.011,
            0.69,
            0.016,
            0.0,
            neck_width=0.062,
            back_depth=0.005,
            neck_depth=0.062,
            sleeve=0.38,
            sleeve_ease=0.016,
        ),
        tops.t_shirt,
        arms=0.26,
        hips=0.8,
    ),
    "sweater": Design(
        Style(
            "inner",
            -0.011,
            0.62,
            0.016,
            0.0,
            ribbed=True,
            neck_width=0.062,
            back_depth=0.005,
            neck_depth=0.062,
            sleeve=1.08,
        ),
        tops.sweater,
        hips=0.82,
    ),
    "jacket": Design(
        Style(
            "outer",
            -0.022,
            0.68,
            0.02,
            0.06,
            neck_width=0.064,
            neck_depth=0.62,
            neck_shape=1.2,
            back_depth=0.002,
            sleeve=1.08,
            sleeve_ease=0.015,
            opening=0.035,
        ),
        tops.jacket,
        creased=0.2,
        hips=0.9,
    ),
    "pants": Design(
        Style("pants", 0.42, 1.42, 0.008, 0.045), trousers.chinos, creased=0.6, hips=0.96, zoom=1.12
    ),
    "skirt": Design(
        Style("skirt", 0.4, 1.01, 0.005, 0.0, flare=0.22, flare_from=0.44, gathered=0.012),
        skirts.skirt,
        creased=0.15,
        hips=0.92,
    ),
    "dress": Design(
        Style(
            "dress",
            -0.011,
            1.16,
            0.006,
            0.3,
            flare=0.16,
            flare_from=0.385,
            gathered=0.012,
            neck_width=0.072,
            back_depth=0.012,
            neck_depth=0.125,
            neck_shape=1.3,
            sleeve=0.27,
            sleeve_flare=0.008,
        ),
        skirts.dress,
        creased=0.15,
        arms=0.3,
        hips=0.92,
        zoom=1.1,
    ),
}
