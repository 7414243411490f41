"""`python -m training.wardrobe RUN`: each category's figures on the held-out rendered pairs."""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from mtvton_core.framing import SIZE, levels
from mtvton_core.geometry import cut
from mtvton_core.images import Picture
from mtvton_core.labels import BOTTOMS, CATEGORIES
from mtvton_core.models import Models
from mtvton_core.stages.cloth_segmenter import segment_cloth
from mtvton_core.stages.seg_warper import predict_parts

from .data.pairs import RenderedPair, rendered_pairs
from .data.rendered import FOLDER, rendered_figures
from .data.split import held_out
from .flows import framed_for, whole_flow

_COLUMNS = (
    "Product's parts, IoU",
    "Worn parts, IoU",
    "Without the waistband",
    "Flow error, %",
    "From shop photos",
    "From snapshots",
)


def part_iou(ours: np.ndarray, true: np.ndarray) -> float:
    """Of the pixels that either map gives a part, the share that both give the same one."""
    return float(((ours == true) & (true > 0)).sum() / ((ours > 0) | (true > 0)).sum())


def _found(models: Models, pair: RenderedPair) -> float:
    photo, parts = pair.figure.read(f"product{pair.index}", f"parts{pair.index}")
    garment = segment_cloth(models, Picture(photo), pair.category)
    return part_iou(garment.parts, cut(parts, garment.frame, SIZE, nearest=True, fill=0))


def figures_of(models: Models, pair: RenderedPair) -> list[float]:
    """Each network is given exact inputs, so that it is judged alone."""
    wearer, product = pair.exact()
    wearer = framed_for(wearer, product)
    body, worn = wearer.bodies[0], wearer.worn
    shape = product.parts, product.laid_flat, pair.category
    predict = partial(predict_parts, models, *shape, body, wearer.turn)
    hem = levels(predict())[1]
    untold = part_iou(predict((np.nan, hem)), worn)
    fit = part_iou(predict((levels(worn)[0], hem)), worn) if pair.category in BOTTOMS else untold

    flow = whole_flow(models, wearer, product)
    misses = np.linalg.norm((flow - wearer.places)[worn > 0] * np.divide(SIZE, 2), axis=1)
    miss = 100 * misses.mean() / (product.parts > 0).any(1).sum()
    return [
        _found(models, pair) if pair.figure.name.startswith(FOLDER) else np.nan,
        fit,
        untold,
        miss,
        *((np.nan, miss) if product.laid_flat else (miss, np.nan)),
    ]


def table(models: Models, run: Path) -> str:
    figures = defaultdict(list)
    unseen = [f for f in rendered_figures(run, sketches=True) if held_out(f.name)]
    for pair in rendered_pairs(unseen):
        figures[pair.category].append(figures_of(models, pair))
    rows = [["Category", "Pairs", *_COLUMNS], ["---"] * (2 + len(_COLUMNS))]
    for category in filter(figures.get, CATEGORIES):
        means = np.nanmean(figures[category], 0)
        rows.append([category, str(len(figures[category])), *(f"{mean:.3f}" for mean in means)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.wardrobe", description=__doc__)
    parser.add_argument("run", type=Path, help="holds `rendered`, and any weights of its own")
    folder = parser.parse_args().run
    print(table(Models(folder), folder))
