"""The types of our wires, and the inputs and outputs that several nodes share.

Each wire but MODELS carries a list of the core's records, one for each picture of the batch.
Saved workflows depend on these names and their order: add to the end, and only optional inputs.
"""

from collections.abc import Sequence

import numpy as np
from comfy_api.latest import io

from ..mtvton_core.labels import CATEGORIES
from ..mtvton_core.records import Result
from ..mtvton_core.stages.logo_refiner import REFINEMENTS
from ..mtvton_core.stages.seg_warper import HEMS
from ..mtvton_core.stages.superimpose import MODES
from .convert import to_tensor

MENU, STAGES_MENU = "MT-VTON", "MT-VTON/stages"

MODELS = io.Custom("MTVTON_MODELS")
PERSON = io.Custom("MTVTON_PERSON")
GARMENT = io.Custom("MTVTON_GARMENT")
LAYOUT = io.Custom("MTVTON_LAYOUT")
WARP = io.Custom("MTVTON_WARP")
CLOTH = io.Custom("MTVTON_CLOTH")

models = MODELS.Input("models", tooltip="The networks, from MT-VTON Loader.")
person = PERSON.Input("person", tooltip="From Person Parser, Try On or Superimpose.")
densepose = io.Image.Input(
    "densepose",
    optional=True,
    tooltip="A DensePose picture of the person photo, Viridis or Parula, to supply the body map.",
)
pick = io.Mask.Input(
    "pick", optional=True, tooltip="White on the one to dress. Without it, the largest is taken."
)
garment_mask = io.Mask.Input(
    "garment_mask",
    optional=True,
    tooltip="The garment's whole outline, in place of the one found. Load Image's mask fits here.",
)
mask_marks = io.Combo.Input(
    "mask_marks",
    options=["auto", "garment", "backdrop"],
    default="auto",
    tooltip="What is white in garment_mask. Auto takes what lies along the border as backdrop.",
)
category = io.Combo.Input(
    "category",
    options=["auto", *CATEGORIES],
    default="auto",
    tooltip="Inner is a top, outer a jacket or coat, and pants include shorts. Auto detects it.",
)
hem = io.Combo.Input(
    "hem",
    options=list(HEMS),
    default="auto",
    tooltip="Tuck the top in, or let it hang. Auto tucks it in if the person's waistband shows.",
)
refinement = io.Combo.Input(
    "refinement",
    options=list(REFINEMENTS),
    default="shading",
    tooltip="Shading keeps all the product's detail, under the generated light. Paper restores "
    "only the logos that it finds. None keeps the generated garment.",
)
mode = io.Combo.Input(
    "mode",
    options=list(MODES),
    default="auto",
    tooltip="Replace takes the old garment off, and layer keeps it. Auto layers only outerwear.",
)
protect = io.Mask.Input(
    "protect", optional=True, tooltip="White where the person photo must stay as it is."
)


def _amount(name: str, tooltip: str) -> io.Input:
    return io.Float.Input(name, default=0.0, min=-1.0, max=1.0, step=0.05, tooltip=tooltip)


length = _amount("length", "From -1 (shorter) to 1 (longer). At 0 the product decides.")
looseness = _amount("looseness", "From -1 (closer) to 1 (wider). At 0 the product decides.")
nudge_x = _amount("nudge_x", "Move the garment across the picture, from -1 (left) to 1 (right).")
nudge_y = _amount("nudge_y", "Move the garment from -1 (up) to 1 (down).")


def preview(tooltip: str) -> io.Output:
    return io.Image.Output(display_name="preview", tooltip=tooltip)


def result_outputs() -> list[io.Output]:
    return [
        io.Image.Output(display_name="image", tooltip="The dressed person, at the photo's size."),
        io.Mask.Output(display_name="garment_mask", tooltip="Where the new garment is seen."),
        io.Mask.Output(display_name="changed_mask", tooltip="Black where the photo is untouched."),
        io.Mask.Output(
            display_name="rebuilt_mask",
            tooltip="The skin, waistband and background painted where the old garment was.",
        ),
        PERSON.Output(
            display_name="person", tooltip="The dressed person, analysed, for the next layer."
        ),
    ]


def result_values(results: Sequence[Result]) -> io.NodeOutput:
    """What goes out through `result_outputs`."""
    pictures = [(r.image, r.garment.getchannel("A"), r.changed, r.rebuilt) for r in results]
    batches = (to_tensor(map(np.asarray, column)) for column in zip(*pictures, strict=True))
    return io.NodeOutput(*batches, [result.person for result in results])
