import numpy as np
import pytest
from PIL import Image

from mtvton_core import TryOn
from mtvton_core.cli import EXAMPLE
from tests.comfyui.server import serving

collect_ignore = ["probe"]


@pytest.fixture(scope="session")
def started(tmp_path_factory):
    """The one server, and what the probe saw before it ran anything."""
    with serving(tmp_path_factory.mktemp("comfyui")) as server:
        yield server, server.ask("/probe/state")


@pytest.fixture(scope="session")
def server(started):
    return started[0]


@pytest.fixture(scope="session")
def try_on():
    return TryOn(device="cpu")


@pytest.fixture(scope="session")
def dressed(try_on):
    """The API's results for the example person in each example garment."""
    person = EXAMPLE / "person.png"
    return {name: try_on(person, EXAMPLE / f"{name}.png") for name in ("top", "sweater")}


@pytest.fixture
def upload(server, request):
    """Put pixels in the input folder, and get the name by which Load Image finds them."""

    def write(pixels, name="upload"):
        file = f"{request.node.originalname}_{name}.png"
        Image.fromarray(np.asarray(pixels)).save(server.base / "input" / file, compress_level=1)
        return file

    return write
