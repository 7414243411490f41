"""`python -m training.studio`: render the synthetic pairs."""

import argparse
import sys
from pathlib import Path

from mtvton_core.errors import TryOnError

from ..data.corpus import Corpus
from .render import render_pairs

parser = argparse.ArgumentParser(prog="python -m training.studio", description=render_pairs.__doc__)
parser.add_argument("--data", type=Path, required=True, help="real poses, backdrops and cloth")
parser.add_argument("--out", type=Path, required=True, help="the training run's folder")
parser.add_argument(
    "--count", type=int, default=2400, help="figures; each wears two garments or so"
)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--held-out", action="store_true", help="only the figures kept for validation")
parser.add_argument(
    "--sketches", action="store_true", help="maps without pictures, into OUT/sketched"
)
args = parser.parse_args()
try:
    corpus = Corpus(args.data, args.out / "labels")
    print(render_pairs(corpus, args.out, args.count, args.seed, args.held_out, args.sketches))
except TryOnError as error:
    sys.exit(f"training: {error}")
