"""The label sets. Left is always the wearer's left. Weights depend on these numbers."""

from enum import IntEnum
from typing import NamedTuple

CATEGORIES = ("inner", "outer", "pants", "skirt", "dress")
NO_GARMENT, ON_A_PERSON = len(CATEGORIES), len(CATEGORIES) + 1
"""The category head's last classes: shoes, hats and pictures of nothing; and a dressed person."""


class Part(IntEnum):
    """A garment's parts, in the product photo and as worn."""

    BACKGROUND = 0
    TORSO = 1
    LEFT_SLEEVE = 2
    RIGHT_SLEEVE = 3
    HIP = 4
    LEFT_LEG = 5
    RIGHT_LEG = 6
    SKIRT = 7
    INSIDE = 8
    """The inside of a collar or waistband, which is never drawn."""


class Body(IntEnum):
    """The body under the clothes: DensePose's parts, with fronts and backs merged."""

    BACKGROUND = 0
    HEAD = 1
    TORSO = 2
    LEFT_UPPER_ARM = 3
    RIGHT_UPPER_ARM = 4
    LEFT_FOREARM = 5
    RIGHT_FOREARM = 6
    LEFT_HAND = 7
    RIGHT_HAND = 8
    LEFT_THIGH = 9
    RIGHT_THIGH = 10
    LEFT_SHIN = 11
    RIGHT_SHIN = 12
    LEFT_FOOT = 13
    RIGHT_FOOT = 14


class Visible(IntEnum):
    """What the camera sees. Arms include hands, and hair includes hats."""

    BACKGROUND = 0
    HAIR = 1
    FACE = 2
    TRUNK_SKIN = 3
    LEFT_ARM = 4
    RIGHT_ARM = 5
    LEG_SKIN = 6
    INNER = 7
    OUTER = 8
    DRESS = 9
    LEFT_SLEEVE = 10
    RIGHT_SLEEVE = 11
    PANTS = 12
    SKIRT = 13
    SHOES = 14
    HELD = 15


class Arm(NamedTuple):
    """One side's labels in each set."""

    bare: Visible
    sleeved: Visible
    sleeve: Part
    body: tuple[Body, Body, Body]
    """Upper arm, forearm and hand."""


ARMS = tuple(
    Arm(
        Visible[f"{side}_ARM"],
        Visible[f"{side}_SLEEVE"],
        Part[f"{side}_SLEEVE"],
        (Body[f"{side}_UPPER_ARM"], Body[f"{side}_FOREARM"], Body[f"{side}_HAND"]),
    )
    for side in ("LEFT", "RIGHT")
)


class Leg(NamedTuple):
    """One side's labels in each set that tells the legs apart."""

    trouser: Part
    body: tuple[Body, Body, Body]
    """Thigh, shin and foot."""


LEGS = tuple(
    Leg(Part[f"{side}_LEG"], (Body[f"{side}_THIGH"], Body[f"{side}_SHIN"], Body[f"{side}_FOOT"]))
    for side in ("LEFT", "RIGHT")
)
DRAWN_PARTS = tuple(part for part in Part if part not in (Part.BACKGROUND, Part.INSIDE))
SLEEVE_PARTS = (Part.LEFT_SLEEVE, Part.RIGHT_SLEEVE)
LEG_PARTS = (Part.LEFT_LEG, Part.RIGHT_LEG)
TRUNK_PARTS = (Part.TORSO, Part.HIP, Part.SKIRT)
LOWER_PARTS = (Part.HIP, *LEG_PARTS, Part.SKIRT)
BOTTOMS = ("pants", "skirt")
PARTS_OF = {category: (Part.TORSO, *SLEEVE_PARTS) for category in CATEGORIES} | {
    "pants": (Part.HIP, *LEG_PARTS),
    "skirt": (Part.SKIRT,),
}
"""The parts that each category can have, its trunk first. A dress's torso runs down to its hem,
so that one flow carries its print past the waist."""

BODY_HANDS = (Body.LEFT_HAND, Body.RIGHT_HAND)
BODY_ARMS = (Body.LEFT_UPPER_ARM, Body.RIGHT_UPPER_ARM, Body.LEFT_FOREARM, Body.RIGHT_FOREARM)
BODY_THIGHS = (Body.LEFT_THIGH, Body.RIGHT_THIGH)
BODY_LEGS = (*BODY_THIGHS, Body.LEFT_SHIN, Body.RIGHT_SHIN)
BODY_FEET = (Body.LEFT_FOOT, Body.RIGHT_FOOT)

BARE_ARMS = (Visible.LEFT_ARM, Visible.RIGHT_ARM)
SKIN = (Visible.FACE, Visible.TRUNK_SKIN, *BARE_ARMS, Visible.LEG_SKIN)
WORN_SLEEVES = (Visible.LEFT_SLEEVE, Visible.RIGHT_SLEEVE)
WORN_TORSO = (Visible.INNER, Visible.OUTER, Visible.DRESS)
WORN_TOP = (*WORN_TORSO, *WORN_SLEEVES)
WORN_BOTTOM = (Visible.PANTS, Visible.SKIRT)
