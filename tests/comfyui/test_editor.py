"""Every workflow, opened and run in the real editor."""

import os

import numpy as np
import pytest

from tests.comfyui import workflows
from tests.comfyui.editor import CHROMIUM, editing
from tests.comfyui.prompts import example, same


@pytest.fixture(scope="module")
def editor(server):
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("No chromium is on PATH.")
    checkpoint = workflows.provide_checkpoint(server)
    with editing(server) as editor:
        yield editor
    checkpoint.unlink()


def opened_and_run(editor, name):
    """A function from a node's title to its pictures."""
    editor.open(workflows.read(name), name)
    assert editor.complaints() == []
    run = workflows.run_in_editor(editor, name)
    assert editor.complaints() == []
    return lambda title: run.pictures(workflows.node_id(name, title))


@pytest.mark.parametrize("name", sorted({*workflows.NAMES} - {*workflows.WITH_DIFFUSION}))
def test_a_workflow_runs_as_opened(editor, try_on, dressed, name):
    expected = {
        "quick_start": lambda: [dressed["top"]],
        "stage_by_stage": lambda: [dressed["top"]],
        "many_garments": dressed.values,
        "layered_outfit": lambda: [
            try_on(try_on(example("full_length"), example("dress")), example("jacket"))
        ],
        "with_densepose": lambda: [
            try_on(example("person"), example("top"), densepose=example("densepose"))
        ],
    }[name]()
    for picture, result in zip(opened_and_run(editor, name)("Result"), expected, strict=True):
        assert same(picture, result.image)


@pytest.mark.parametrize("name", workflows.WITH_DIFFUSION)
def test_diffusion_repaints_its_region_and_not_the_garment(editor, dressed, name):
    pictures = opened_and_run(editor, name)
    (picture,), (region,) = pictures("Result"), pictures("To repaint")
    moved = np.abs(picture.astype(int) - np.asarray(dressed["top"].image)).max(2)
    garment = np.asarray(dressed["top"].garment.getchannel("A")) == 255
    assert garment.any() and not moved[garment].any()
    assert moved[region[..., 0] == 0].max() <= 1  # the preview rounds a faint mask down to 0
    assert (moved[region[..., 0] == 255] > 0).mean() > 0.9
    assert picture[region[..., 0] == 255].min() > 0  # NaN from the sampler would be saved as black


def test_a_batch_shows_progress(editor):
    editor.open(workflows.read("many_garments"), "progress")
    editor.set("MTVTON_TryOn", "length", 0.1)
    editor.page.evaluate(
        """() => { window.steps = [];
        app.api.addEventListener("progress", e => steps.push([e.detail.value, e.detail.max])); }"""
    )
    editor.run()
    editor.page.wait_for_function("() => !app.runningNodeId", polling=100)
    assert [1, 2] in editor.page.evaluate("steps")


def test_a_missing_node_would_be_noticed(editor):
    workflow = workflows.read("quick_start")
    workflow["nodes"][-1]["type"] = "NoSuchNode"
    editor.open(workflow, "broken")
    editor.page.wait_for_selector(".p-dialog")
    assert any("NoSuchNode" in complaint for complaint in editor.complaints())
    editor.page.keyboard.press("Escape")
