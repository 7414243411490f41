"""First outlines of the garments in phone photos, which come without masks.

A network taught by hints alone learns to call all but the middle of such a photo backdrop. A linear
read-out of DINOv2, fitted to rendered garments, is too simple to tell the two sources apart.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.masks import blur, main_pieces
from mtvton_core.networks.dinov2 import GRID
from mtvton_core.networks.parsers import SIZE

_RIDGE = 30.0


def _patches(tokens: np.ndarray) -> np.ndarray:
    return np.pad(tokens[1:].astype(np.float32), ((0, 0), (0, 1)), constant_values=1)


def ridge(features: np.ndarray, wanted: np.ndarray, penalty: float) -> np.ndarray:
    """The weights of a linear read-out."""
    gram = features.T @ features + penalty * np.eye(features.shape[1])
    return np.linalg.solve(gram, features.T @ wanted)


def fit_read_out(examples: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """From each view's tokens and its mask."""
    tokens, masks = zip(*examples, strict=True)
    shares = [
        cv2.resize(m.astype(np.float32), GRID[::-1], interpolation=cv2.INTER_AREA) for m in masks
    ]
    patches = np.concatenate([_patches(each) for each in tokens])
    return ridge(patches, np.concatenate(shares).ravel(), _RIDGE * len(patches) / 100)


def outline(photo: np.ndarray, tokens: np.ndarray, read_out: np.ndarray) -> np.ndarray:
    """The garment's mask: the read-out's, evened out among like patches, with GrabCut's edges."""
    patches = _patches(tokens)
    guess = patches @ read_out
    centred = patches - patches.mean(0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    likeness = np.exp(10 * centred @ centred.T)
    guess = (guess + likeness @ guess / likeness.sum(1)) / 2
    level = (guess.min() + guess.max()) / 2
    low, high = np.median(guess[guess < level]), np.median(guess[guess >= level])
    guess = ((guess - low) / (high - low + 1e-6)).reshape(GRID).astype(np.float32)
    whole = Box.whole(photo)
    half = (photo.shape[1] // 2, photo.shape[0] // 2)
    chance = cut(guess, whole, half, whole.shaped(SIZE))
    marks = np.array([cv2.GC_BGD, cv2.GC_PR_BGD, cv2.GC_PR_FGD, cv2.GC_FGD], np.uint8)
    marks = marks[np.digitize(chance, (0.2, 0.5, 0.8))]
    if 0.01 < (chance > 0.5).mean() < 0.99:
        cv2.setRNGSeed(0)
        cv2.grabCut(cut(photo, whole, half), marks, None, None, None, 2, cv2.GC_INIT_WITH_MASK)
    return main_pieces(cv2.resize(blur(marks & 1, 0.7), size_of(photo)) > 0.5, 0.2)
