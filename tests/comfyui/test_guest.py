"""How the pack behaves inside somebody else's process."""

import shutil

import pytest

from mtvton_core.checkpoints import SHIPPED, file_name
from mtvton_core.networks.seg_warper import SegWarperNet
from tests.comfyui.prompts import add, change, only, repeat, same
from tests.comfyui.server import wait_for
from tests.comfyui.workflows import as_prompt


def calls(server, network):
    return server.ask("/probe/state")["calls"].get(network, 0)


def forget(server):
    """ComfyUI keeps only what the latest prompt uses, so run one that uses nothing."""
    server.run({"idle": {"class_type": "PreviewAny", "inputs": {"source": "nothing"}}})


def loader_alone(server, **inputs):
    prompt = only(as_prompt(server, "quick_start"), "Loader")
    change(prompt, "Loader", **inputs)
    add(prompt, "end", "PreviewAny", source=["Loader", 0])
    return prompt


@pytest.fixture
def folders(server):
    """models/mtvton, and the folder that extra_model_paths.yaml names. Both go afterwards."""
    made = [server.base / "models" / "mtvton", server.base / "other" / "try-on"]
    for folder in made:
        folder.mkdir()
    forget(server)
    yield made
    for folder in made:
        shutil.rmtree(folder)


def test_starting_loads_nothing_heavy_and_stays_off_the_network(started):
    _, state = started
    assert [use for use in state["network"] if "127.0.0.1" not in use] == []
    assert any("mtvton_core" in name for name in state["imported"])
    assert not {"timm", "triton", "skimage.segmentation._watershed"} & set(state["imported"])
    assert state["calls"] == {} and state["precisions"] == []
    assert state["settings"] == state["first_settings"]


def test_a_run_in_fp32_is_managed_by_comfyui_and_changes_no_torch_setting(server):
    prompt, before = as_prompt(server, "quick_start"), server.ask("/probe/state")
    change(prompt, "Loader", precision="fp32")
    run = server.run(prompt)
    after = server.ask("/probe/state")
    assert run.picture("Result").shape == (1024, 768, 3) and "Loader" not in run.cached
    assert after["settings"] == before["settings"]
    assert "torch.float32" in after["precisions"]


def test_unloaded_networks_come_back(server, dressed):
    prompt = as_prompt(server, "quick_start")
    server.run(prompt)
    server.ask("/free", {"unload_models": True})
    wait_for(lambda: not server.ask("/probe/state")["precisions"])
    change(prompt, "Garment", image="mtvton_example_sweater.png")
    assert same(server.run(prompt).picture("Result"), dressed["sweater"].image)
    assert len(server.ask("/probe/state")["precisions"]) == 1


@pytest.mark.parametrize("name", ["quick_start", "stage_by_stage"])
def test_a_new_garment_neither_reloads_nor_analyses_the_person_again(server, dressed, name):
    prompt = as_prompt(server, name)
    server.run(prompt)
    people, garments = calls(server, "PersonParserNet"), calls(server, "ClothSegmenterNet")
    change(prompt, "Garment", image="mtvton_example_sweater.png")
    run = server.run(prompt)
    assert same(run.picture("Result"), dressed["sweater"].image)
    assert "Loader" in run.cached
    assert calls(server, "PersonParserNet") == people > 0
    assert calls(server, "ClothSegmenterNet") > garments


def test_runs_leave_nothing_behind(server):
    prompt, alive = as_prompt(server, "quick_start"), []
    forget(server)
    for height in (256, 260, 264, 268):  # a new person each time
        options = {"upscale_method": "area", "width": 0, "height": height, "crop": "disabled"}
        small = add(prompt, "small", "ImageScale", image=["Person", 0], **options)
        change(prompt, "TryOn", person=small)
        assert len(server.run(prompt).picture("Result")) == height
        alive.append(server.ask("/probe/memory")["alive"])
    assert alive[1] == alive[2] == alive[3]
    assert alive[3]["Models"] == 1 and alive[3]["Person"] == 2  # as analysed, and as dressed
    forget(server)
    assert set(server.ask("/probe/memory")["alive"]) == {"Tensor"}


def test_cancel_stops_a_batch(server):
    prompt, before = as_prompt(server, "quick_start"), calls(server, "ClothSegmenterNet")
    change(prompt, "TryOn", garment=repeat(prompt, "Garment", 24))
    ticket = server.queue(prompt)
    wait_for(lambda: calls(server, "ClothSegmenterNet") > before)
    server.ask("/interrupt", {})
    assert server.finish(ticket).events["execution_interrupted"]["node_id"] == "TryOn"
    assert calls(server, "ClothSegmenterNet") - before < 24


def test_weights_come_from_the_model_folders(server, folders):
    name = file_name(SegWarperNet)
    for root, label in zip(folders, ("mine", "theirs"), strict=True):
        (root / label).mkdir()
        (root / label / name).write_bytes(b"not weights")
        error = server.run(loader_alone(server, weights=label)).error
        assert error.startswith(f"{root / label / name} is damaged")
    inputs = server.ask("/object_info/MTVTON_Loader")["MTVTON_Loader"]["input"]["required"]
    assert sorted(inputs["weights"][1]["options"]) == ["default", "mine", "theirs"]


def test_a_replaced_weights_file_is_loaded_again(server, folders):
    loose = folders[0] / file_name(SegWarperNet)
    shutil.copyfile(SHIPPED / loose.name, loose)
    assert "execution_success" in server.run(loader_alone(server)).events
    loose.write_bytes(b"not weights")
    assert server.run(loader_alone(server)).error.startswith(f"{loose} is damaged")


def test_dinov2_is_looked_for_in_the_model_folders(server, folders):
    file = folders[1] / "dinov2" / "model.safetensors"
    file.parent.mkdir()
    file.write_bytes(b"not weights")
    assert server.run(loader_alone(server)).error.startswith(f"{file} is damaged")


def test_a_failed_download_names_the_file_and_the_folder(server, folders, tmp_path):
    usual = server.ask("/probe/hub", {"HF_HUB_OFFLINE": True, "HF_HUB_CACHE": str(tmp_path)})
    try:
        error = server.run(loader_alone(server)).error
    finally:
        server.ask("/probe/hub", usual)
    assert "model.safetensors" in error and error.endswith(f"{folders[0] / 'dinov2'}.")
