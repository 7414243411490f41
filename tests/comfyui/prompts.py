"""Changing prompts in the API's format."""

import numpy as np
from PIL import Image

from mtvton_core.cli import EXAMPLE


def example(name):
    return Image.open(EXAMPLE / f"{name}.png").convert("RGB")


def add(prompt, key, kind, **inputs):
    """Add a node, and return a wire from its first output."""
    prompt[key] = {"class_type": kind, "inputs": inputs}
    return [key, 0]


def change(prompt, key, **inputs):
    prompt[key]["inputs"].update(inputs)


def load_mask(prompt, key, file):
    return add(prompt, key, "LoadImageMask", image=file, channel="red")


def repeat(prompt, source, amount):
    return add(prompt, f"{source} batch", "RepeatImageBatch", image=[source, 0], amount=amount)


def watch_mask(prompt, key, wire):
    add(prompt, key, "MaskPreview", mask=wire)


def only(prompt, *keys):
    """Those nodes and the ones that feed them."""
    kept = {}
    for key in keys:
        wires = [value for value in prompt[key]["inputs"].values() if isinstance(value, list)]
        kept |= only(prompt, *(wire[0] for wire in wires)) | {key: prompt[key]}
    return kept


def same(picture, other):
    return np.array_equal(np.asarray(picture), np.asarray(other))
