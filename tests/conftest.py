from pathlib import Path

import pytest

from venule.io.images import read_rgb


@pytest.fixture(scope="session")
def retina_path():
    return Path(__file__).parents[1] / "examples" / "retina.jpg"


@pytest.fixture(scope="session")
def retina_rgb(retina_path):
    rgb = read_rgb(retina_path)
    rgb.flags.writeable = False
    return rgb
