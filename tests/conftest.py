import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=20, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def try_on():
    from mtvton_core import TryOn

    return TryOn(device="cpu")
