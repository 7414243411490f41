"""A garment's cut, drawn by lot. Lengths are metres, and levels are those of `bodies`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .bodies import ANKLE, CROTCH, KNEE, WAIST


@dataclass(frozen=True)
class Style:
    category: str
    top: float
    hem: float
    ease: float = 0.01
    cling: float = 0.2
    """How fast the cloth follows the body inwards, per metre of fall; 0 hangs straight."""
    flare: float = 0.0
    flare_from: float = WAIST
    gathered: float = 0.0
    """How much the cloth widens at once where the flare begins."""
    ribbed: bool = False
    """Whether hem and cuffs draw in."""
    neck_width: float = 0.075
    neck_depth: float = 0.06
    neck_shape: float = 2.0
    """The exponent of the neckline's curve: 1 for a V, 2 for round, more for square."""
    back_depth: float = 0.02
    """How far the neckline dips at the back."""
    shoulder: float = 1.0
    """How far from the middle the shoulder's cloth reaches; less than 0.2 leaves an armhole."""
    sleeve: float = 0.0
    """1 reaches the wrist."""
    sleeve_ease: float = 0.012
    sleeve_flare: float = 0.0
    opening: float = 0.0
    """Half the gap of an open front."""
    tail: float = 0.0
    """How much lower the hem is in the middle than at the sides."""
    buttoned: bool = False


def _among(rng: np.random.Generator, *choices: Sequence[float]) -> float:
    """Each choice is a weight, and the bounds of a range."""
    weights = np.array([choice[0] for choice in choices], float)
    _, low, high = choices[rng.choice(len(choices), p=weights / weights.sum())]
    return rng.uniform(low, high)


def _upper(category: str, rng: np.random.Generator) -> Style:
    outer, dress = category == "outer", category == "dress"
    if dress:
        hem = _among(rng, (6, 0.78, KNEE), (3, KNEE, 1.25), (2, 1.25, ANKLE))
    elif outer:
        hem = _among(rng, (2, 0.46, 0.56), (6, 0.56, 0.75), (4, 0.75, 1.2))
    else:
        hem = _among(rng, (1, 0.36, 0.46), (8, 0.54, 0.71))
    bare = rng.random() < (0.07 if outer else 0.5 if dress else 0.18)
    short = not outer and rng.random() < 0.55
    sleeve = _among(rng, (5, 0.15, 0.42), (1, 0.42, 0.8)) if short else rng.uniform(0.95, 1.1)
    width, is_open = rng.uniform(0.06, 0.085 if outer else 0.11), outer and rng.random() < 0.45
    collar = rng.random() < (0.6 if outer else 0.15) and not bare
    fitted = rng.random() < (0.6 if dress else 0.3)
    deep = _among(rng, (3, 0.04, 0.1), (2, 0.1, 0.36 if outer else 0.17))
    swing = dress and rng.random() < 0.65
    return Style(
        category,
        top=rng.uniform(-0.06, -0.03) if collar else -0.012,
        hem=hem,
        ease=rng.uniform(0.01, 0.03) if outer else rng.uniform(0.002, 0.008 if fitted else 0.022),
        cling=rng.uniform(0.2, 0.6) if fitted else rng.uniform(0, 0.1),
        flare=rng.uniform(0.08, 0.27) if swing else rng.uniform(0, 0.1) * (hem > CROTCH and outer),
        flare_from=rng.uniform(0.27, WAIST + 0.05),
        gathered=rng.uniform(0, 0.04) * swing * fitted,
        ribbed=not dress and hem < CROTCH and rng.random() < 0.25,
        neck_width=0.055 if collar else width,
        neck_depth=deep * (0.5 if collar and not outer else 1),
        neck_shape=rng.uniform(1, 1.3) if deep > 0.17 else rng.choice([1.1, 2, 2, 2, 4]),
        shoulder=width + rng.uniform(0.012, 0.08) + 0.04 * outer if bare else 1.0,
        sleeve=0.0 if bare else sleeve,
        sleeve_ease=rng.uniform(0.007, 0.02) if outer else rng.uniform(0.001, 0.014),
        sleeve_flare=_among(rng, (5, 0, 0.01), (1, 0.01, 0.035)),
        opening=rng.uniform(0.025, 0.09) * is_open,
        tail=_among(rng, (4, -0.005, 0.015), (1, 0.015, 0.05)),
        buttoned=outer or rng.random() < 0.2,
    )


def draw_style(category: str, rng: np.random.Generator) -> Style:
    if category not in ("pants", "skirt"):
        return _upper(category, rng)
    top = rng.uniform(WAIST - 0.01, WAIST + 0.09)
    if category == "skirt":
        swing = rng.random() < 0.65
        return Style(
            category,
            top=top - 0.015,
            hem=_among(rng, (6, 0.79, KNEE), (3, KNEE, 1.25), (2, 1.25, ANKLE)),
            ease=rng.uniform(0.003, 0.01),
            cling=0.0 if swing else rng.uniform(0, 0.15),
            flare=rng.uniform(0.08, 0.32) * swing,
            flare_from=top + 0.03,
            gathered=rng.uniform(0, 0.04) * swing,
            tail=rng.uniform(0, 0.02),
        )
    brief, wide = rng.random() < 0.36, rng.random() < 0.2
    long = _among(rng, (7, ANKLE - 0.04, ANKLE + 0.035), (1, 1.2, ANKLE - 0.04))
    return Style(
        category,
        top=top,
        hem=rng.uniform(CROTCH + 0.05, KNEE + 0.02) if brief else long,
        ease=rng.uniform(0.001, 0.014),
        cling=rng.uniform(0, 0.04)
        if wide or brief
        else _among(rng, (3, 0.04, 0.08), (2, 0.08, 0.3)),
        flare=rng.uniform(0, 0.05) * wide,
        flare_from=CROTCH if brief else rng.uniform(CROTCH, KNEE),
        ribbed=not brief and not wide and rng.random() < 0.2,
        buttoned=rng.random() < 0.7,
    )
