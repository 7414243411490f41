"""The whole try-on, timed against a yardstick in the same run. Prints Markdown tables.

    python -m tests.benchmarks.pipeline [--person PHOTO --garment PHOTO]

A yardstick is one float32 pass of DINOv2-S at 336 x 448 on the CPU. Inputs are JPEG files, so
decoding counts, and results are written as JPEG files. ComfyUI's row is on the bundled example as
PNG files, against the API on the same.
"""

import argparse
import itertools
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import reduce
from pathlib import Path

import timm
import torch
from PIL import Image

from mtvton_core import TryOn
from mtvton_core.catalog.jobs import Job, place_results
from mtvton_core.catalog.ledger import Ledger
from mtvton_core.catalog.run import make_results
from mtvton_core.cli import EXAMPLE
from mtvton_core.images import read_picture, write_picture
from mtvton_core.networks.dinov2 import MODEL
from mtvton_core.pipeline import Options, dress
from mtvton_core.stages.cloth_segmenter import segment_cloth
from mtvton_core.stages.gfla_cloth_warper import warp_cloth
from mtvton_core.stages.logo_refiner import refine_logos
from mtvton_core.stages.person_parser import parse_person
from mtvton_core.stages.seg_warper import warp_segments
from mtvton_core.stages.superimpose import superimpose
from tests.benchmarks.comfyui import compare
from tests.comfyui.server import serving

USUAL, HUGE = (768, 1024), (4240, 5656)
SIZES = [(384, 512), USUAL, (1536, 2048), HUGE]
NEW_PAIR, ROUNDS = 2.5, 7


def seconds(work, repeats=5):
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def stage_times(models, person_file, garment_file, out):
    times = {}

    def timed(name, work):
        times[name] = seconds(work, 3)
        return work()

    photo, product = timed(
        "Decoding", lambda: (read_picture(person_file), read_picture(garment_file))
    )
    person = timed("PersonParser", lambda: parse_person(models, photo))
    garment = timed("ClothSegmenter", lambda: segment_cloth(models, product))
    layout = timed("SegWarper", lambda: warp_segments(models, person, garment))
    warp = timed("GFLAClothWarper", lambda: warp_cloth(models, layout))
    cloth = timed("LogoRefiner", lambda: refine_logos(warp))
    result = timed("Superimpose", lambda: superimpose(models, cloth))
    timed("Encoding", lambda: write_picture(result.image, out))
    return times | {"All": sum(times.values())}


def catalogue_seconds(models, jobs, folder):
    ledger = Ledger(folder, place_results(jobs, folder, "jpg"), None)

    def work():
        assert not make_results(models, jobs, ledger, Options())

    return seconds(work, 1)


def copies(path, count):
    paths = [path.with_stem(f"{path.stem}-{n}") for n in range(count)]
    for copy in paths:
        copy.write_bytes(path.read_bytes())
    return paths


def peak_gigabytes(person, garment, out):
    command = [sys.executable, "-m", "mtvton_core", "tryon", person, garment, "-o", out]
    subprocess.run([*command, "--device", "cpu"], check=True, capture_output=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )


def gpu_figure(person, garment, jobs, folder):
    if not torch.cuda.is_available():
        return "not measured"
    models, photo, product = (
        TryOn(device="cuda").models,
        read_picture(person),
        read_picture(garment),
    )
    pair = seconds(
        lambda: dress(models, parse_person(models, photo), segment_cloth(models, product)), 20
    )
    memory, name = torch.cuda.max_memory_allocated() / 1e9, torch.cuda.get_device_name()
    rate = len(jobs) / catalogue_seconds(models, jobs, folder)
    return f"{1e3 * pair:.0f} ms, {memory:.2f} GB, {rate:.1f} pairs a second on {name}"


def report(sources, folder):
    files, out = {}, folder / "out.jpg"
    for (role, source), size in itertools.product(sources.items(), SIZES):
        files[role, size] = folder / f"{role}{size[0]}.jpg"
        Image.open(source).convert("RGB").resize(size, Image.LANCZOS).save(
            files[role, size], quality=95
        )
    person, garment, huge = files["person", USUAL], files["garment", USUAL], files["person", HUGE]
    memory = peak_gigabytes(huge, garment, out)
    try_on = TryOn(device="cpu")
    models = try_on.models
    judge, probe = timm.create_model(MODEL, img_size=(448, 336)).eval(), torch.randn(1, 3, 448, 336)
    figure, *outfit = (folder / f"{name}.jpg" for name in ("full_length", "pants", "top", "jacket"))
    for file in (figure, *outfit):
        Image.open(EXAMPLE / f"{file.stem}.png").convert("RGB").save(file, quality=95)
    people, garments = copies(person, 4), copies(garment, 61)
    diagonal = [Job(*both) for both in zip(people, garments, strict=False)]
    square = [Job(*both) for both in itertools.product(people, garments[:4])]
    designs = [Job(person, garment, design) for design in garments]

    def dressing(wearer, *worn):
        return seconds(lambda: write_picture(reduce(try_on, worn, wearer).image, out), 1)

    def each_further(more, fewer):
        longer, shorter = (catalogue_seconds(models, jobs, folder) for jobs in (more, fewer))
        return (longer - shorter) / (len(more) - len(fewer))

    cases = [
        ("One new pair at 768 x 1024", f"{NEW_PAIR} yardsticks", lambda: dressing(person, garment)),
        (
            "The same, with trousers on a full-length photo",
            f"{NEW_PAIR} yardsticks",
            lambda: dressing(figure, outfit[0]),
        ),
        ("Trousers, a top and a jacket on that photo", "", lambda: dressing(figure, *outfit)),
        ("Each further pair in a catalogue", "60%", lambda: each_further(square, diagonal)),
        ("Each further design", "15%", lambda: each_further(designs, designs[:1])),
        (
            f"A 24-megapixel person ({memory:.1f} GB at most)",
            "600%, 3 GB",
            lambda: dressing(huge, garment),
        ),
    ]
    # In turn, so that a slow spell on a shared machine falls on all of them alike.
    measure = torch.inference_mode()(lambda: judge.forward_features(probe))
    rounds = [[seconds(measure, 3), *(work() for *_, work in cases)] for _ in range(ROUNDS)]
    yardstick, *times = map(statistics.median, zip(*rounds, strict=True))
    print(f"One yardstick: {1e3 * yardstick:.0f} ms on {torch.get_num_threads()} threads.\n")
    print("| Case | Time | Yardsticks | Of a new pair | Target |\n|---|---|---|---|---|")
    for (case, target, _), taken in zip(cases, times, strict=True):
        ratios = f"{taken / yardstick:.2f} | {taken / times[0]:.0%}"
        print(f"| {case} | {1e3 * taken:.0f} ms | {ratios} | {target} |")
    with tempfile.TemporaryDirectory() as base, serving(Path(base)) as server:
        graphs = compare(server, 3 * ROUNDS)
    graph = graphs["Quick start"]
    print(f"| Through ComfyUI | {1e3 * graph:.0f} ms | | {graph / graphs['API']:.0%} | 115% |")
    gpu = gpu_figure(person, garment, square, folder)
    print(f"| On a GPU | {gpu} | | | 15 ms, 1 GB, 200 pairs a second on an H100 |\n")
    columns = [stage_times(models, files["person", s], files["garment", s], out) for s in SIZES]
    print("| Stage, in ms, with both photos at |", " | ".join(f"{w} x {h}" for w, h in SIZES), "|")
    print("|---" * (len(SIZES) + 1) + "|")
    for stage in columns[0]:
        print(f"| {stage} |", " | ".join(f"{1e3 * column[stage]:.0f}" for column in columns), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--person", type=Path, default=EXAMPLE / "person.png")
    parser.add_argument("--garment", type=Path, default=EXAMPLE / "sweater.png")
    with tempfile.TemporaryDirectory() as scratch:
        report(vars(parser.parse_args()), Path(scratch))
