import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mtvton_core import TryOnError
from mtvton_core.catalog import run
from mtvton_core.catalog.jobs import Job, place_results, read_pairs
from mtvton_core.cli import EXAMPLE, main

CATALOG = ["catalog", "people", "tops", "-o", "out", "--format", "png"]
HOSTILE = '<img src=x onerror=a()> "옷" #1&%'


def example(name):
    return Image.open(EXAMPLE / f"{name}.png").convert("RGB").resize((288, 384), Image.LANCZOS)


@pytest.fixture
def shop(tmp_path, monkeypatch, try_on):
    """Two people and two tops in the current folder, and a count of the photos analysed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("mtvton_core.cli.Models", lambda *_: try_on.models)
    for folder in ("people", "tops"):
        Path(folder).mkdir()
    example("person").save("people/a.png")
    example("person").transpose(Image.FLIP_LEFT_RIGHT).save("people/b.png")
    example("top").save("tops/tee.png")
    example("sweater").save("tops/sweater.png")
    parsed, parse = [], try_on.models.viewing
    monkeypatch.setattr(try_on.models, "viewing", lambda *a: parsed.append(1) or parse(*a))
    return parsed


def results():
    return sorted(p.relative_to("out/results").as_posix() for p in Path("out").rglob("*.png"))


@pytest.mark.parametrize("room", [1 << 30, 0])
def test_each_photo_is_analysed_once_and_results_equal_the_apis(shop, try_on, monkeypatch, room):
    monkeypatch.setattr(run, "_PHOTO_BYTES", room)
    assert main(CATALOG) == 0
    assert len(shop) == 4
    assert results() == ["a/sweater.png", "a/tee.png", "b/sweater.png", "b/tee.png"]
    alone = try_on("people/b.png", "tops/tee.png").image
    assert Image.open("out/results/b/tee.png").tobytes() == alone.tobytes()


def test_a_run_resumes_and_redoes_only_what_changed(shop, monkeypatch, capsys):
    def dying(image, path):
        if len(results()) == 3:
            raise KeyboardInterrupt
        write(image, path)

    write = run.write_picture
    monkeypatch.setattr(run, "write_picture", dying)
    assert main(CATALOG) == 130
    monkeypatch.setattr(run, "write_picture", write)
    main(CATALOG)
    example("top").save("tops/sweater.png")
    main(CATALOG)
    main([*CATALOG, "--length", "0.3"])
    assert [line.split(" there")[0] for line in capsys.readouterr().out.splitlines()] == [
        "1 made, 3",
        "2 made, 2",
        "4 made, 0",
    ]


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids the name")
def test_a_bad_file_is_listed_and_names_stay_text(shop, capsys):
    Path("people/b.png").rename(f"people/{HOSTILE}.png")
    Path("tops/sweater.png").write_text("not a picture")
    Path("tops/._tee.png").write_text("a Mac's leftovers")
    assert main(CATALOG) == 1
    assert capsys.readouterr().err.count("sweater.png cannot be read") == 2
    sources, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, pairs: sources.extend(v for k, v in pairs if k == "src")
    parser.handle_data = texts.append
    parser.feed(Path("out/index.html").read_text("utf-8"))
    assert [Path("out", unquote(source)).is_file() for source in sources] == [True, True]
    assert f"{HOSTILE}.png" in texts
    assert sum("cannot be read" in text for text in texts) == 2


def test_designs_take_the_fitted_garments_place(shop, try_on):
    Path("designs").mkdir()
    Image.fromarray(np.array(example("top"))[..., ::-1]).save("designs/warm.png")
    example("top").resize((576, 768)).save("designs/large.png")
    example("top").resize((384, 384)).save("designs/square.png")
    assert (
        main(["catalog", "people/a.png", "tops/tee.png", "--designs", "designs", *CATALOG[3:]]) == 1
    )
    assert len(shop) == 2
    assert results() == ["a/tee/large.png", "a/tee/warm.png"]
    plain = try_on("people/a.png", "tops/tee.png")
    cloth, warm = (
        np.array(plain.garment)[..., 3],
        np.array(Image.open("out/results/a/tee/warm.png")),
    )
    assert np.abs(warm[..., ::-1].astype(int) - plain.image)[cloth == 255].max() <= 2
    assert (warm == np.array(plain.image))[cloth == 0].all()
    (again,) = try_on.designs("people/a.png", "tops/tee.png", ["designs/warm.png"])
    assert (np.array(again.image) == warm).all()


def test_inputs_are_never_overwritten_or_taken_from_the_output(shop):
    assert main(["catalog", "people", "tops", "-o", "people"]) == 1
    for _ in range(2):
        assert main(["catalog", "people", "tops/tee.png", "-o", "people/out"]) == 0
    assert len(list(Path("people/out").rglob("*.jpg"))) == 2
    Path("out/results/a").mkdir(parents=True)
    shutil.copy("tops/tee.png", "out/results/a")
    assert main(["catalog", "people", "out/results/a/tee.png", *CATALOG[3:]]) == 1
    assert Path("out/results/a/tee.png").read_bytes() == Path("tops/tee.png").read_bytes()


def test_torchrun_shares_the_work_and_the_page(shop):
    command = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--standalone",
    ]
    command += ["--local-addr", "127.0.0.1", "-m", "mtvton_core", *CATALOG]
    environment = os.environ | {"PYTHONPATH": str(EXAMPLE.parents[1])}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.count("2 made") == 2
    assert "4 of 4 made" in Path("out/index.html").read_text("utf-8")


names = st.builds(
    lambda *p: Path("/", *p),
    st.sampled_from("xy"),
    st.sampled_from(["a.png", "A.jpg", "a.b.png", "...png"]),
)


@given(st.sets(st.builds(Job, names, names, st.none() | names), min_size=1))
def test_every_job_has_its_own_place_inside_the_output(jobs):
    places = place_results(list(jobs), Path("/out"), "jpg").values()
    assert len({str(place).casefold() for place in places}) == len(jobs)
    assert all(place.resolve().is_relative_to(Path("/out/results").resolve()) for place in places)


@pytest.mark.parametrize(
    "text",
    [
        'person,garment\npeople/é 1.jpg,"a,b.png"\n',
        "\ufeffsep=;\r\nSpring range;;\r\n\r\n"
        "SKU; Garment ;Person\r\n7;a,b.png;people\\é 1.jpg\r\n;;\r\n",
        "person\tgarment\tdesign\npeople/é 1.jpg\ta,b.png\t\n./people/é 1.jpg\ta,b.png",
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "pairs.csv").write_bytes(text.encode())
    assert read_pairs(tmp_path / "pairs.csv") == [
        Job(tmp_path / "people/é 1.jpg", tmp_path / "a,b.png")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a.jpg,b.jpg\n", "no row naming the columns"),
        (b"person,garment\na.jpg,b.jpg\nc.jpg,\n", "Row 3 .* names no garment"),
        (b"person,garment\n\xe9.jpg,b.jpg\n", "CSV UTF-8"),
        (b"person,garment\n", "no pairs"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "pairs.csv").write_bytes(content)
    with pytest.raises(TryOnError, match=message):
        read_pairs(tmp_path / "pairs.csv")
