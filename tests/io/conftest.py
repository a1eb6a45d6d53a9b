import cv2
import pytest


@pytest.fixture(scope="session")
def rgb(retina_rgb):
    """The example, small and not square, so that a wrong turn shows."""
    return cv2.resize(retina_rgb, (160, 160), interpolation=cv2.INTER_AREA)[16:-16].copy()
