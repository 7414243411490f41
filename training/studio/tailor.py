"""A style cut to one body, as panels. Any two bodies get the same grid, which gives exact flows."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from mtvton_core.labels import ARMS, LEGS, Body, Part

from ..data.rendered import CENTRE_SHIFT
from .bodies import ARMPIT, CROTCH, KNEE, Stance
from .styles import Style

ACROSS = np.sin(np.linspace(-1, 1, 25) * 1.25) / np.sin(1.25)
"""Each column's place across a flat panel, from -1 to 1."""
_STEP = 0.0125
_ARM_LENGTH = 0.54
_WRAP = 0.35
"""How far worn cloth crowds towards the rim, from not at all to as round a cylinder."""


@dataclass(frozen=True)
class Panel:
    """The front of one tube of cloth, as a grid of rows x `ACROSS`."""

    part: Part
    levels: np.ndarray
    """Each row's level, or on a sleeve its distance from the shoulder."""
    points: np.ndarray


def _panel(
    part: Part, levels: np.ndarray, rails: np.ndarray, bulge: np.ndarray, across: np.ndarray
) -> Panel:
    """`rails` is 2 x rows x 3, the two edges, and `across` the columns' places between them."""
    share = (across[..., None] + 1) / 2
    points = rails[0][:, None] * (1 - share) + rails[1][:, None] * share
    points[..., 2] += bulge[:, None] * (1 - 0.97 * np.abs(across) ** 2.4) ** 0.5
    return Panel(part, levels, points)


def _wrapped(laid: float) -> np.ndarray:
    return ACROSS if laid else ACROSS + _WRAP * (np.sin(ACROSS * np.pi / 2) - ACROSS)


def _reach(values: np.ndarray, along: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The greatest value at each level."""
    rows = np.round((along - levels[0]) / (levels[1] - levels[0])).astype(int)
    near = (rows >= 0) & (rows < len(levels))
    most = np.full(len(levels), -np.inf)
    np.maximum.at(most, rows[near], values[near])
    found = np.isfinite(most)
    if not found.any():
        return np.full(len(levels), np.quantile(values, 0.9))
    most = np.interp(levels, levels[found], most[found])
    return np.where(levels > 0.1, maximum_filter1d(most, 3), most)


def _hung(reach: np.ndarray, levels: np.ndarray, style: Style, laid: float) -> np.ndarray:
    """Cloth falls from the widest place above it, drawing in by `cling` or out by `flare`."""
    slope = np.where(levels > style.flare_from, style.flare * (1 + 1.2 * laid), 0)
    slope = np.where(slope > 0, slope, -np.where(levels > ARMPIT + 0.05, style.cling, 1))
    fall = np.cumsum(slope) * (levels[1] - levels[0])
    hung = fall + np.maximum.accumulate(reach - fall)
    hung += style.gathered * (1 + laid) * np.tanh((levels - style.flare_from).clip(0) / 0.08)
    hung += style.ease * np.interp(levels, style.top + np.array([0.02, 0.16]), [0.35, 1])
    if style.ribbed:
        hung += (reach + 0.006 - hung) * np.interp(
            levels, style.hem - np.array([0.1, 0.04]), [0, 1]
        )
    return gaussian_filter1d(hung, 1.3, mode="nearest")


def _tube(
    part: Part, points: np.ndarray, stance: Stance, style: Style, laid: float, spine: np.ndarray
) -> Panel:
    """Round those points. Cloth hangs along `spine`, which is rows of level and x."""
    levels = np.arange(style.top, style.hem + style.tail + 2 * _STEP, _STEP)
    along, (x, _, height) = stance.level_of(points), points.T
    lean = np.interp(levels, *spine.T)
    x = x - np.interp(along, *spine.T)
    right, left = (_hung(_reach(sign * x, along, levels), levels, style, laid) for sign in (1, -1))
    front, back = (_hung(_reach(s * height, along, levels), levels, style, 0) for s in (1, -1))
    spread = 0.0
    if part in (Part.LEFT_LEG, Part.RIGHT_LEG):
        spread = 0.1 * laid * (left + right) * np.interp(levels, [CROTCH, CROTCH + 0.15], [0, 1])
    xs = lean + np.stack([-left - spread, right + spread])
    rails = np.stack([xs, stance.y_at(levels, xs), np.tile((front - back) / 2, (2, 1))], 2)
    across = _wrapped(laid)
    if part in (Part.LEFT_LEG, Part.RIGHT_LEG):  # above the crotch the inner edge is the fly
        inner = ACROSS * (1 if part == Part.RIGHT_LEG else -1) > 0
        across = np.where(inner, ACROSS, across)
    else:
        across = across + (CENTRE_SHIFT * stance.turn if not laid else 0) * (1 - across**2)
    return _panel(part, levels, rails, (front + back) / 2, across)


def _trunk(stance: Stance, style: Style, laid: float) -> Panel:
    points = stance.points(Body.TORSO, *(part for leg in LEGS for part in leg.body[:2]))
    if style.sleeve:
        tops = stance.points(Body.LEFT_UPPER_ARM, Body.RIGHT_UPPER_ARM)
        near = np.abs(tops[:, None, 0] - stance.pair("shoulder")[:, 0]).min(1) < 0.025
        points = np.concatenate([points, tops[near & (stance.level_of(tops) < 0.1)]])
    upper = style.category != "skirt"
    part = Part.TORSO if upper else Part.SKIRT
    middles = np.stack([stance.pair(name).mean(0) for name in ("shoulder", "hip")])
    spine = np.column_stack([stance.level_of(middles), middles[:, 0]])
    panel = _tube(part, points, stance, style, laid, spine)
    # Laid flat, a tube is wider than it looks when worn; the shoulders are not.
    widened = (
        np.interp(panel.levels, [0.06, ARMPIT + 0.06], [0, 0.22 * laid]) if upper else 0.25 * laid
    )
    panel.points[..., 0] *= 1 + np.reshape(widened, (-1, 1))
    return panel


def _leg(stance: Stance, style: Style, laid: float, side: int) -> Panel:
    leg, sign, name = LEGS[side], 1 - 2 * side, ("left", "right")[side]
    hips, pelvis = stance.pair("hip").mean(0), stance.points(Body.TORSO)
    fly = hips[0] + 0.09 * stance.turn
    points = np.concatenate([stance.points(*leg.body[:2]), pelvis[sign * (pelvis[:, 0] - fly) > 0]])
    joints = np.stack([stance.keypoints[f"{name}_{joint}"] for joint in ("hip", "knee", "ankle")])
    panel = _tube(
        leg.trouser,
        points,
        stance,
        style,
        laid,
        np.column_stack([stance.level_of(joints), joints[:, 0]]),
    )
    # Above the crotch the two halves meet at the fly, level with each other.
    joined = np.interp(panel.levels, [CROTCH - 0.05, CROTCH + 0.05], [1, 0])[:, None]
    inwards = (1 - sign * ACROSS) / 2
    x, _, height = panel.points.transpose(2, 0, 1)
    closed = np.interp(panel.levels, [CROTCH, CROTCH + 0.04], [1, 0])[:, None]
    x += closed * inwards * (fly - sign * 0.002 - x[:, [-side]])
    height += joined * (inwards > 0.5) * (height.max(1, keepdims=True) - height)
    x *= 1 + 0.2 * laid
    if laid and style.hem < KNEE + 0.1:  # the legs of shorts point apart
        x += sign * (0.12 + 0.2 * laid) * (panel.levels[:, None] - CROTCH).clip(0)
    return panel


def _sleeve(stance: Stance, style: Style, laid: float, side: int) -> Panel:
    arm, name = ARMS[side], ("left", "right")[side]
    shoulder, elbow, wrist = (
        stance.keypoints[f"{name}_{joint}"] for joint in ("shoulder", "elbow", "wrist")
    )
    shoulder = shoulder + np.array([0, 0.012, 0])
    knots = np.stack([2 * shoulder - elbow, shoulder, elbow, wrist, 2 * wrist - elbow])
    full = np.arange(-0.05, 1.15 * _ARM_LENGTH, _STEP)
    places = _ARM_LENGTH * np.array([-0.53, 0, 0.53, 1, 1.47])
    axis = np.column_stack([np.interp(full, places, values) for values in knots.T])
    axis = gaussian_filter1d(axis, 2.0, axis=0, mode="nearest")
    ahead = gaussian_filter1d(np.gradient(axis[:, :2], axis=0), 2.5, axis=0)
    aside = ahead[:, ::-1] * [1, -1] / (np.linalg.norm(ahead, axis=1, keepdims=True) + 1e-6)
    offsets = stance.points(*arm.body[:2])[::2, None] - axis
    row = np.square(offsets).sum(2).argmin(1)
    sideways = (offsets[np.arange(len(row)), row, :2] * aside[row]).sum(1)
    reach = np.stack([_reach(sign * sideways, full[row], full) for sign in (-1, 1)]).clip(
        0.02, 0.09
    )
    length = style.sleeve * _ARM_LENGTH
    fall = -(0.025 + style.cling / 4) * full
    loose = fall + np.maximum.accumulate(reach - fall, 1) + style.sleeve_ease
    loose += style.sleeve_flare * (full / length).clip(0, 1) ** 2
    if style.ribbed:
        loose += (reach + 0.006 - loose) * np.interp(full, [length - 0.09, length - 0.03], [0, 1])
    radii = gaussian_filter1d(loose, 1.5, mode="nearest") * (1 + 0.2 * laid)
    radii *= np.sqrt(1 - (full.clip(max=0.02) - 0.02) ** 2 / 0.0705**2)  # the sleeve's cap
    rails = np.stack([axis, axis])
    rails[..., :2] += np.array([-1, 1])[:, None, None] * radii[..., None] * aside
    kept = full < length + 2 * _STEP
    return _panel(arm.sleeve, full[kept], rails[:, kept], radii.mean(0)[kept], _wrapped(laid))


def cut_panels(stance: Stance, style: Style, laid: float = 0.0) -> list[Panel]:
    """`laid` is 0 for a worn garment, a little more on a ghost mannequin, and 1 when laid flat."""
    if style.category == "pants":
        return [_leg(stance, style, laid, side) for side in range(2)]
    sleeves = [_sleeve(stance, style, laid, side) for side in range(2 if style.sleeve else 0)]
    return [_trunk(stance, style, laid), *sleeves]


def margins(
    style: Style, part: Part, x: np.ndarray, level: np.ndarray, u: np.ndarray
) -> np.ndarray:
    """How far inside the cut edges each place of the pattern is: on the front, and on the back."""
    if part in (Part.LEFT_SLEEVE, Part.RIGHT_SLEEVE):
        return np.stack([style.sleeve * _ARM_LENGTH - level] * 2)
    hem = style.hem + style.tail * (1 - u**2) - level
    if part != Part.TORSO:
        dip = 0.02 * (1 - (x / 0.19) ** 2).clip(0)
        return np.stack([np.minimum(hem, level - style.top - d) for d in (dip, 0.2 * dip)])
    sides = []
    for depth, shape in ((style.neck_depth, style.neck_shape), (style.back_depth + style.top, 2)):
        down = (level - style.top).clip(0) / (depth - style.top + 0.005)
        size = (np.abs(x / style.neck_width) ** shape + down**shape) ** (1 / shape)
        sides.append(np.minimum(hem, (size - 1) * min(style.neck_width, depth - style.top + 0.005)))
    armhole = style.shoulder + 0.1 * (level.clip(0) / (ARMPIT + 0.02)) ** 5 - np.abs(x)
    if style.opening:
        sides[0] = np.minimum(sides[0], np.abs(x) - style.opening * (0.8 + 0.5 * level))
    return np.minimum(sides, armhole)
