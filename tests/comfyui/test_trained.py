"""From a shop's folder of photos to a picture made in ComfyUI with its own weights."""

import shutil

from mtvton_core import TryOn
from mtvton_core.cli import EXAMPLE
from tests.comfyui.prompts import change, same
from tests.comfyui.workflows import as_prompt
from tests.training.trees import plain
from training.cli import main


def test_a_plain_folder_is_prepared_fine_tuned_on_and_loaded(server, dressed, tmp_path):
    shop, data = str(plain(tmp_path / "shop", "first")), str(tmp_path / "data")
    weights = server.base / "models" / "mtvton" / "shop"
    try:
        assert main(["prepare", shop, "--out", data, "--device", "cpu"]) == 0
        run = ["--init", "--steps", "3", "--batch-size", "2", "--rate", "0.01", "--device", "cpu"]
        assert main(["train", "seg-warper", "--data", data, "--out", str(weights), *run]) == 0
        inputs = server.ask("/object_info/MTVTON_Loader")["MTVTON_Loader"]["input"]["required"]
        assert "shop" in inputs["weights"][1]["options"]
        prompt = as_prompt(server, "quick_start")
        change(prompt, "Loader", weights="shop")
        picture = server.run(prompt).picture("Result")
        assert same(
            picture, TryOn(weights, "cpu")(EXAMPLE / "person.png", EXAMPLE / "top.png").image
        )
        assert not same(picture, dressed["top"].image)
    finally:
        shutil.rmtree(weights.parent, ignore_errors=True)
