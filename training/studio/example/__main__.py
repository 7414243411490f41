"""`python -m training.studio.example` writes the bundled example's pictures again."""

from PIL import Image

from mtvton_core.cli import EXAMPLE

from .pictures import render

for name, picture in render():
    Image.fromarray(picture).save(EXAMPLE / name, optimize=True)
    print(EXAMPLE / name)
