"""The graphs give what the API gives, pixel for pixel."""

import numpy as np
import pytest
from PIL import Image

from tests.comfyui.prompts import add, change, example, load_mask, same, watch_mask
from tests.comfyui.workflows import as_prompt

GRAPHS = [("quick_start", "TryOn"), ("stage_by_stage", "Superimpose")]


@pytest.mark.parametrize(("name", "last"), GRAPHS)
def test_picture_and_masks_match_the_api(server, dressed, name, last):
    prompt, result = as_prompt(server, name), dressed["top"]
    masks = {
        "garment": result.garment.getchannel("A"),
        "changed": result.changed,
        "rebuilt": result.rebuilt,
    }
    for slot, key in enumerate(masks, 1):
        watch_mask(prompt, key, [last, slot])
    run = server.run(prompt)
    assert same(run.picture("Result"), result.image)
    for key, mask in masks.items():
        assert same(run.picture(key)[..., 0], mask), key
    untouched = run.picture("changed")[..., 0] == 0
    assert 0.2 < untouched.mean() < 0.95
    assert same(run.picture("Result")[untouched], np.asarray(example("person"))[untouched])


@pytest.mark.parametrize("name", [name for name, _ in GRAPHS])
def test_every_control_reaches_its_stage(server, try_on, dressed, upload, name):
    spared = np.zeros((128, 96), np.uint8)  # not the photo's size
    spared[:, :40] = 255
    prompt, fit = as_prompt(server, name), {"hem": "loose", "length": -0.4, "looseness": 0.6}
    settings = {
        "ClothSegmenter": {"category": "outer"},
        "PersonParser": {
            "densepose": add(prompt, "pose", "LoadImage", image="mtvton_example_densepose.png")
        },
        "SegWarper": fit,
        "LogoRefiner": {"refinement": "paper"},
        "Superimpose": {"mode": "replace", "protect": load_mask(prompt, "mask", upload(spared))},
    }
    for key, inputs in settings.items():
        change(prompt, key if key in prompt else "TryOn", **inputs)
    nudge = (0.0, 0.0)
    if "SegWarper" in prompt:
        nudge = (0.3, -0.2)
        change(prompt, "SegWarper", nudge_x=nudge[0], nudge_y=nudge[1])
    expected = try_on(
        example("person"),
        example("top"),
        category="outer",
        densepose=example("densepose"),
        refinement="paper",
        mode="replace",
        protect=Image.fromarray(spared),
        nudge=nudge,
        **fit,
    ).image
    assert same(server.run(prompt).picture("Result"), expected)
    assert not same(expected, dressed["top"].image)


def test_a_layered_outfit_matches_the_api(server, try_on):
    expected = try_on(try_on(example("full_length"), example("dress")), example("jacket")).image
    assert same(server.run(as_prompt(server, "layered_outfit")).picture("Result"), expected)
