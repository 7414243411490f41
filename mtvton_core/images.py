"""Reading and writing pictures."""

import io
import os
import warnings
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps

from .errors import TryOnError
from .files import replacing
from .geometry import size_of
from .masks import mix
from .tensors import to_pixels

Source = str | os.PathLike[str] | Image.Image

MAX_PIXELS = 160_000_000
MIN_SIDE = 64
MAX_SIDE = 32_000
"""OpenCV's resampling addresses pixels with 16 bits."""
PICTURE_ENDINGS = {
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".webp",
    ".avif",
    ".heic",
    ".heif",
    ".tif",
    ".tiff",
    ".bmp",
}
_UNREADABLE = (OSError, ValueError, SyntaxError, ImageCms.PyCMSError, Image.DecompressionBombError)


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise TryOnError(
            f"{name} is {width} x {height}, over the limit of {MAX_PIXELS // 10**6} megapixels "
            f"and {MAX_SIDE} pixels a side; scale it down."
        )
    if min(width, height) < MIN_SIDE:
        raise TryOnError(
            f"{name} is only {width} x {height}; give one of at least {MIN_SIDE} pixels a side."
        )


@dataclass(frozen=True)
class Picture:
    """Upright sRGB pixels, H x W x 3, and their opacity, H x W, unless all are opaque. uint8."""

    rgb: np.ndarray
    alpha: np.ndarray | None = None

    def __post_init__(self) -> None:
        check_size(self.rgb.shape[1], self.rgb.shape[0], "The picture")

    def flattened(self, shade: int = 255) -> np.ndarray:
        """On a plain backdrop, so that colours hidden under transparency play no part."""
        if self.alpha is None:
            return self.rgb
        return mix(np.full_like(self.rgb, shade), self.rgb, self.alpha / np.float32(255))

    @property
    def cut_out(self) -> np.ndarray | None:
        """The opacity, unless it is only a clear margin or rounded corners around a whole photo."""
        if self.alpha is None:
            return None
        shown = (self.alpha > 127).view(np.uint8)
        _, _, width, height = cv2.boundingRect(shown)
        return self.alpha if cv2.countNonZero(shown) <= 0.93 * width * height else None

    def outlined(self, mask: np.ndarray | None, marks: str = "auto") -> "Picture":
        """With a soft mask of any size as its opacity. A mask of one value outlines nothing.

        `marks` says what is white in the mask: the garment, the backdrop, or auto.
        """
        if mask is None or mask.min() == mask.max():
            return self
        if marks == "auto":  # the backdrop is more common along the border than elsewhere
            border = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
            marks = "backdrop" if border.mean() > mask.mean() else "garment"
        smoothing = cv2.INTER_AREA if len(mask) > len(self.rgb) else cv2.INTER_LINEAR
        alpha = to_pixels(mask if marks == "garment" else 1 - mask)  # both senses round alike
        return replace(self, alpha=cv2.resize(alpha, size_of(self.rgb), interpolation=smoothing))

    def as_mask(self) -> np.ndarray:
        """Brightness from 0 to 1, with anything transparent counted as black."""
        return self.flattened(0).max(2) / np.float32(255)


def _decode(image: Image.Image, name: str) -> Picture:
    check_size(*image.size, name)
    profile = image.info.get("icc_profile")
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:  # it would copy an upright one too
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    alpha = np.array(image.convert("RGBA").getchannel("A")) if image.has_transparency_data else None
    if profile:
        theirs = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        mode = {"CMYK": "CMYK", "GRAY": "L"}.get(theirs.profile.xcolor_space.strip(), "RGB")
        srgb = ImageCms.createProfile("sRGB")
        image = (
            ImageCms.profileToProfile(image.convert(mode), theirs, srgb, outputMode="RGB") or image
        )
    return Picture(
        np.asarray(image if image.mode == "RGB" else image.convert("RGB")),
        None if alpha is None or alpha.min() == 255 else alpha,
    )


@cache
def _add_heic() -> None:
    if find_spec("pillow_heif"):
        import_module("pillow_heif").register_heif_opener()


def read_picture(source: Source, role: str = "picture") -> Picture:
    if not isinstance(source, str | os.PathLike | Image.Image):
        raise TryOnError(f"The {role} must be a path or a PIL image, not {type(source).__name__}.")
    name = f"The {role}" if isinstance(source, Image.Image) else f"The {role} {source}"
    _add_heic()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            if isinstance(source, Image.Image):
                return _decode(source, name)
            with Image.open(source) as image:
                return _decode(image, name)
    except FileNotFoundError as error:
        raise TryOnError(f"{name} does not exist; check the path.") from error
    except _UNREADABLE as error:
        reason = " ".join(str(getattr(error, "strerror", None) or error).split()).rstrip(".")
        raise TryOnError(
            f"{name} cannot be read ({reason}); give a whole JPEG, PNG, WebP, AVIF or TIFF file, "
            "or install the heic extra for HEIC."
        ) from error


def output_format(path: Path) -> str:
    """The file format that a path's ending asks for."""
    formats = {
        ".png": "PNG",
        ".jpg": "JPEG",
        ".jpeg": "JPEG",
        ".webp": "WEBP",
        ".tif": "TIFF",
        ".tiff": "TIFF",
    }
    if path.suffix.lower() not in formats:
        raise TryOnError(f"{path} has no picture's ending; use one of {', '.join(formats)}.")
    return formats[path.suffix.lower()]


def write_picture(image: Image.Image, path: Path) -> None:
    """Write whole or not at all."""
    kind = output_format(path)
    options = {
        "PNG": {"compress_level": 2},
        "JPEG": {"quality": 95, "subsampling": 0},
        "WEBP": {"quality": 95},
    }
    with replacing(path) as partial:
        try:
            image.save(partial, kind, **options.get(kind, {}))
        except ValueError as error:  # too large for the format
            raise OSError(error) from error
