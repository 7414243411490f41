"""Legs of a likely shape, where a long skirt or wide trousers leave the parser to guess."""

import cv2
import numpy as np

from .anatomy import whole_torso
from .geometry import Box
from .labels import BODY_LEGS, LEGS, WORN_BOTTOM, WORN_TORSO, Body, Leg, Visible
from .masks import among, blur, main_pieces, ramp
from .records import Person

_ALONG = (0, 0.15, 0.36, 0.46, 0.62, 0.8, 0.93, 1)
_WIDTHS = (0.225, 0.205, 0.152, 0.138, 0.148, 0.108, 0.08, 0.084)
"""A leg's width, in torso heights, at those shares of the way from the crotch to the ankle."""
_KNEE, _LEEWAY, _FOOT = 0.45, 0.13, 0.15


def _outline(body: np.ndarray, leg: Leg, torso: Box, rows: np.ndarray) -> np.ndarray:
    """The leg's two edges in those rows: the parser's, held near a jointed leg of usual form."""
    own, along = among(body[rows], leg.body[:2]), np.linspace(0, 1, len(rows))
    widths = own.sum(1)
    middles = (own * np.arange(body.shape[1])).sum(1) / widths.clip(1)
    usual = np.interp(along, _ALONG, _WIDTHS) * torso.height
    girth = np.clip(np.median((widths / usual)[along < 0.25]), 0.9, 1.5)
    usual *= girth ** (1 - 0.7 * along)
    trust = np.exp(-np.square(np.log((widths + 0.5) / usual) / 0.35))
    joints = np.column_stack([np.interp(along, (0, _KNEE, 1), unit) for unit in np.eye(3)])
    hip = torso.x + torso.width * (0.74 if leg is LEGS[0] else 0.26)
    foot = np.nonzero(main_pieces(body == leg.body[2]))[1]
    ankle = foot[: len(foot) // 4 + 1].mean() if len(foot) else hip
    priors = np.array([[0.3, 0, 0], [-0.8, 1.6, -0.8], [0, 0, 2.5 if len(foot) else 0.3]])
    wanted = np.concatenate([middles * trust, priors @ (hip, (hip + ankle) / 2, ankle)])
    axis = (
        joints
        @ np.linalg.lstsq(np.vstack([joints * trust[:, None], priors]), wanted, rcond=None)[0]
    )
    edges = []
    for side in (-0.5, 0.5):
        likely = axis + side * usual
        shift = (middles + side * widths - likely).clip(-_LEEWAY * usual, _LEEWAY * usual) * trust
        edges.append(likely + blur(shift[:, None], 0.03 * torso.height)[:, 0])
    return np.stack(edges)


def _drawn_in(edges: np.ndarray, hidden: np.ndarray, bare: np.ndarray, reach: float) -> np.ndarray:
    """A leg's edges, 2 x rows, moved to meet the bare legs below a hem, which may be crossed."""
    columns = np.arange(bare.shape[1])
    own = (columns > edges[0, :, None]) & (columns < edges[1, :, None])
    hem = int(np.flatnonzero((own & hidden).sum(1) > 0.3 * own.sum(1)).max(initial=0)) + 3
    if hem > 0.92 * len(bare) or bare[hem].sum() < 0.6 * own[hem].sum() + 1:
        return edges
    seen = columns[bare[hem]]
    shift = max(seen[0] - edges[0, hem], 0) + min(seen[-1] - edges[1, hem], 0)
    return edges + shift * ramp(np.arange(len(bare)), hem - reach, hem)


def mend_legs(person: Person) -> Person:
    """Only what clothes hide is changed, and only on someone who is seen down to the feet."""
    body, figure = person.body.copy(), person.visible > 0
    torso, lowest = whole_torso(body, Box.whole(body)), np.flatnonzero(figure.any(1))[-1]
    ground = person.span.y + (lowest + 3) * person.span.height / len(body)
    if ground > len(person.photo) or lowest < torso.bottom + 0.8 * torso.height:
        return person
    hidden = among(person.visible, (*WORN_BOTTOM, *WORN_TORSO))
    hidden &= among(body, (Body.BACKGROUND, *BODY_LEGS))
    hidden[: round(torso.bottom)] = False
    body[hidden] = Body.BACKGROUND
    columns = np.arange(body.shape[1])
    for leg in sorted(LEGS, key=lambda leg: among(person.body, leg.body).sum()):  # the nearer last
        foot = np.nonzero(main_pieces(person.body == leg.body[2]))[0]
        ankle = foot[0] if len(foot) else lowest - _FOOT * torso.height
        ankle = np.clip(ankle, lowest - 0.3 * torso.height, lowest - 0.08 * torso.height)
        rows = np.arange(round(torso.bottom), round(ankle) + 2)
        edges, bare = _outline(person.body, leg, torso, rows), person.visible == Visible.LEG_SKIN
        left, right = _drawn_in(edges, hidden[rows], bare[rows], 0.7 * torso.height)[..., None]
        part = np.where(np.linspace(0, 1, len(rows)) < _KNEE, *leg.body[:2])[:, None]
        body[rows] = np.where(hidden[rows] & (columns > left) & (columns < right), part, body[rows])
        if len(foot) < 0.4 * (_FOOT * torso.height) ** 2:  # a hem hides it
            toes = (round((left[-1, 0] + right[-1, 0]) / 2), round(ankle + 0.06 * torso.height))
            axes = [round(share * torso.height) for share in (0.056, 0.1)]
            drawn = cv2.ellipse(np.zeros_like(body), toes, axes, 0, 0, 360, 1, -1) > 0
            body[drawn & hidden & (body == Body.BACKGROUND)] = leg.body[2]
    return person.with_body(body)
