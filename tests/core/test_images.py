import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from mtvton_core import TryOnError
from mtvton_core.images import read_picture, write_picture

ROWS, COLUMNS = np.indices((96, 64))
CLEAN = np.dstack([2 * ROWS + 20, 3 * COLUMNS + 30, ROWS + COLUMNS]).astype(np.uint8)


def differs(picture, expected=CLEAN):
    return np.abs(picture.rgb.astype(int) - expected).mean()


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("RGB", "a.webp"),
        ("RGB", "a.avif"),
        ("RGB", "a.heic"),
        ("CMYK", "a.jpg"),
        ("RGBA", "a.png"),
        ("RGB", "옷 ж.tif"),
    ],
)
def test_formats_and_modes_read_alike(tmp_path, mode, name):
    read_picture(Image.fromarray(CLEAN))  # lets Pillow know HEIC
    Image.fromarray(CLEAN).convert(mode).save(tmp_path / name, quality=95)
    picture = read_picture(tmp_path / name)
    assert differs(picture) < 2
    assert picture.alpha is None


def test_exif_rotation_is_undone(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(CLEAN)).save(tmp_path / "a.png", exif=exif)
    assert differs(read_picture(tmp_path / "a.png")) == 0
    assert differs(read_picture(Image.open(tmp_path / "a.png"))) == 0


def test_sixteen_bit_grey_is_scaled(tmp_path):
    Image.fromarray(CLEAN[..., 0].astype(np.uint16) * 257).save(tmp_path / "a.png")
    assert differs(read_picture(tmp_path / "a.png"), CLEAN[..., :1]) == 0


def save_as_bgr(pixels, path):
    """With red and blue exchanged, and a colour profile that says so."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    Image.fromarray(np.asarray(pixels)[..., ::-1]).save(path, icc_profile=swapped)


def test_a_colour_profile_is_honoured(tmp_path):
    save_as_bgr(CLEAN, tmp_path / "a.png")
    assert differs(read_picture(tmp_path / "a.png")) < 1


def test_colour_under_transparency_plays_no_part():
    alpha = np.where(ROWS < 40, 0, 255).astype(np.uint8)
    first, second = (
        read_picture(Image.fromarray(np.dstack([np.where(alpha[..., None], CLEAN, hidden), alpha])))
        for hidden in (0, 200)
    )
    assert (first.flattened() == second.flattened()).all()
    assert (first.alpha == alpha).all()


def png_header(width, height):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read"),
        (b"not a picture", "cannot be read"),
        (png_header(500, 500), "truncated"),
        (png_header(13_000, 13_000), "over the limit"),
        (png_header(30_000, 30_000), "limit"),
        (png_header(8, 8), "only 8 x 8"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, content, message):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(TryOnError, match=rf"person photo .*bad\.png .*{message}"):
        read_picture(tmp_path / "bad.png", "person photo")


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken.png").mkdir()
    with pytest.raises(TryOnError, match="cannot be written"):
        write_picture(Image.fromarray(CLEAN), tmp_path / "taken.png")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.png"]
