"""From one photo to the body under the clothes and a map of all that is visible."""

from dataclasses import replace

import numpy as np

from ..densepose import decode_densepose
from ..errors import TryOnError
from ..geometry import Box, cut, size_of
from ..images import Picture
from ..labels import Body, Visible
from ..masks import grow, main_pieces
from ..models import Models
from ..networks.blocks import resize
from ..networks.parsers import SIZE
from ..person_maps import mend_arms, unmix_hair
from ..records import Person
from ..tensors import to_array, to_labels

_WORTH_A_CLOSER_LOOK = 1.4


def _look(models: Models, photo: np.ndarray, span: Box) -> Person:
    """Parse one view of the photo, and keep the largest person in it."""
    visible, body = models.parse(models.person_parser, cut(photo, span, SIZE))
    chances, labels = to_array(visible.softmax(0)), to_labels(resize(body[None], SIZE[::-1])[0])
    on_photo = span.overlap(Box.whole(photo), SIZE)
    figure = main_pieces(grow((labels > 0) & on_photo, 3))
    someone = grow((chances[..., Visible.BACKGROUND] < 0.5) & on_photo | figure, 3)
    chances[~(main_pieces(someone, holding=figure) & on_photo)] = np.eye(len(Visible))[
        Visible.BACKGROUND
    ]
    labels *= figure & on_photo
    if (labels == Body.TORSO).mean() < 0.001:
        raise TryOnError(
            "No person was found in the person photo; give one of somebody facing the camera, "
            "seen from the head to the hips or further."
        )
    return Person(photo, span, chances, labels)


def _upper_body(person: Person) -> Box:
    """From above the head to the knees, which is as far as any top or coat reaches."""
    torso = person.span.around(main_pieces(person.body == Body.TORSO))
    rows = person.span.y + (np.arange(SIZE[1]) + 0.5) * person.span.height / SIZE[1]
    above_knees = (rows < torso.y + 1.55 * torso.height)[:, None]
    return person.span.around((person.visible + person.body > 0) & above_knees).shaped(SIZE, 1.08)


def _with_densepose(person: Person, picture: Picture) -> Person:
    (width, height), (wide, high) = size_of(person.photo), size_of(picture.rgb)
    if abs(np.log(wide * height / (high * width))) > 0.13:
        raise TryOnError(
            f"The DensePose picture is {wide} x {high}, another shape than the person photo's "
            f"{width} x {height}; make it from that photo."
        )
    labels = decode_densepose(picture.flattened(0))
    body = cut(labels, person.span, SIZE, Box.whole(person.photo), nearest=True, fill=0)
    torso = person.body == Body.TORSO
    if (body == Body.TORSO)[torso].mean() < 0.3:
        raise TryOnError(
            "The body in the DensePose picture is not where the person is; make it from that photo."
        )
    body *= main_pieces(grow(body > 0, 3), holding=torso) & grow(person.visible > 0, 6)
    return replace(person, body=body)


def parse_person(models: Models, picture: Picture, densepose: Picture | None = None) -> Person:
    photo = picture.flattened()
    person = _look(models, photo, Box.whole(photo).shaped(SIZE))
    closer = _upper_body(person)
    if closer.height * _WORTH_A_CLOSER_LOOK < person.span.height:
        person = _look(models, photo, closer)
    person = unmix_hair(person)
    return mend_arms(person) if densepose is None else _with_densepose(person, densepose)
