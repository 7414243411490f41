"""Whole arms, where a wide sleeve, a cape or a pocket leaves the parser with a piece of one."""

import cv2
import numpy as np

from .anatomy import whole_torso
from .geometry import Box, size_of
from .labels import ARMS, BARE_ARMS, BODY_THIGHS, WORN_TOP, Arm, Body, Visible
from .masks import among, distance_to, far_end, grow, main_pieces
from .records import Person

_SPECK, _FOREARM = 0.003, 0.5
_SHOULDER, _ELBOW, _WRIST = 0.125, 0.1, 0.07
"""An area, a length at most and three widths, in torso heights."""
_SIDEWAYS = 0.2


def _stroke(like: np.ndarray, ends: tuple[np.ndarray, np.ndarray], *widths: float) -> np.ndarray:
    """A tapering limb between two points, given as rows and columns."""
    drawn = np.zeros(like.shape, np.uint8)
    for y, x, width in np.linspace([*ends[0], widths[0]], [*ends[1], widths[1]], 40):
        cv2.circle(drawn, (round(4 * x), round(4 * y)), round(2 * width), 1, -1, shift=2)
    return drawn.view(bool)


def _reach_the_hand(body: np.ndarray, visible: np.ndarray, arm: Arm, size: float) -> None:
    """A hand that is apart from its arm is joined to the elbow."""
    upper, fore, hand = arm.body
    limb = among(body, arm.body)
    near = main_pieces(limb, holding=body == upper)
    far = main_pieces(limb & ~near, holding=body == hand)
    if not near.any() or not far.any():
        return
    lower = near & (body == fore)
    from_hand, rows = distance_to(far), np.indices(body.shape)[0]
    start = far_end(lower, -from_hand) if lower.any() else far_end(near, rows)
    end = np.argwhere(far).mean(0)
    link = _stroke(body, (start, end), _ELBOW * size, _WRIST * size) & ~limb
    on_clothes = among(visible, (*WORN_TOP, arm.bare, Visible.HELD))
    if np.linalg.norm(end - start) < _FOREARM * size and on_clothes[link].sum() > 0.6 * link.sum():
        body[link & on_clothes] = fore


def _ends_in_the_air(person: Person, body: np.ndarray, arm: Arm, torso: Box) -> bool:
    """Whether the arm ends in clothes, and not at a hand, a bag, the trunk or the photo's edge."""
    limb, rows = among(body, arm.body), np.indices(body.shape)[0]
    if not limb.any():
        return abs(person.turn) < _SIDEWAYS
    top = limb & (body == arm.body[0]) if (body == arm.body[0]).any() else limb
    shoulder = far_end(top, -rows)
    far = np.hypot(*(np.indices(body.shape) - shoulder[:, None, None]))
    end = limb & (far > far[limb].max() - 0.04 * torso.height)
    around = grow(end, round(0.04 * torso.height) + 1) & ~limb
    around &= far > far[limb].max() - 0.03 * torso.height
    on_photo = person.span.overlap(Box.whole(person.photo), size_of(body))
    clothes = among(person.visible, (*WORN_TOP, Visible.BACKGROUND))
    raised = np.argwhere(end)[:, 0].mean() < shoulder[0] + 0.12 * torso.height
    return bool(
        not raised
        and (on_photo & clothes & (body == Body.BACKGROUND))[around].sum() > 0.75 * around.sum()
        and among(person.visible, WORN_TOP)[end].mean() > 0.8
    )


def _behind_the_back(body: np.ndarray, visible: np.ndarray, arm: Arm, torso: Box) -> None:
    """Nothing is known of the hand, so the forearm is led behind the hip, where none is needed."""
    upper, fore, hand = arm.body
    size, side, rows = torso.height, 1 if arm is ARMS[0] else -1, np.indices(body.shape)[0]
    trunk, clothes = among(body, (Body.TORSO, *BODY_THIGHS)), grow(among(visible, WORN_TOP), 1)

    def flank(level: float, aside: float) -> np.ndarray:
        row = min(torso.y + level * size, np.flatnonzero(trunk.any(1))[-1])
        columns = np.flatnonzero(trunk[int(row) : int(row) + 3].any(0))
        edge = side * (side * columns).max() if len(columns) else torso.x + torso.width / 2
        return np.array([torso.y + level * size, edge + side * aside * size])

    own = main_pieces(body == upper)
    if own.sum() > 0.015 * size**2:
        elbow = far_end(own, rows, 0.12)
    else:
        elbow = flank(0.55, 0.07)
        drawn = _stroke(body, (flank(0.24, 0.02), elbow), _SHOULDER * size, _ELBOW * size)
        if clothes[drawn].sum() <= 0.85 * drawn.sum():
            return
        body[drawn & clothes & (body == Body.BACKGROUND)] = upper
    hip = flank(max((elbow[0] - torso.y) / size + 0.25, 0.85), -0.1)
    drawn = _stroke(body, (elbow, hip), 1.05 * _ELBOW * size, _WRIST * size)
    if (clothes | trunk)[drawn].sum() > 0.85 * drawn.sum():
        body[among(body, (fore, hand)) & clothes] = Body.BACKGROUND
        body[drawn & clothes & (body == Body.BACKGROUND)] = fore


def _hands_on_arms(body: np.ndarray, visible: np.ndarray, torso: Box) -> None:
    """Folded in long sleeves, a hand shows as an island of skin on the other upper arm."""
    skin, size = among(visible, BARE_ARMS), torso.height
    skin[: round(torso.y + 0.3 * size)] = False  # a cut-out shoulder is an island too
    for arm, other in (ARMS, ARMS[::-1]):
        island = main_pieces(skin, holding=body == other.body[0])
        if (
            _SPECK < island.sum() / size**2 < 12 * _SPECK
            and (distance_to(body == arm.body[1])[island] < 0.4 * size).mean() > 0.8
            and among(visible, WORN_TOP)[grow(island, 4) & ~grow(island, 1)].mean() > 0.65
        ):
            body[island] = arm.body[2]


def resting_hands(body: np.ndarray) -> np.ndarray:
    """Those that lie on the other upper arm, and so are not at a cuff."""
    resting = np.zeros(body.shape, bool)
    for arm, other in (ARMS, ARMS[::-1]):
        beneath = grow(body == other.body[0], 2)
        if (beneath & (hand := body == arm.body[2])).any():
            resting |= main_pieces(hand, 0, beneath) & ~grow(body == arm.body[1], 5)
    return resting


def mend_arms(person: Person) -> Person:
    body, visible = person.body.copy(), person.visible
    torso = whole_torso(body, Box.whole(body))
    speck, finger = _SPECK * torso.height**2, round(0.017 * torso.height)
    for arm in ARMS:
        fore, hand = arm.body[1:]
        skin = visible == arm.bare
        stray = grow(grow(skin & ~grow(among(body, arm.body[:2]), 2), -finger), finger)
        if (body == hand).sum() < speck < stray.sum() < 8 * speck:
            body[main_pieces(stray)] = hand
        if (body == hand).sum() < speck and (grow(body == hand, 1) & (body == fore)).any():
            body[body == hand] = fore
        _reach_the_hand(body, visible, arm, torso.height)
        seen = skin & grow(among(body, arm.body), 3)
        if seen.sum() < speck and _ends_in_the_air(person, body, arm, torso):
            _behind_the_back(body, visible, arm, torso)
    _hands_on_arms(body, visible, torso)
    return person.with_body(body)
