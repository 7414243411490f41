import csv

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core import TryOnError
from mtvton_core.cli import EXAMPLE
from mtvton_core.geometry import Box, cut, size_of
from mtvton_core.images import read_picture
from mtvton_core.labels import Body, Part, Visible
from tests.figures import figure, openpose
from tests.training import trees
from training.cli import main
from training.data.corpus import Corpus
from training.datasets.completing import completed
from training.datasets.prepare import prepare, read_source
from training.datasets.records import Entry, Pair, Skipped
from training.datasets.shaping import FRAMINGS, border, contrast, shaped
from training.datasets.writing import Writer

DRAWN = figure(0)


def converted(source, out, split="train"):
    """What the reader finds, written without the parsers' help; and what it skipped."""
    found, writer = read_source(source, split), Writer(out)
    for entry in found:
        if isinstance(entry, Entry):
            writer.add(entry, shaped(entry.load(), FRAMINGS["default"]))
    writer.finish()
    skipped = {s.file.name: s.reason for s in found if isinstance(s, Skipped)}
    return Corpus(out, out / "labels"), skipped


def assert_is_the_drawing(corpus, name):
    for group, pixels in (("studio", DRAWN.photo), ("product", DRAWN.product)):
        assert np.abs(corpus.photo(group, name).astype(int) - pixels).mean() < 2
    sets = corpus.published_visible("studio", name)
    for label in np.unique(DRAWN.visible):
        there = sets[DRAWN.visible == label]
        assert (there >> label & 1).mean() > 0.9, Visible(label)
        assert label == Visible.BACKGROUND or (there & 1).mean() < 0.1
    known = openpose(DRAWN)["pose"][:, 2] > 0
    np.testing.assert_allclose(
        corpus.keypoints(name)["pose"][known], openpose(DRAWN)["pose"][known]
    )


def test_viton_hd(tmp_path):
    source = trees.viton_hd(tmp_path / "source", DRAWN)
    assert converted(source, tmp_path / "train")[0].names("studio") == ["00001_00"]
    corpus, _ = converted(source, tmp_path / "test", "test")
    assert corpus.unpaired() == {"00002_00": "00003_00", "00003_00": "00002_00"}
    assert_is_the_drawing(corpus, "00002_00")


def test_dress_code(tmp_path):
    corpus, _ = converted(trees.dress_code(tmp_path / "source", DRAWN), tmp_path / "out")
    assert [corpus.category(name) for name in corpus.names("product")] == [
        "inner",
        "pants",
        "dress",
    ]
    assert_is_the_drawing(corpus, "000001_0")


@pytest.mark.parametrize("year", [2021, 2023])
@pytest.mark.parametrize(("split", "person"), [("train", "1008_A001"), ("test", "1009_B002")])
def test_aihub(tmp_path, year, split, person):
    source = trees.aihub(tmp_path / "source", DRAWN, year)
    corpus, skipped = converted(source, tmp_path / "out", split)
    (name,) = corpus.names("studio")
    assert name == f"{person}_000+0928015" and corpus.category(name) == "inner"
    assert_is_the_drawing(corpus, name)
    assert (corpus.label("parts", "product", name) == DRAWN.parts).mean() > 0.995
    assert "face the camera" in skipped[f"{person}_090.jpg"]
    assert "no Item-Image" in skipped["0928016_F.jpg"] and len(skipped) == 2


@pytest.mark.parametrize("pattern", ["*_4.png", "*_2.json"])
def test_a_damaged_label_file_is_named(tmp_path, pattern):
    path = next(trees.dress_code(tmp_path, DRAWN).glob(f"upper_body/*/{pattern}"))
    path.write_text("{}")
    with pytest.raises(TryOnError, match=f"{path.name} is damaged"):
        read_source(tmp_path, "train")[0].load()


def test_files_that_share_a_stem_are_never_mixed_up(tmp_path):
    shades = {"a/x.png": 40, "b/x.png": 90, "b/X.jpg": 140, "b/x+2.png": 190}
    for file, shade in shades.items():
        for folder in ("p", "g"):
            trees.put(tmp_path / "source" / folder / file, np.full((64, 64, 3), shade, np.uint8))
    rows = "".join(f"p/{file},g/{file}\n" for file in shades)
    trees.put(tmp_path / "source/pairs.csv", "person,garment\n" + rows)
    corpus, _ = converted(tmp_path / "source", tmp_path / "out")
    names = corpus.names("studio")
    kept = {tuple(corpus.photo(g, name)[0, 0, 0] for g in ("studio", "product")) for name in names}
    assert kept == {(shade, shade) for shade in shades.values()}
    assert len({name.casefold() for name in names}) == 4


@given(st.integers(200, 1400), st.integers(200, 1400), st.sampled_from(list(FRAMINGS)))
def test_shaping_keeps_circles_round_and_labels_in_place(width, height, preset):
    rows, columns = np.indices((height, width))
    disc = np.hypot(columns - 0.4 * width, rows - 0.6 * height) < min(width, height) / 4
    photo = np.where(disc, 0, 255).astype(np.uint8)[..., None].repeat(3, 2)
    centre = {"pose": np.array([[0.4 * width, 0.6 * height, 1]])}
    pair = Pair(photo, photo, visible=disc.astype(np.uint16) + 1, keypoints=centre)
    pair = shaped(pair, FRAMINGS[preset])
    for picture in (pair.person, pair.garment):
        box = Box.whole(picture).around(picture[..., 0] < 128)
        assert abs(box.width - box.height) <= 2 and len(picture) <= 512
        assert preset != "paper" or (size_of(picture) == (256, 512) and box.width > 230)
    dark = pair.person[..., 0] < 128
    assert ((pair.visible == 2) == dark).mean() > 0.99
    assert np.abs(np.argwhere(dark).mean(0)[::-1] - pair.keypoints["pose"][0, :2]).max() < 3


def test_a_garment_on_a_blanket_is_put_on_a_flat_backdrop(try_on):
    top = read_picture(EXAMPLE / "top.png").flattened(246)
    top = cut(top, Box.whole(top), (384, 512))
    cloth = contrast(top) > 2
    blanket = np.random.default_rng(0).normal((150, 120, 90), 6, top.shape).astype(np.uint8)
    photo = np.where(cloth[..., None], top, blanket)
    person = read_picture(EXAMPLE / "person.png").flattened()
    flat = completed(try_on.models, Pair(person, photo, ("inner",))).garment
    assert not border(contrast(flat)).any()
    assert (flat == top).all(2)[cloth].mean() > 0.8


def test_a_plain_folder_is_labelled_and_each_bad_file_is_named(tmp_path, capsys):
    source = trees.plain(tmp_path / "shop", "good", "outer/coat", "twice", "cut", "nobody", "lone")
    trees.put(source / "person/twice.jpg", DRAWN.photo)
    trees.put(source / "person/nobody.png", np.full((200, 150, 3), 200, np.uint8))
    trees.put(source / "garment/cut.png", "not a picture")
    (source / "garment/lone.png").unlink()
    before = {path: path.read_bytes() for path in source.rglob("*.*")}
    out = tmp_path / "data"
    trees.put(out / ".preparing/pairs/image/stale.jpg", DRAWN.photo)
    assert main(["prepare", str(source), "--out", str(out), "--device", "cpu"]) == 0

    assert before == {path: path.read_bytes() for path in source.rglob("*.*")}
    assert {p.name for p in out.iterdir()} == {"pairs", "labels", "preview.png", "skipped.csv"}
    corpus = Corpus(out, tmp_path / "run")
    assert {n: corpus.category(n) for n in corpus.names("studio")} == {
        "good": "inner",
        "outer-coat": "outer",
    }
    assert corpus.came_labelled("people") and not corpus.has_keypoints("good")
    assert (corpus.label("parsed", "studio", "good") == Body.TORSO).any()
    assert (corpus.label("parts", "product", "good") == Part.TORSO).any()
    skipped, log = dict(csv.reader((out / "skipped.csv").open())), capsys.readouterr().out
    for file, reason in {
        "person/twice.jpg": "More than two",
        "person/twice.png": "More than two",
        "garment/twice.png": "More than two",
        "person/cut.png": "garment/cut.png cannot be read",
        "person/nobody.png": "No person",
        "person/lone.png": "has no photo called lone",
    }.items():
        assert reason in skipped[str(source / file)] and file in log


@pytest.mark.parametrize(
    ("source", "out", "message"),
    [
        ("shop", "shop/prepared", "within the data set"),
        ("shop", ".", "holds the data set"),
        ("shop", "other", "not an empty folder"),
        ("other", "new", "not laid out as"),
        ("missing", "new", "not a folder"),
    ],
)
def test_unusable_folders_are_refused_before_anything_is_written(tmp_path, source, out, message):
    trees.plain(tmp_path / "shop", "a")
    trees.put(tmp_path / "other/notes.txt", "mine")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(TryOnError, match=message):
        prepare(tmp_path / source, tmp_path / out, torch.device("cpu"))
    assert set(tmp_path.rglob("*")) == before
