"""Previews, masks, batches and errors."""

import numpy as np
import pytest
from PIL import Image

from mtvton_core import TryOnError
from tests.comfyui.prompts import add, change, example, load_mask, only, repeat, same, watch_mask
from tests.comfyui.workflows import as_prompt
from tests.core.test_images import save_as_bgr


@pytest.fixture
def stages(server):
    return as_prompt(server, "stage_by_stage")


@pytest.fixture
def quick(server):
    return as_prompt(server, "quick_start")


@pytest.fixture
def outline():
    """The example top with its hem cut off, which no network would find by itself."""
    pixels = np.asarray(example("top")).astype(int)
    mask = np.uint8(255) * (np.abs(pixels - pixels[0, 0]).max(2) > 40)
    mask[400:700, 260:508] = 255  # the print's light letters
    mask[760:] = 0
    return mask


def garment_mask(server, stages, **inputs):
    change(stages, "ClothSegmenter", category="inner", **inputs)
    watch_mask(stages, "outline", ["ClothSegmenter", 2])
    return server.run(only(stages, "outline")).picture("outline")[..., 0]


def overlap(mask, other):
    first, second = mask > 127, other > 127
    return (first & second).sum() / (first | second).sum()


def test_each_stage_has_a_preview(server, stages):
    shown = {n["inputs"]["images"][0]: k for k, n in stages.items() if "Preview" in n["class_type"]}
    assert set(shown) == {
        "PersonParser",
        "ClothSegmenter",
        "SegWarper",
        "GFLAClothWarper",
        "LogoRefiner",
    }
    run = server.run(stages)
    for key in shown.values():
        assert (np.ptp(run.picture(key), axis=2) > 40).mean() > 0.03, f"{key} has no colour"


def test_load_images_placeholder_leaves_the_outline_to_the_network(server, stages):
    found = garment_mask(server, stages) > 127
    assert found.shape == (1024, 768)
    assert found[512, 384] and not found[[0, -1]].any()


@pytest.mark.parametrize(
    ("inverted", "marks", "step"),
    [(False, "auto", 1), (True, "auto", 1), (False, "garment", 8), (True, "backdrop", 4)],
)
def test_a_garment_mask_of_either_sense_and_any_size(
    server, stages, upload, outline, inverted, marks, step
):
    given = (255 - outline if inverted else outline)[::step, ::step]
    wire = load_mask(stages, "mask", upload(given))
    used = garment_mask(server, stages, garment_mask=wire, mask_marks=marks)
    assert overlap(used, outline) > 0.95


@pytest.mark.parametrize("form", ["rgba", "flat mask"])
def test_transparency_is_the_outline(server, stages, upload, outline, form):
    change(stages, "Garment", image=upload(np.dstack([example("top"), outline])))
    image = add(stages, "as", "Probe_Convert", image=["Garment", 0], mask=["Garment", 1], form=form)
    change(stages, "ClothSegmenter", image=image, garment_mask=["as", 1])
    if form == "rgba":
        del stages["ClothSegmenter"]["inputs"]["garment_mask"]
    assert same(garment_mask(server, stages), outline)


def test_fp16_tensors_give_the_same_picture(server, quick, dressed):
    for key in ("Person", "Garment"):
        add(quick, f"{key} 16", "Probe_Convert", image=[key, 0], mask=[key, 1], form="fp16")
    wires = {"person": ["Person 16", 0], "garment": ["Garment 16", 0]}
    change(quick, "TryOn", **wires, garment_mask=["Garment 16", 1], protect=["Person 16", 1])
    assert same(server.run(quick).picture("Result"), dressed["top"].image)


def test_a_logo_mask_chooses_where_detail_is_restored(server, stages, upload, dressed):
    left = np.zeros((512, 384), np.uint8)
    left[:, :192] = 255
    change(stages, "LogoRefiner", logo_mask=load_mask(stages, "mask", upload(left)))
    watch_mask(stages, "logos", ["LogoRefiner", 2])
    run = server.run(stages)
    logos, picture, usual = run.picture("logos"), run.picture("Result"), dressed["top"].image
    assert logos[:, :380].max() > 250 and logos[:, 388:].max() == 0
    assert same(picture[:, :380], np.asarray(usual)[:, :380])
    assert not same(picture[:, 388:], np.asarray(usual)[:, 388:])


def test_the_person_mask_covers_the_person_alone(server, stages):
    watch_mask(stages, "figure", add(stages, "cut", "MTVTON_PersonMask", person=["Superimpose", 4]))
    watch_mask(stages, "garment", ["Superimpose", 1])
    run = server.run(stages)
    figure, garment = (run.picture(key)[..., 0] > 127 for key in ("figure", "garment"))
    assert figure[garment].mean() > 0.95
    assert figure.sum() > 1.2 * garment.sum()
    assert not figure[:100, :100].any()


def test_one_person_pairs_with_each_garment(server, dressed):
    pictures = server.run(as_prompt(server, "many_garments")).pictures("Result")
    for picture, result in zip(pictures, dressed.values(), strict=True):
        assert same(picture, result.image)


def test_people_pair_with_as_many_garments(server, stages, try_on, dressed, upload):
    mirrored = example("person").transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    for stage, first, file in (
        ("PersonParser", "Person", upload(mirrored)),
        ("ClothSegmenter", "Garment", "mtvton_example_sweater.png"),
    ):
        second = add(stages, f"second {first}", "LoadImage", image=file)
        both = add(stages, f"{first}s", "ImageBatch", image1=[first, 0], image2=second)
        change(stages, stage, image=both)
    first, second = server.run(stages).pictures("Result")
    assert same(first, dressed["top"].image)
    assert same(second, try_on(mirrored, example("sweater")).image)


def test_other_counts_are_an_error_that_gives_both(server, quick):
    change(quick, "TryOn", person=repeat(quick, "Person", 2), garment=repeat(quick, "Garment", 3))
    assert server.run(quick).error.startswith(
        "The person batch holds 2 and the garment batch holds 3"
    )


def test_a_fault_reaches_the_user_as_the_apis_sentence(server, quick, try_on, upload):
    speck = Image.new("RGB", (40, 30))
    with pytest.raises(TryOnError) as raised:
        try_on(example("person"), example("top"), densepose=example("top").resize((300, 100)))
    file = upload(example("top").resize((300, 100)))
    change(quick, "TryOn", densepose=add(quick, "pose", "LoadImage", image=file))
    assert server.run(quick).error == str(raised.value)
    change(quick, "Person", image=upload(speck, "speck"))
    assert "speck.png is only 40 x 30; give one" in server.run(quick).error


def test_a_fault_in_a_batch_names_its_picture(server, stages):
    pose = add(stages, "pose", "LoadImage", image="mtvton_example_densepose.png")
    poses = add(stages, "poses", "ImageBatch", image1=pose, image2=["Garment", 0])
    change(stages, "PersonParser", densepose=poses)
    error = server.run(only(stages, "Body and visible maps")).error
    assert error.startswith("Picture 2 of 2: The DensePose picture shows no body")


def test_densepose_is_not_silently_ignored(server, stages, quick):
    prompt = stages | quick
    change(prompt, "TryOn", person=["PersonParser", 0], densepose=["Person", 0])
    assert "already analysed" in server.run(only(prompt, "Result")).error


def test_load_photo_honours_a_colour_profile(server, quick, dressed):
    save_as_bgr(example("top"), server.base / "input" / "with profile.png")
    change(quick, "Garment", image="with profile.png")
    result = server.run(quick).picture("Result").astype(int)
    assert np.abs(result - np.asarray(dressed["top"].image)).mean() < 0.5


def test_load_photo_reads_nothing_outside_comfyuis_picture_folders(server, quick):
    example("top").save(server.base / "elsewhere.png")
    change(quick, "Garment", image="../elsewhere.png")
    with pytest.raises(Exception, match="not among ComfyUI's pictures"):
        server.run(quick)


def test_a_mask_picks_the_person(server, try_on, quick, upload):
    figure = np.asarray(example("full_length"))[:, 134:634]
    pair, mark = np.hstack([figure, figure]), np.zeros((102, 100), np.uint8)
    mark[30:40, 72:78] = 255
    change(quick, "Person", image=upload(pair, "pair"))
    change(quick, "TryOn", pick=load_mask(quick, "mark", upload(mark)))
    result = server.run(quick).picture("Result")
    assert same(result[:, :500], figure) and not same(result[:, 500:], figure)
