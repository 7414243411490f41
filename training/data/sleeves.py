"""How far along a sleeve each place is. Outlines alone would not turn stripes at the elbow."""

import numpy as np
from skimage.graph import MCP_Geometric

from mtvton_core.labels import SLEEVE_PARTS, Part
from mtvton_core.masks import hull, main_pieces, nearest_known

_SHORTEST = 20
"""In quarter-size pixels: a sleeve shorter than this does not reach the elbow."""


def along_sleeves(parts: np.ndarray) -> np.ndarray:
    """H/4 x W/4 x sleeves: 0 at the shoulder and 1 at the cuff; NaN if it is short or broken."""
    parts = parts[2::4, 2::4]
    along = np.full((*parts.shape, len(SLEEVE_PARTS)), np.nan, np.float32)
    torso = np.argwhere(parts == Part.TORSO)
    for index, part in enumerate(SLEEVE_PARTS):
        sleeve = main_pieces(parts == part)
        if not len(torso) or sleeve.sum() < max(0.95 * (parts == part).sum(), 50):
            continue
        places, neck = np.argwhere(sleeve), torso[: len(torso) // 8 + 1].mean(0)
        shoulder = places[np.linalg.norm(places - neck, axis=1).argmin()]
        way = MCP_Geometric(np.where(sleeve, 1.0, np.inf)).find_costs([shoulder])[0]
        length = np.quantile(way[sleeve], 0.98)
        if length > _SHORTEST:
            along[..., index] = nearest_known(way / length, sleeve)
    return along


def bend(worn: np.ndarray) -> float:
    """About 0 for straight sleeves, and 0.3 or more if one is bent at a right angle."""
    sleeves = [main_pieces(worn[::4, ::4] == part) for part in SLEEVE_PARTS]
    return max(1 - (s.sum() + 1) / (hull(s).sum() + 1) if s.sum() > 250 else 0 for s in sleeves)
