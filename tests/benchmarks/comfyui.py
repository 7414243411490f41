"""Times the graphs against the API in one run, then follows the server's memory over many runs.

python -m tests.benchmarks.comfyui [--rounds 7] [--runs 200]
"""

import argparse
import re
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from mtvton_core import TryOn
from mtvton_core.images import write_picture
from tests.comfyui.prompts import change, example
from tests.comfyui.server import PACK, serving
from tests.comfyui.workflows import as_prompt


def fresh_pair(server, number, shrink=1):
    """The example's two files with one pixel changed, so that no cache can answer for them."""
    paths = []
    for name in ("person", "top"):
        pixels = np.array(example(name).reduce(shrink))
        pixels[0, 0, :2] = divmod(number, 256)
        paths.append(server.base / "input" / f"{name}_{shrink}_{number}.png")
        write_picture(Image.fromarray(pixels), paths[-1])
    return paths


def graph_seconds(server, name, person, garment):
    """By the server's own clock, from reading the two files to saving the result."""
    prompt = as_prompt(server, name)
    change(prompt, "Person", image=person.name)
    change(prompt, "Garment", image=garment.name)
    # Seldom asked, since each answer takes the interpreter from the graph; a browser is told.
    events = server.finish(server.queue(prompt), pause=0.4).events
    return (events["execution_success"]["timestamp"] - events["execution_start"]["timestamp"]) / 1e3


def compare(server, rounds):
    try_on, times = TryOn(device="cpu"), []
    for turn in range(rounds + 1):
        first, second, third = (fresh_pair(server, 3 * turn + n) for n in range(3))
        start = time.perf_counter()
        try_on(*first).image.save(server.base / "api.png", compress_level=4)  # as Save Image does
        times.append(
            {
                "API": time.perf_counter() - start,
                "Quick start": graph_seconds(server, "quick_start", *first),
                "Quick start, new garment only": graph_seconds(
                    server, "quick_start", first[0], second[1]
                ),
                "Stage by stage, with its previews": graph_seconds(
                    server, "stage_by_stage", *third
                ),
            }
        )
    return {name: statistics.median(row[name] for row in times[1:]) for name in times[0]}


def report(medians):
    print("| Files in, file out, 768 x 1024 | Seconds | Against the API |\n|---|---|---|")
    for name, seconds in medians.items():
        print(f"| {name} | {seconds:.2f} | {seconds / medians['API']:.2f} |")


def endure(server, runs):
    print("\n| Runs, each on a new pair | Resident MB | Live tensors and records |\n|---|---|---|")
    for number in range(1, runs + 1):
        graph_seconds(server, "quick_start", *fresh_pair(server, number, shrink=4))
        if number % max(runs // 10, 1) == 0:
            memory = server.ask("/probe/memory")
            print(
                f"| {number} | {memory['resident'] / 1e6:.0f} | {sum(memory['alive'].values())} |"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7, help="timed rounds, after one to warm up")
    parser.add_argument("--runs", type=int, default=200, help="runs over which memory is followed")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as base, serving(Path(base)) as server:
        (seconds,) = re.findall(rf"([\d.]+) seconds: .*{PACK}", server.log)
        print(f"The pack adds {seconds} s to ComfyUI's start, by its log.\n")
        report(compare(server, args.rounds))
        endure(server, args.runs)


if __name__ == "__main__":
    main()
