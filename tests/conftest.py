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


@pytest.fixture
def untrained(monkeypatch):
    """Stands in for downloads: timm builds the same networks, with random weights."""
    timm = pytest.importorskip("timm")
    create = timm.create_model
    monkeypatch.setattr(timm, "create_model", lambda name, pretrained=False, **k: create(name, **k))
