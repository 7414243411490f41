"""Two edges that the photos come without, by SAM 2: a snapshot's outline, and a neckline.

SAM is no use for the outline of white cloth against white.
"""

from typing import Any

import cv2
import numpy as np
import torch
from scipy.ndimage import binary_fill_holes
from torch import Tensor

from mtvton_core.checkpoints import cap_hub_timeout
from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.labels import SLEEVE_PARTS, TRUNK_PARTS, Part
from mtvton_core.masks import among, blur, depth_in, grow, hull, main_pieces
from mtvton_core.networks.dinov2 import standardise
from mtvton_core.precision import autocast, fast_dtype
from mtvton_core.tensors import to_batch, to_pixels, unit

MODEL = "facebook/sam2.1-hiera-tiny"
_SIDE = 512
"""Half its own, which is several times faster."""
_SQUARE = (_SIDE, _SIDE)
_LOYALTY, _SURE = 0.15, 0.88
"""Beside SAM's own score of a mask: what agreeing with the guess counts for; what a neck needs."""


def made_whole(outline: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """SAM leaves out prints, linings and sleeves of another colour; the guessed parts have them."""
    holes = binary_fill_holes(grow(grow(outline, 6), -6)) & ~outline
    trunk = grow(among(parts, (*TRUNK_PARTS, Part.INSIDE)), -7)
    lining = (parts == Part.INSIDE) & hull(outline)
    sleeves = grow(grow(among(parts, SLEEVE_PARTS) & ~outline, -7), 9)
    return outline | (holes & trunk | lining | sleeves) & (parts > 0)


def _bounds(mask: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.array([x - 1, y - 1, x + width + 1, y + height + 1], float)


def _heart(mask: np.ndarray) -> np.ndarray:
    return np.array(cv2.minMaxLoc(depth_in(np.pad(mask, 1)))[3]) - 1


def _stretched(view: np.ndarray, cloth: np.ndarray) -> np.ndarray:
    """With the contrast of black or white cloth raised."""
    middle, gain = np.median(view[cloth]), np.clip(40 / (view[cloth].std() + 1), 1, 6)
    return to_pixels((np.interp(gain, (1, 2.5), (middle, 128)) + (view - middle) * gain) / 255)


def _iou(a: np.ndarray, b: np.ndarray) -> float:
    return (a & b).sum() / (a | b).sum()


class Outliner:
    """`parts` is the ClothSegmenter's guess, which tells SAM where to look."""

    def __init__(self, device: torch.device) -> None:
        from transformers import Sam2Config, Sam2Model  # slow to import

        cap_hub_timeout()
        config: Any = Sam2Config.from_pretrained(MODEL)
        config.vision_config.backbone_feature_sizes = [[_SIDE // step] * 2 for step in (4, 8, 16)]
        config.prompt_encoder_config.image_size = _SIDE
        self.device, self.sam = device, Sam2Model.from_pretrained(MODEL, config=config)
        self.sam.to(device).eval()

    @torch.no_grad()
    def _masks(
        self, square: np.ndarray, *prompts: dict[str, np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Logits and scores: one for each prompt that has a box, and three for a point alone."""

        def batch(array: np.ndarray) -> Tensor:
            return torch.tensor(array.tolist(), device=self.device)[None, None]

        with autocast(self.device, fast_dtype(self.device)):
            image = standardise(unit(to_batch([square]).to(self.device)))
            seen = self.sam.get_image_embeddings(image)
            answers = [
                self.sam(
                    image_embeddings=seen,
                    multimask_output="boxes" not in prompt,
                    **{f"input_{key}": batch(value) for key, value in prompt.items()},
                )
                for prompt in prompts
            ]
        logits, scores = (
            torch.cat([answer[key][0, 0] for answer in answers]).float().cpu().numpy()
            for key in ("pred_masks", "iou_scores")
        )
        return logits, scores

    def outline(self, photo: np.ndarray, parts: np.ndarray) -> np.ndarray:
        """What fills the guess's box; or, if that took in a rug, what is at its heart."""
        guess, scale = main_pieces(parts > 0, 0.2), np.divide(_SIDE, size_of(photo))
        logits, scores = self._masks(
            cv2.resize(photo, _SQUARE, interpolation=cv2.INTER_CUBIC),
            {"boxes": np.tile(scale, 2) * _bounds(guess)},
            {"points": scale * _heart(guess)[None]},
        )
        masks = [cv2.resize(x, size_of(photo), interpolation=cv2.INTER_CUBIC) > 0 for x in logits]
        agreement = np.array([_iou(mask, guess) for mask in masks])
        scores[0] += 0.02  # a point can miss a collar or a cuff of another colour
        best = masks[np.argmax(scores + _LOYALTY * agreement - (agreement < 0.4))]
        return made_whole(main_pieces(best, 0.1), parts)

    def inside(self, photo: np.ndarray, parts: np.ndarray) -> np.ndarray | None:
        """The inside of the collar, with its label and its back; None if SAM is unsure."""
        guess = main_pieces(parts == Part.INSIDE)
        rows = np.nonzero(parts)[0]
        if guess.sum() < 100 or np.nonzero(guess)[0].max() > rows.mean():
            return None
        box = Box.whole(photo).around(guess).padded(0.05 * np.ptp(rows)).shaped(_SQUARE, 1.1)
        near, own = (cut(x, box, _SQUARE, nearest=True) for x in (parts, guess.view(np.uint8)))
        own = own > 0
        front = (near == Part.TORSO) & (np.abs(depth_in(own) + 41) < 3)
        front[: _heart(own)[1]] = False
        beside, cloth = np.argwhere(front.T), grow(near > 0, -10)
        if len(beside) < 10 or not cloth.any():
            return None
        points = np.vstack([_heart(own), beside[np.array([1, 4, 7]) * len(beside) // 8]])
        prompt = {"boxes": _bounds(own), "points": 1.0 * points, "labels": np.array([1, 0, 0, 0])}
        logits, scores = self._masks(_stretched(cut(photo, box, _SQUARE), cloth), prompt)
        found = cut(blur(logits[0], 0.7), Box.whole(photo), size_of(photo), box, fill=-9) > 0
        if scores[0] < _SURE or _iou(found, guess) < 0.45:
            return None
        above = np.maximum.accumulate(main_pieces(found, 0.1)[::-1], 0)[::-1]
        return binary_fill_holes(found | above & grow(guess, 1) & (parts > 0))
