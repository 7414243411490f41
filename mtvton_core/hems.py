"""Where hems and waistbands fall on this person, and how a top goes into a waistband."""

import cv2
import numpy as np

from .anatomy import heights
from .framing import BOTTOMS_TOP, SIZE, levels
from .geometry import Box
from .labels import (
    ARMS,
    BARE_ARMS,
    BODY_FEET,
    BODY_THIGHS,
    LEG_PARTS,
    SLEEVE_PARTS,
    WORN_BOTTOM,
    Body,
    Part,
    Visible,
)
from .masks import among, and_above, blur, distance_to, grow, hull, main_pieces, nearest_known, ramp

_OVERLAP, _LET_DOWN, _TUCK_UP = 0.01, 0.1, 0.3
"""Heights are fractions of the frame, which is about 90 cm tall."""
_RAISE, _SHOWING = 0.09, 0.04
"""Fractions of the frame for trousers and skirts, which is about 130 cm tall."""
_PARTED = 2.5
"""Half the gap between two hems, in the frame's pixels."""
_FLAT_WAIST = 0.52
"""A waistband's width when it lies flat, as a share of the way from chin to crotch."""
_HANGING_SQUASH = 1.04
_CROPPED, _WAISTBAND = 0.685, 0.8
"""Shares of the way from neck to crotch. Most real tops that would end above the first bare the
midriff; trousers seen above the second are showing their waistband."""


def waistline(bottom: np.ndarray, body: np.ndarray) -> float | None:
    """The level below which trousers or a skirt are seen across the body."""
    columns = bottom.any(0) & ((body == Body.TORSO).sum(0) > 0.1 * SIZE[1])
    if columns.sum() < 0.07 * SIZE[0]:
        return None
    return float(np.quantile(bottom.argmax(0)[columns], 0.6)) / SIZE[1]


def waistband_hidden(visible: np.ndarray, bottom: np.ndarray, body: np.ndarray) -> bool:
    """Whether a jacket hangs over so much of a waistband that nothing can be tucked into it."""
    if waistline(bottom, body) is None:
        return False
    top = int(np.quantile(bottom.argmax(0)[bottom.any(0)], 0.1))
    rows = slice(top + 6, top + 14)
    hips = visible[rows] * among(body[rows], (Body.TORSO, *BODY_THIGHS))
    return bool((hips == Visible.OUTER).sum() > 0.2 * among(hips, WORN_BOTTOM).sum())


def hanging_hem(parts: np.ndarray, product: np.ndarray) -> float:
    """Where the hem falls if the worn torso keeps the product's proportions."""
    (rows, columns), (own_rows, own_columns) = (
        np.nonzero(m == Part.TORSO) for m in (parts, product)
    )
    drop = levels(product * (product == Part.TORSO))[1] * SIZE[1] - np.quantile(own_rows, 0.01)
    scale = columns.std() / (own_columns.std() + 1) / _HANGING_SQUASH
    return float(np.quantile(rows, 0.01) + drop * scale) / SIZE[1]


def is_bodysuit(product: np.ndarray) -> bool:
    """Whether the torso tapers to a gusset, which is never worn over trousers."""
    torso = product[Box.whole(product).around(product == Part.TORSO).slices] == Part.TORSO
    widths, step = torso.sum(1), len(torso) // 25 + 1
    hips, legs, gusset = (widths[int(share * len(torso))] for share in (0.75, 0.9, 0.97))
    tapering = gusset < 0.3 * hips and legs < 0.62 * hips and len(torso) > 1.5 * widths.max()
    low = widths[len(torso) // 2 :]  # a tie hangs from a hem, or to one side
    even = (low[:-step] - low[step:]).max() < 0.36 * hips
    aside = np.nonzero(torso[-2 * step :])[1].mean() / torso.shape[1] - 0.5
    return bool(tapering and even and abs(aside) < 0.08)


def choose_hem(
    usual: float, hanging: float, waist: float | None, torso: Box, style: str
) -> tuple[float, bool]:
    """The hem's level, and whether it is tucked in.

    `usual` is the network's guess, which lies between tucked and hanging. A person whose waistband
    shows keeps it showing, unless the garment is of a cut that is worn well below it. A hem that
    falls a little short of the trousers is let down to meet them, unless it is clearly cropped;
    one that falls far short keeps the product's length.
    """
    cropped = (usual + hanging) / 2 < torso.y + _CROPPED * torso.height
    if cropped and (waist is None or usual < waist - 2 * _OVERLAP):
        return usual, False
    hanging = max(usual, hanging if style == "loose" else (hanging + usual) / 2)
    if waist is None:
        return hanging, False
    high_waist = waist < torso.y + _WAISTBAND * torso.height
    reach = _TUCK_UP if high_waist else 0
    wanted = style == "tucked" or (style == "auto" and usual < waist + reach)
    if wanted and hanging > waist:
        return waist, True
    gap = max(waist + _OVERLAP - hanging, 0)
    return hanging + float(np.interp(gap, (0, _LET_DOWN, 2 * _LET_DOWN), (0, _LET_DOWN, 0))), False


def choose_waist(usual: float, old: float | None, style: str) -> tuple[float, bool]:
    """The level of a new waistband, and whether the top is tucked into it.

    `old` is the level at which the old one is seen. A top that hangs below the usual level goes on
    hanging. A higher waistband is matched, since what it hides of the top is not known.
    """
    if old is None:
        return usual, style != "loose"
    level = float(np.clip(old - _OVERLAP, usual - _RAISE, usual))
    return level, style == "tucked" or (style == "auto" and old < usual + _SHOWING)


def trouser_hem(usual: float, product: np.ndarray, body: np.ndarray) -> float:
    """The network's guess, held to what the product's proportions allow.

    Laid flat, nineteen in twenty shorts are under 1.45 times as long as their hip is wide, and as
    many long trousers over 1.55 times, whatever the camera's slant.
    """
    widths = (product == Part.HIP).sum(1)
    length = (product > 0).any(1).sum() / np.quantile(widths[widths > 0], 0.8)
    frame, feet = Box(0, 0, 1, 1), among(body, BODY_FEET)
    crotch = frame.around(body == Body.TORSO).bottom
    leg = frame.around(feet).y - crotch if feet.any() else 0.55
    least = np.interp(length, (1.4, 1.55, 1.8), (0, 0.7, 0.96))
    most = np.interp(length, (0.55, 1.4, 1.55), (0.16, 0.54, 1.2))
    return float(np.clip(usual, crotch + least * leg, crotch + most * leg))


def skirt_hem(usual: float, waist: float, product: np.ndarray, body: np.ndarray) -> float:
    """The network's guess, but no lower than the product's length reaches, by its waistband's."""
    widths = (product == Part.SKIRT).sum(1)
    widths = widths[widths > 0]
    length = len(widths) / widths[: len(widths) // 8 + 1].max()
    torso = Box(0, 0, 1, 1).around(body == Body.TORSO).bottom / (1 - BOTTOMS_TOP)
    return min(usual, waist + torso * (0.1 + _FLAT_WAIST * length))


def legs_apart(parts: np.ndarray, body: np.ndarray) -> np.ndarray:
    """Trouser legs that meet between the shins part towards the hem, or they look like a skirt."""
    left, right = (parts == part for part in LEG_PARTS)
    if not (grow(left, 1) & right).any():
        return parts
    level = heights(body, Box.whole(body))
    hem = level[np.flatnonzero((left | right).any(1))[-1], 0]
    room = cv2.blur(np.minimum(distance_to(body > 0), 6), (3, 31))
    gap = ramp(level, 0.5 + hem / 2 - 0.1, hem) * np.minimum(0.8 * room, _PARTED)
    between = blur(np.maximum(distance_to(left), distance_to(right)), 1.5)
    return parts * ~((between < gap + 0.6) & (gap > 0.3) & (body == Body.BACKGROUND))


def over_the_shoulders(parts: np.ndarray, body: np.ndarray) -> np.ndarray:
    """A flat top with its sleeves spread has the straight upper edge of an off-the-shoulder one."""
    sleeves, torso = among(parts, SLEEVE_PARTS), body == Body.TORSO
    if not sleeves.any() or not torso.any():
        return parts
    level = heights(body, Box.whole(body))
    neck, chest = (np.nonzero(torso & (level < limit))[1] for limit in (0.1, 0.33))
    if not len(neck):
        return parts
    aside = np.abs(np.arange(SIZE[0]) - neck.mean()) > 1.1 * chest.std()
    shoulders = grow(among(body, (Body.TORSO, *(arm.body[0] for arm in ARMS))), 1) & aside
    shoulders &= (level > 0.08) & (level < 0.3) & ~np.maximum.accumulate(parts > 0, 0)
    cover = (blur(shoulders | (parts > 0), 1.5) > 0.5) & grow(shoulders, 2) | (parts > 0)
    return nearest_known(parts, parts > 0) * cover


def beside_the_waistband(parts: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """Where a top that is tucked in cannot hang. It may blouse a little over the corners."""
    bottom = main_pieces(among(visible, WORN_BOTTOM), 0.2)
    below_the_edge = (bottom & np.roll(bottom, 1, 0)).view(np.uint8)
    beside = cv2.dilate(below_the_edge, np.ones((1, 17), np.uint8)).view(bool)
    beside &= grow(among(visible, (Visible.BACKGROUND, *BARE_ARMS)), 2)
    return beside & ~grow(among(parts, SLEEVE_PARTS), 4)


def tucked_in(parts: np.ndarray, body: np.ndarray, bottom: np.ndarray, waist: float) -> np.ndarray:
    """The torso narrows into the waistband and runs on a little behind it, whose edge ends it."""
    torso, rows = parts == Part.TORSO, np.arange(SIZE[1])[:, None] - waist * SIZE[1]
    end = (torso & (rows > -16)).view(np.uint8)
    lower = cv2.dilate(end, np.ones((14, 1), np.uint8), anchor=(0, 13)).view(bool)
    hips = (body == Body.TORSO) & (np.abs(rows - 8) < 8)  # an arm may hide the waistband's end
    band = grow(hull(bottom & (rows < 16) | hips), -2)
    if not band.any():
        return parts
    over_band = and_above(band)
    funnel = distance_to(over_band) <= np.maximum(-0.55 * (rows - 3), 0)
    funnel |= (body == Body.TORSO) & (rows < 0)
    tucked = np.where(lower & over_band & (parts == Part.BACKGROUND), np.uint8(Part.TORSO), parts)
    return tucked * (funnel | (tucked != Part.TORSO) | (rows < -30))
