"""A side-parted bob, drawn strand by strand between guide curves."""

import numpy as np

from mtvton_core.masks import ramp

from .canvas import Canvas, across, bell, colour, curve, paint

_BROWN, _SHINE = colour(78, 52, 38), colour(168, 128, 96)
_SWEEPS = (
    (
        curve((-20, 82), (2, 90), (30, 109), (51, 137), (57, 175), (54, 212), (42, 243)),
        curve((-17, 43), (16, 40), (52, 58), (76, 104), (87, 165), (87, 216), (68, 250)),
    ),
    (
        curve((-20, 82), (-34, 90), (-47, 110), (-56, 140), (-58, 176), (-54, 212), (-43, 243)),
        curve((-17, 43), (-38, 48), (-62, 72), (-77, 116), (-86, 170), (-86, 217), (-68, 250)),
    ),
)
"""On each side of the parting: the strand next to the face, and the outermost."""


def nape(canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """The colour and opacity of the hair behind the neck."""
    outline = canvas.fill(across((0, 244), (45, 247), (70, 243)), [(74, 150), (-74, 150)])
    return paint(0.55 * _BROWN, 0.7 * _BROWN, canvas.noise(2, 40)), outline


def bob(canvas: Canvas) -> tuple[np.ndarray, np.ndarray]:
    """The colour and opacity of the hair in front."""
    rng = np.random.default_rng(1)
    tones, cover = canvas.blank(np.uint8) + 90, canvas.blank(np.uint8)
    for inner, outer in _SWEEPS:
        cover |= (255 * canvas.fill(inner[:-2], outer[-3::-1])).astype(np.uint8)
        for place in rng.uniform(0, 1, 130):
            tone, end = rng.normal(120, 24), rng.integers(len(inner) - 1, len(inner) + 1)
            wander = np.linspace(0, 1, len(inner))[:, None] * rng.normal(0, 0.05)
            for offset in rng.normal(0, 0.015, 7):
                share = np.clip(place + offset + wander, -0.04, 1.03)
                strand = (inner + share * (outer - inner) + [0, rng.normal(0, 0.7)])[:end]
                canvas.trace(tones, strand, tone + rng.normal(0, 26), 0.5)
                canvas.trace(cover, strand, 255, 0.5)
    tone = tones / np.float32(120)
    parting = canvas.blur(canvas.stroke([[(-17, 44), (-20, 82)]], 2), 2.5)
    shade = (1 - 1.6 * parting) * (1 - 0.55 * ramp(canvas.y, 205, 255))
    shade *= 1 - 0.6 * canvas.spot((52, 200), 14, 60)
    from_crown = np.hypot(0.75 * (canvas.x + 18), canvas.y - 52) + 10 * tone
    shine = 0.42 * bell(from_crown - 54, 13) + 0.2 * bell(canvas.y + 20 * tone - 205, 24)
    dyed = _BROWN * (tone**0.7)[..., None]
    image = paint(dyed, _SHINE * tone[..., None], 1.3 * shine) * (shade**0.45)[..., None]
    return image, canvas.blur(cover / np.float32(255), 0.45)


def dome(canvas: Canvas) -> np.ndarray:
    """The height that the hair is shaded by."""
    reach = np.hypot(canvas.x, np.minimum(canvas.y - 135, 0.55 * np.maximum(canvas.y - 190, 0)))
    return np.sqrt(np.maximum(104**2 - reach**2, 100))
