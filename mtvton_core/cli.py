"""The `mtvton` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import TryOnError
from .images import output_format, write_picture
from .labels import CATEGORIES
from .pipeline import TryOn
from .stages.logo_refiner import REFINEMENTS
from .stages.seg_warper import HEMS
from .stages.superimpose import MODES

EXAMPLE = Path(__file__).parent / "example"
_OPTIONS = (
    "mode",
    "category",
    "densepose",
    "refinement",
    "hem",
    "length",
    "looseness",
    "nudge",
    "protect",
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mtvton", description="Virtual try-on from two photos.")
    commands = parser.add_subparsers(dest="command", required=True)
    demo = commands.add_parser("demo", help="dress the bundled example figure")
    demo.set_defaults(person=EXAMPLE / "person.png", garments=[EXAMPLE / "top.png"])
    demo.add_argument(
        "-o", "--output", type=Path, default=Path("demo.png"), help="default: demo.png"
    )
    tryon = commands.add_parser("tryon", help="dress a person in one garment, or several in turn")
    tryon.add_argument("person", type=Path, help="photo of the person")
    tryon.add_argument(
        "garments", type=Path, nargs="+", metavar="garment", help="product photos, innermost first"
    )
    tryon.add_argument(
        "-o", "--output", type=Path, required=True, help="a .png, .jpg, .webp or .tif file"
    )
    add = tryon.add_argument_group("dressing", argument_default=argparse.SUPPRESS).add_argument
    add(
        "--mode",
        choices=MODES,
        help="take the old top off, or keep it on; auto keeps it under outerwear",
    )
    add("--category", choices=CATEGORIES, help="overrule the detected category")
    add("--densepose", type=Path, metavar="FILE", help="a DensePose picture of the person")
    add(
        "--refinement",
        choices=REFINEMENTS,
        help="how the product's detail is restored; default: shading",
    )
    add("--hem", choices=HEMS, help="tuck the top in, or let it hang")
    add("--length", type=float, metavar="N", help="from -1 (shorter) to 1 (longer)")
    add("--looseness", type=float, metavar="N", help="from -1 (closer) to 1 (wider)")
    add(
        "--nudge",
        type=float,
        nargs=2,
        metavar=("X", "Y"),
        help="move right and down, each from -1 to 1",
    )
    add(
        "--protect", type=Path, metavar="FILE", help="a mask that is white where nothing may change"
    )
    for command in (demo, tryon):
        command.add_argument("--weights", type=Path, metavar="DIR", help="a folder of safetensors")
        command.add_argument("--device", help="cpu, cuda or mps; default: the best one present")
    return parser


def _dress(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in _OPTIONS if name in args}
    output_format(args.output)
    for path in (
        args.person,
        *args.garments,
        *(v for v in options.values() if isinstance(v, Path)),
    ):
        if path.exists() and args.output.exists() and path.samefile(args.output):
            raise TryOnError(f"{args.output} is one of the inputs; choose another output file.")
    try_on, dressed = TryOn(args.weights, args.device), args.person
    for garment in args.garments:
        dressed = try_on(dressed, garment, **options)
        options.pop("densepose", None)
    write_picture(dressed.image, args.output)
    print(f"Wrote {args.output}")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        _dress(_parser().parse_args(argv))
    except TryOnError as error:
        print(f"mtvton: {error}", file=sys.stderr)
        return 1
    return 0
