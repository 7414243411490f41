"""The synthetic studio's figures are repeatable and dressed, and their maps agree."""

import runpy
import shutil
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.labels import (
    ARMS,
    BODY_THIGHS,
    CATEGORIES,
    LEG_PARTS,
    PARTS_OF,
    SLEEVE_PARTS,
    Body,
    Part,
    Visible,
)
from tests.figures import write_corpus
from training.data.rendered import PHOTO_SIZE, PRODUCT_SIZE, rendered_figures
from training.data.views import seeded

pytest.importorskip("anny")
pytest.importorskip("warp")

SEEDS = st.integers(0, 19)
"""Few, so that the tests share their figures."""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    return write_corpus(folder / "data", folder / "run")


@pytest.fixture(scope="module")
def shoot(corpus):
    from training.studio.render import Studio

    studio = Studio(corpus)
    return cache(lambda seed: studio.shoot(seeded("studio", f"0-{seed:05}")))


def garments(record):
    """Each one's category, worn parts, product parts and flow."""
    for index, category in enumerate(record["categories"]):
        yield category, *(record[f"{key}{index}"] for key in ("worn", "parts", "flow"))


def column(mask):
    return np.nonzero(mask)[1].mean()


def bare_shares(record):
    """How much of the bust is skin, and how much of the pelvis."""
    torso, skin = record["body"] == Body.TORSO, record["visible"] == Visible.TRUNK_SKIN
    rows = np.flatnonzero(torso.any(1))
    down = (np.arange(len(torso))[:, None] - rows[0]) / np.ptp(rows)
    return [
        skin[torso & (down > low) & (down < high)].mean() for low, high in ((0.38, 0.46), (0.86, 1))
    ]


def test_every_category_is_drawn(shoot):
    assert {name for seed in range(20) for name in shoot(seed)["categories"]} == set(CATEGORIES)


@given(SEEDS)
def test_a_garment_has_the_parts_of_its_category(shoot, seed):
    record = shoot(seed)
    for index, (category, worn, parts, _) in enumerate(garments(record)):
        own = {Part.BACKGROUND, *PARTS_OF[category]}
        assert PARTS_OF[category][0] in worn
        assert set(np.unique(worn)) == set(np.unique(parts)) - {Part.INSIDE} <= own
        shown = record["shown"] == index
        assert (worn[shown] > 0).all()
        trunk = shown & ~np.isin(worn, SLEEVE_PARTS)
        assert (record["visible"][trunk] == Visible[category.upper()]).all()


def test_the_flow_lands_on_the_same_part_of_the_product(shoot):
    """But for cloth that another panel hides in the product photo, as a sleeve hides a side."""
    shares = []
    for seed in range(20):
        for _, worn, parts, flow in garments(shoot(seed)):
            landed = cv2.remap(parts, flow.astype(np.float32) - 0.5, None, cv2.INTER_NEAREST)
            assert np.isin(landed[worn > 0], (Part.BACKGROUND, Part.INSIDE)).mean() < 0.02
            shares.append((landed == worn)[worn > 0].mean())
    assert min(shares) > 0.85
    assert np.mean(shares) > 0.97


@given(SEEDS)
def test_every_figure_is_dressed(shoot, seed):
    bust, pelvis = bare_shares(shoot(seed))
    assert bust < 0.02  # an armhole may show a little
    assert pelvis == 0


@given(SEEDS)
def test_left_is_the_wearers_left(shoot, seed):
    record = shoot(seed)
    if not len(record["categories"]):  # seen from behind
        return
    body = record["body"]
    for left, right in (BODY_THIGHS, [arm.body[0] for arm in ARMS]):
        assert column(body == left) > column(body == right)
    for _, worn, parts, _ in garments(record):
        for left, right in (SLEEVE_PARTS, LEG_PARTS):
            if left in worn:
                assert column(worn == left) > column(worn == right)
                assert column(parts == left) > column(parts == right)


def command(monkeypatch, data, out, count):
    options = ["--data", data, "--out", out, "--count", count, "--seed", 0]
    monkeypatch.setattr("sys.argv", ["studio", *map(str, options)])
    runpy.run_module("training.studio", run_name="__main__")
    return rendered_figures(out)


def test_the_command_resumes_and_a_seed_gives_the_same_file(corpus, shoot, tmp_path, monkeypatch):
    first, second = command(monkeypatch, corpus.root, tmp_path, 2)
    kept, content = first.path.stat().st_mtime_ns, second.path.read_bytes()
    assert content != first.path.read_bytes()
    second.path.unlink()
    figures = command(monkeypatch, corpus.root, tmp_path, 3)
    assert [figure.path.name for figure in figures] == [f"0-0000{n}.npz" for n in range(3)]
    assert first.path.stat().st_mtime_ns == kept
    assert second.path.read_bytes() == content

    photo, product, worn = first.read("photo", "product0", "worn0")
    assert (photo.shape[1::-1], product.shape[1::-1]) == (PHOTO_SIZE, PRODUCT_SIZE)
    assert (worn == shoot(0)["worn0"]).all()


def test_data_without_keypoints_gets_a_message(corpus, tmp_path, monkeypatch):
    data = shutil.copytree(corpus.root, tmp_path / "data", ignore=shutil.ignore_patterns("*.json"))
    with pytest.raises(SystemExit, match="no keypoints"):
        command(monkeypatch, data, tmp_path / "run", 1)
