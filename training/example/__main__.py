"""`python -m training.example` writes the bundled example's pictures again."""

from PIL import Image

from mtvton_core.cli import EXAMPLE

from .render import render

if __name__ == "__main__":
    for name, picture in render().items():
        Image.fromarray(picture).save(EXAMPLE / name, optimize=True)
        print(EXAMPLE / name)
