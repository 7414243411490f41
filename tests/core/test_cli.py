import shutil

import pytest
from PIL import Image

from mtvton_core.cli import EXAMPLE, main

PERSON, TOP, SWEATER = (str(EXAMPLE / f"{name}.png") for name in ("person", "top", "sweater"))


def test_the_demo_writes_what_the_api_gives(try_on, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["demo", "--device", "cpu"]) == 0
    assert Image.open("demo.png").tobytes() == try_on(PERSON, TOP).image.tobytes()


def test_garments_go_on_in_order_with_the_options(try_on, tmp_path):
    out = tmp_path / "new folder" / "옷.png"
    options = ["--mode", "layer", "--nudge", "0", "-0.2", "--device", "cpu"]
    assert main(["tryon", PERSON, SWEATER, TOP, "-o", str(out), *options]) == 0
    same = {"mode": "layer", "nudge": (0, -0.2)}
    assert (
        Image.open(out).tobytes()
        == try_on(try_on(PERSON, SWEATER, **same), TOP, **same).image.tobytes()
    )


def test_the_output_carries_no_location(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[1] = "N"
    Image.open(PERSON).convert("RGB").save(tmp_path / "in.jpg", exif=exif)
    assert main(["tryon", str(tmp_path / "in.jpg"), TOP, "-o", str(tmp_path / "out.jpg")]) == 0
    assert Image.open(tmp_path / "in.jpg").getexif()
    assert not Image.open(tmp_path / "out.jpg").getexif()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jpg", TOP, "-o", "out.png"], "missing.jpg does not exist"),
        (["me.png", TOP, "-o", "./me.png"], "one of the inputs"),
        (["me.png", TOP, "-o", "out.txt"], "no picture's ending"),
        (["me.png", TOP, "-o", "out.png", "--weights", "nowhere"], "not a folder"),
        (["me.png", TOP, "-o", "out.png", "--device", "abacus"], "not available"),
    ],
)
def test_faults_give_one_line_and_write_nothing(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PERSON, "me.png")
    assert main(["tryon", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["me.png"]
    assert (tmp_path / "me.png").read_bytes() == (EXAMPLE / "person.png").read_bytes()
