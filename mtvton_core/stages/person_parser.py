"""From one photo to the body under the clothes and a map of all that is visible."""

from typing import NamedTuple

import cv2
import numpy as np
import torch

from ..anatomy import SOLE, heights, lean, whole_torso
from ..arms import mend_arms
from ..densepose import decode_densepose
from ..errors import TryOnError
from ..geometry import Box, cut, size_of
from ..images import Picture
from ..labels import Body, Visible
from ..legs import mend_legs
from ..masks import blur, grow, main_pieces
from ..models import Models
from ..networks.parsers import SIZE
from ..person_maps import one_person, within_the_figure
from ..records import Person
from ..tensors import to_array
from ..unmixing import unmix

_WORTH_A_CLOSER_LOOK = 1.4
_LEAST_TORSO = 0.0004
_MOST_LEAN = 50
_UPRIGHT = "give a photo of them upright and facing the camera."


class _Look(NamedTuple):
    """Over one box of the photo: the visible map's chances, and the body's smaller logits."""

    span: Box
    visible: np.ndarray
    body: np.ndarray
    turn: float


def _look(models: Models, photo: np.ndarray, span: Box, seen: Person | None = None) -> _Look:
    """`seen` is from a look that was close enough to have missed nothing."""
    figure = None if seen is None else seen.framed(seen.visible + seen.body, span, SIZE) > 0
    visible, body, turn = models.viewing(cut(photo, span, SIZE), figure)(models.person_parser)
    # Each of the body's logits is taught by the pixel just right of its middle.
    logits = to_array(body)
    logits = cut(logits, span, size_of(logits), span.moved(0.5 / SIZE[0], 0))
    return _Look(span, to_array(visible.softmax(0)), logits, turn.item())


def _inset(wide: _Look, close: _Look) -> _Look:
    """The wide look at the close one's resolution, with the close one faded into it.

    Where the hips are is better judged with the feet in view, so the body changes over sooner.
    """
    zoom, maps = min(wide.span.height / close.span.height, 2), []
    for far, near, reach in zip(wide[1:3], close[1:3], (0.94, 0.55), strict=True):
        size = (round(far.shape[1] * zoom), round(far.shape[0] * zoom))
        fade = 0.02 * close.span.height
        inner = close.span.padded(-fade).moved(0, reach - 0.98)
        inside = wide.span.overlap(inner, size) & wide.span.overlap(close.span, size)
        weight = blur(inside, 0.6 * fade * size[1] / wide.span.height)
        far = cv2.resize(far, size)
        region = Box.whole(weight).around(weight > 0).slices
        part = far[region]
        near = cut(near, wide.span.around(weight > 0), size_of(part), close.span)
        torch.from_numpy(part).lerp_(*map(torch.from_numpy, (near, weight[region][..., None])))
        maps.append(far)
    return _Look(wide.span, maps[0], maps[1], close.turn)


def _person(look: _Look, photo: np.ndarray, wanted: tuple[np.ndarray, Box] | None) -> Person:
    """The one who is most under the wanted mask, which covers that box, or else the largest."""
    size = size_of(look.visible)
    labels = cv2.resize(look.body, size).argmax(2).astype(np.uint8)
    on_photo = look.span.overlap(Box.whole(photo), size)
    holding = None if wanted is None else cut(wanted[0], look.span, size, wanted[1], fill=0) > 0.25
    own = one_person(labels * on_photo, look.visible[..., Visible.BACKGROUND] < 0.5, holding)
    labels *= own & on_photo
    if (labels == Body.TORSO).mean() < _LEAST_TORSO:
        raise TryOnError(
            "No person was found in the person photo; give one of somebody facing the camera, "
            "seen from the head to the hips or further."
        )
    chances = look.visible.copy()
    chances[~(own & on_photo)] = np.eye(len(Visible))[Visible.BACKGROUND]
    return Person(photo, look.span, chances, labels, look.turn)


def _require_pose(person: Person) -> None:
    if lean(person.body) > _MOST_LEAN:
        raise TryOnError(f"The person is lying down, or the photo is on its side; {_UPRIGHT}")
    face, hair = ((person.visible == label).sum() for label in (Visible.FACE, Visible.HAIR))
    if face < 0.04 * hair and hair > 0.1 * (person.body == Body.TORSO).sum():
        raise TryOnError(f"The person is seen from behind; {_UPRIGHT}")


def _with_densepose(person: Person, picture: Picture) -> Person:
    (width, height), (wide, high) = size_of(person.photo), size_of(picture.rgb)
    if abs(np.log(wide * height / (high * width))) > 0.13:
        raise TryOnError(
            f"The DensePose picture is {wide} x {high}, another shape than the person photo's "
            f"{width} x {height}; make it from that photo."
        )
    labels, size = decode_densepose(picture.flattened(0)), size_of(person.body)
    body = cut(labels, person.span, size, Box.whole(person.photo), nearest=True, fill=0)
    torso = person.body == Body.TORSO
    if (body == Body.TORSO)[torso].mean() < 0.3:
        raise TryOnError(
            "The body in the DensePose picture is not where the person is; make it from that photo."
        )
    body *= main_pieces(grow(body > 0, 3), holding=torso) & grow(person.visible > 0, 6)
    return person.with_body(body)


def _first_look(models: Models, photo: np.ndarray, pick: np.ndarray | None) -> tuple[_Look, Person]:
    whole = Box.whole(photo)
    if pick is None or not (pick > 0.5).any():
        look = _look(models, photo, whole.shaped(SIZE))
        return look, _person(look, photo, None)
    # The parser attends to whoever is in the middle of its view.
    marked = whole.around(pick > 0.5)
    look = _look(models, photo, Box(marked.x, 0, marked.width, whole.height).shaped(SIZE))
    try:
        return look, _person(look, photo, (pick, whole))
    except TryOnError as error:
        raise TryOnError(
            "No person was found under the picking mask; make it white on the one to dress."
        ) from error


def _whole_figure(person: Person) -> Box:
    """Down to where the feet should be, since a first look misses a distant person's shins."""
    torso = whole_torso(person.body, person.span)
    sole = min(torso.y + SOLE * torso.height, len(person.photo))
    return person.span.around(person.visible + person.body > 0).joined(Box(torso.x, sole, 0, 0))


def parse_person(
    models: Models,
    picture: Picture,
    densepose: Picture | None = None,
    pick: np.ndarray | None = None,
) -> Person:
    """`pick` is a soft mask of any size over the photo, which touches the person to dress."""
    photo = picture.flattened()
    look, person = _first_look(models, photo, pick)
    figure = _whole_figure(person).shaped(SIZE, 1.12)
    wanted = (person.body == Body.TORSO).astype(np.float32), person.span
    if figure.height * _WORTH_A_CLOSER_LOOK < look.span.height:
        look = _look(models, photo, figure)
        person = _person(look, photo, wanted)
        if (figure := _whole_figure(person)).bottom > look.span.bottom:
            look = _look(models, photo, figure.shaped(SIZE, 1.12))
            person = _person(look, photo, wanted)
    _require_pose(person)
    above_knees = (person.visible + person.body > 0) & (heights(person.body, person.span) < 1.4)
    upper = person.span.around(above_knees).shaped(SIZE, 1.08)
    if upper.height * _WORTH_A_CLOSER_LOOK < look.span.height:
        person = _person(_inset(look, _look(models, photo, upper, person)), photo, wanted)
    person = unmix(person)
    person = person.with_body(within_the_figure(person.body, person.visible))
    return mend_legs(mend_arms(person)) if densepose is None else _with_densepose(person, densepose)
