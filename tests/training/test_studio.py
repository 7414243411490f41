"""The synthetic studio's figures are repeatable and dressed, and their maps agree."""

import runpy
import shutil
from functools import cache
from unittest import mock

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.checkpoints import load_network
from mtvton_core.errors import TryOnError
from mtvton_core.framing import SIZE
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
from mtvton_core.networks.corrections import SkirtFit
from mtvton_core.networks.flow import FlowNet
from mtvton_core.networks.gfla import ClothWarperNet
from mtvton_core.tensors import to_batch
from tests.figures import write_corpus
from training import corrections
from training.data.pairs import drawn, rendered_pairs
from training.data.rendered import PHOTO_SIZE, PRODUCT_SIZE, SKETCHES, rendered_figures
from training.data.views import seeded
from training.tasks.base import Setup

pytest.importorskip("anny")
pytest.importorskip("warp")

SEEDS = st.integers(0, 19)
"""Few, so that the tests share their figures."""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    return write_corpus(folder / "data", folder / "run")


@pytest.fixture(scope="module")
def studio(corpus):
    from training.studio.render import Studio

    return Studio(corpus)


@pytest.fixture(scope="module")
def shoot(studio):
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


@pytest.fixture(scope="module")
def sketched(studio, tmp_path_factory):
    run = tmp_path_factory.mktemp("sketches")
    (run / SKETCHES).mkdir()
    for seed in range(5):
        np.savez(run / SKETCHES / f"{seed}.npz", **studio.sketch(seeded("sketch", seed)))
    return run


@given(st.integers(0, 19), st.integers(0, 999))
def test_a_sketch_keeps_its_flow_however_it_is_trimmed_and_slanted(sketched, index, seed):
    pair = rendered_pairs(rendered_figures(sketched, sketches=True))[index]
    with mock.patch.dict("training.data.pairs._TRIMMED", inner=1, dress=1, skirt=1):
        wearer, product = drawn(pair, np.random.default_rng(seed), mirror=seed % 2)
    pixels = ((wearer.places + 1) * np.divide(SIZE, 2) - 0.5).astype(np.float32)
    landed = cv2.remap(product.parts, pixels, None, cv2.INTER_NEAREST)
    assert (landed[wearer.worn > 0] > 0).mean() > 0.95


def test_fitting_the_slant_to_sketches_lessens_the_flows_error(sketched, monkeypatch):
    setup = Setup(None, sketched, torch.device("cpu"))
    with pytest.raises(TryOnError, match="too few rendered pairs"):
        corrections.fit_slants(setup)
    monkeypatch.setattr(corrections, "_FEWEST", 1)
    monkeypatch.setattr(corrections, "_EPOCHS", 150)
    corrections.fit_slants(setup)
    fitted, plain = FlowNet((4, 4, 4)).eval(), FlowNet((4, 4, 4)).eval()
    fitted.slant = load_network(ClothWarperNet, sketched).flow.slant
    misses, pairs = [], rendered_pairs(rendered_figures(sketched, sketches=True))
    for number, pair in enumerate(pair for pair in pairs if pair.snapshot):
        wearer, product = drawn(pair, seeded("correction", number), mirror=number % 2 == 1)
        maps = [to_batch([x]) for x in (product.parts, wearer.worn, wearer.bodies[0])]
        trunk = wearer.worn[2::4, 2::4] == PARTS_OF[pair.category][0]
        if pair.category != "pants":
            flows = (n(*maps, torch.zeros(1), torch.ones(1)).fine[0, 1] for n in (fitted, plain))
            true = wearer.places[2::4, 2::4, 1]
            misses.append([np.abs(flow.detach().numpy() - true)[trunk].mean() for flow in flows])
    with_slant, without = np.mean(misses, 0)
    assert with_slant < 0.8 * without


def test_fitting_skirts_changes_their_flows_for_the_better(sketched, monkeypatch):
    monkeypatch.setattr(corrections, "_FEWEST", 1)
    monkeypatch.setattr(corrections, "_EPOCHS", 150)
    corrections.fit_skirts(Setup(None, sketched, torch.device("cpu")))
    fitted, plain = (load_network(ClothWarperNet, sketched).flow for _ in range(2))
    plain.skirt = SkirtFit()
    pairs = rendered_pairs(rendered_figures(sketched, sketches=True))
    skirts = [pair for pair in pairs if pair.category == "skirt"]
    with_fit, without = (
        np.mean([each.misses.abs().mean() for each in corrections._examples(n, n.skirt, skirts)])
        for n in (fitted, plain)
    )
    assert with_fit < 0.7 * without


def command(monkeypatch, data, out, count, *flags):
    options = ["--data", data, "--out", out, "--count", count, "--seed", 0, *flags]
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


def test_sketches_are_kept_apart_from_figures_with_pictures(corpus, tmp_path, monkeypatch):
    assert not command(monkeypatch, corpus.root, tmp_path, 1, "--sketches")
    (sketch,) = rendered_figures(tmp_path, sketches=True)
    assert sketch.categories[:2] == ["outer", "skirt"]


def test_data_without_keypoints_gets_a_message(corpus, tmp_path, monkeypatch):
    data = shutil.copytree(corpus.root, tmp_path / "data", ignore=shutil.ignore_patterns("*.json"))
    with pytest.raises(SystemExit, match="no keypoints"):
        command(monkeypatch, data, tmp_path / "run", 1)
