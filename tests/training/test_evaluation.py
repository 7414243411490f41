import json
from urllib.error import URLError

import numpy as np
import pytest
import torch
import torchvision
from PIL import Image
from torchmetrics.image import FrechetInceptionDistance, InceptionScore

from mtvton_core import TryOnError
from mtvton_core.cli import EXAMPLE
from mtvton_core.geometry import Box, cut
from mtvton_core.images import read_picture
from mtvton_core.labels import WORN_TOP
from tests.figures import figure, write_corpus
from tests.training.trees import put
from training.cli import main
from training.data.corpus import Corpus
from training.evaluation import metrics
from training.evaluation.cases import GREY, cases_of, chosen_names, without_garment
from training.evaluation.evaluate import Plan, evaluate


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, tmp_path):
    """Inception and AlexNet are not on disk, and fetching them fails before any host is asked."""

    def refuse(*_, **__):
        raise URLError("no route")

    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setattr(torch.hub, "download_url_to_file", refuse)


@pytest.fixture
def drawn(tmp_path):
    return write_corpus(tmp_path / "data", tmp_path / "data")


def test_the_command_gives_table_2_and_no_number_without_a_metrics_weights(tmp_path, capsys):
    for name in ("top", "sweater"):
        for folder, file in (("image", "person"), ("cloth", name)):
            photo = read_picture(EXAMPLE / f"{file}.png").flattened(246)
            small = cut(photo, Box.whole(photo).shaped((3, 4)), (288, 384))
            put(tmp_path / "data/pairs" / folder / f"{name}.jpg", small)
    places = ["--data", str(tmp_path / "data"), "--out", str(tmp_path / "out"), "--device", "cpu"]
    assert main(["evaluate", "--all", "--refinements", "none", "shading", *places]) == 0

    report, log = json.loads((tmp_path / "out/scores.json").read_text()), capsys.readouterr().out
    assert set(report["not_measured"]) == {"FID", "IS", "LPIPS"}
    assert "| FID | not measured | not measured |" in log and "could not be downloaded" in log
    paired, unpaired = (report["settings"][setting] for setting in ("paired", "unpaired"))
    assert not any(paired["refused"].values()) and not any(unpaired["refused"].values())
    without, refined = paired["figures"].values()
    assert without["FID"] is None and 0.6 < without["SSIM"] != refined["SSIM"] < 1
    assert set(unpaired["figures"]["no refinement"]) == {"FID", "IS", "DINOv2"}
    for file in ("paired.png", "unpaired.png", "scores.md", "ours/none/paired/top.png"):
        assert (tmp_path / "out" / file).exists()
    assert (np.asarray(Image.open(tmp_path / "out/inputs/top.png")) == GREY).all(2).mean() > 0.03


def test_nothing_of_the_worn_garment_reaches_a_paired_input(drawn, monkeypatch):
    shown = figure(0)
    printed = shown.photo.copy()
    worn = np.isin(shown.visible, WORN_TOP)
    printed[worn] = np.random.default_rng(0).integers(256, size=(worn.sum(), 3))
    photos = [shown.photo.copy(), printed]
    monkeypatch.setattr(Corpus, "photo", lambda *_: photos.pop())
    first, second = (without_garment(None, drawn, "00000_00") for _ in range(2))
    assert (first == second).all() and (first[:120] == shown.photo[:120]).all()


def test_unpaired_people_get_another_garment_of_their_category(tmp_path):
    corpus = write_corpus(tmp_path, tmp_path, 5)
    put(tmp_path / "viton-hd/categories.csv", "name,category\n00001_00,skirt\n00003_00,skirt\n")
    cases = cases_of(corpus, chosen_names(corpus, True, None), "unpaired", tmp_path)
    assert [int(case.garment_name[4]) for case in cases] == [2, 3, 4, 1, 0]
    with pytest.raises(TryOnError, match="add --all"):
        evaluate(corpus, None, Plan(), tmp_path / "out")


def test_a_pair_whose_garment_cannot_be_hidden_is_left_out(drawn, try_on, tmp_path):
    drawn.write_label("visible", "studio", "00001_00", np.zeros((512, 384), np.uint8))
    plan = Plan(["paired"], [], {"real": drawn.folder("studio")}, ["SSIM"], everything=True)
    report = evaluate(drawn, try_on.models, plan, tmp_path / "out")
    assert report.settings["paired"].cases == 2 and list(report.left_out) == ["00001_00"]


def test_other_methods_are_scored_and_a_refusal_counts(drawn, try_on, tmp_path, monkeypatch):
    def refuse(*_):
        raise TryOnError("No.")

    monkeypatch.setattr("training.evaluation.results.parse_person", refuse)
    for name in drawn.names("studio"):
        photo = drawn.photo("studio", name)
        put(tmp_path / "perfect/paired" / f"{name}.png", photo)
        put(tmp_path / "small" / f"{name}_{name}.jpg", photo[::4, ::4])
    others = {name: tmp_path / name for name in ("perfect", "small")}
    plan = Plan(["paired"], ["none"], others, ["SSIM", "DINOv2"], everything=True)
    scores = evaluate(drawn, try_on.models, plan, tmp_path / "out").settings["paired"]
    perfect, small, ours = scores.figures.values()
    assert max(small["SSIM"], ours["SSIM"]) < 0.99 < 0.999 < perfect["SSIM"]
    assert perfect["DINOv2"] < 0.1 < small["DINOv2"]
    assert scores.refused["no refinement"] == dict.fromkeys(drawn.names("studio"), "No.")


@pytest.mark.parametrize(
    ("count", "size", "settings", "message"),
    [
        (2, (96, 128), ["paired"], "no result, or several, for 1 of the 3 cases, such as 00002_00"),
        (3, (128, 128), ["paired"], "another shape"),
        (3, (96, 128), ["paired", "unpaired"], "say with --settings"),
    ],
)
def test_unusable_results_are_refused(drawn, try_on, tmp_path, count, size, settings, message):
    for name in drawn.names("studio")[:count]:
        put(tmp_path / "theirs" / f"{name}.png", np.zeros(size[::-1], np.uint8))
    plan = Plan(settings, [], {"theirs": tmp_path / "theirs"}, ["SSIM"], everything=True)
    with pytest.raises(TryOnError, match=message):
        evaluate(drawn, try_on.models, plan, tmp_path / "out")


class Thumbnail(torch.nn.Module):
    """Stands in for Inception."""

    num_features = 12

    def __init__(self, **_):
        super().__init__()

    def forward(self, pictures):
        return torch.nn.functional.adaptive_avg_pool2d(pictures / 8, 2).flatten(1)


@pytest.mark.filterwarnings("ignore::UserWarning")
@torch.no_grad()
def test_the_figures_are_torchmetrics_own(try_on, monkeypatch):
    for module in ("fid", "inception"):
        monkeypatch.setattr(f"torchmetrics.image.{module}.NoTrainInceptionV3", Thumbnail)
    untrained = torchvision.models.alexnet()
    monkeypatch.setattr(torchvision.models, "alexnet", lambda **_: untrained)
    noise = torch.randint(256, (2, 20, 3, 8, 8), generator=torch.Generator().manual_seed(0))
    real, fake = noise.byte().repeat_interleave(8, 3).repeat_interleave(8, 4)
    figures = {}
    for name in ("FID", "IS", "LPIPS"):
        scorer = metrics.load_scorer(name, try_on.models)
        for photo, result in zip(real[:, None], fake[:, None], strict=True):
            scorer.add(photo, {"same": photo, "other": result})
        figures[name] = scorer.take()
    fid, score = FrechetInceptionDistance(Thumbnail()), InceptionScore(Thumbnail(), splits=1)
    fid.update(real, real=True)
    fid.update(fake, real=False)
    score.update(fake)
    assert figures["FID"] == pytest.approx({"same": 0, "other": fid.compute().item()}, abs=1e-3)
    assert figures["IS"]["other"] == pytest.approx(score.compute()[0].item(), rel=1e-4)
    assert figures["LPIPS"]["same"] == 0 < figures["LPIPS"]["other"]
