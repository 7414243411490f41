"""Makes the workflows' thumbnails and the pictures in docs/images by running each workflow.

python -m tests.comfyui.pictures [--screenshots DIR]
"""

import argparse
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

from mtvton_core import TryOn
from tests.comfyui import workflows
from tests.comfyui.editor import editing
from tests.comfyui.environment import ROOT
from tests.comfyui.prompts import example
from tests.comfyui.server import serving

IMAGES = ROOT / "docs" / "images"
SHOWN_IN_DOCS = ("quick_start", "stage_by_stage")
SIDE = 400
OUTFITS = ([], ["dress"], ["skirt", "sweater"], ["pants", "top"], ["pants", "top", "jacket"])
INSETS = {
    "quick_start": ["person", "top"],
    "stage_by_stage": ["Garment parts", "Parts as worn"],
    "layered_outfit": ["dress", "jacket"],
    "with_densepose": ["densepose", "top"],
}
"""What stands beside the result in a thumbnail: example pictures, or the graph's previews."""


def sheet(columns, height):
    """Columns side by side, each a (width, pictures stacked in it)."""
    canvas, x = Image.new("RGB", (sum(width for width, _ in columns), height)), 0
    for width, pictures in columns:
        cell = height // len(pictures)
        for row, picture in enumerate(pictures):
            canvas.paste(
                ImageOps.fit(picture, (width, cell), centering=(0.5, 0.1)), (x, row * cell)
            )
        x += width
    return canvas


def thumbnail(name, run, dressed):
    def shown(title):
        return [Image.fromarray(x) for x in run.pictures(workflows.node_id(name, title))]

    if name in workflows.WITH_DIFFUSION:  # the checkpoint is random: mark what it would repaint
        tint = Image.blend(dressed, Image.new("RGB", dressed.size, (255, 60, 160)), 0.7)
        marked = Image.composite(tint, dressed, shown("To repaint")[0].convert("L"))
        return sheet([(SIDE, [marked])], SIDE)
    results = shown("Result")
    if name not in INSETS:
        return sheet([(SIDE // len(results), [result]) for result in results], SIDE)
    insets = [example(x) if x.islower() else shown(x)[0] for x in INSETS[name]]
    return sheet([(SIDE * 7 // 20, insets), (SIDE * 13 // 20, results)], SIDE)


def wardrobe():
    """The figure, then each outfit under the garments that it is made of."""
    try_on, figure, columns = TryOn(device="cpu"), example("full_length"), []
    for outfit in OUTFITS:
        dressed, column = figure, Image.new("RGB", (400, 1200), (246,) * 3)
        for place, name in enumerate(outfit):
            dressed = try_on(dressed, example(name))
            left = 200 - 66 * len(outfit) + 132 * place
            column.paste(example(name).resize((132, 176), Image.LANCZOS), (left, 0))
        column.paste(getattr(dressed, "image", figure).crop((184, 0, 584, 1024)), (0, 176))
        columns.append((300, [column]))
    return sheet(columns, 900)


def make(server, screenshots):
    run = server.run(workflows.as_prompt(server, "quick_start"))
    dressed = Image.fromarray(run.picture("Result"))
    trio = (example("person"), example("top"), dressed)
    sheet([(480, [picture]) for picture in trio], 640).save(IMAGES / "result.jpg", quality=88)
    workflows.provide_checkpoint(server)
    with editing(server, (2000, 1400)) as editor:
        for name in workflows.NAMES:
            editor.open(workflows.read(name), name)
            run = workflows.run_in_editor(editor, name)
            thumbnail(name, run, dressed).save(workflows.FOLDER / f"{name}.jpg", quality=85)
            editor.screenshot(screenshots / f"{name}.png")
    for name in SHOWN_IN_DOCS:
        graph = Image.open(screenshots / f"{name}.png").convert("RGB")
        graph.save(IMAGES / f"{name}.jpg", quality=85)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshots", type=Path, help="also keep a screenshot of every graph")
    keep = parser.parse_args().screenshots
    IMAGES.mkdir(exist_ok=True)
    wardrobe().save(IMAGES / "wardrobe.jpg", quality=88)
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch, "server")) as server:
        screenshots = keep or Path(scratch)
        screenshots.mkdir(parents=True, exist_ok=True)
        make(server, screenshots)


if __name__ == "__main__":
    main()
