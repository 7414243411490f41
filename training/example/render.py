"""All the example's pictures, by file name."""

import numpy as np

from .canvas import Canvas
from .figure import view_figure
from .person import densepose, photo
from .products import sweater, t_shirt
from .studio import develop


def render(scale: float = 1.0, samples: int = 2) -> dict[str, np.ndarray]:
    """At `scale` times 768 x 1024, with `samples` samples along each side of a pixel."""
    fine = scale * samples
    canvas = Canvas(fine)
    figure = view_figure(canvas)
    return {
        "person.png": develop(photo(canvas, figure), samples),
        "densepose.png": densepose(canvas, figure, samples),
        "top.png": develop(t_shirt(Canvas(fine, seed=1)), samples),
        "sweater.png": develop(sweater(Canvas(fine, seed=2)), samples),
    }
