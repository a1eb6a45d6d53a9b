import cv2
import numpy as np
import pytest


def drawn_eye(seed, side_px=288):
    """A plain orange field with a bright disc and some straight vessels, and its label image."""
    rng = np.random.default_rng(seed)
    field = cv2.circle(np.zeros((side_px, side_px), np.uint8), (144, 144), 140, 1, cv2.FILLED)
    photo = np.full((side_px, side_px, 3), (40, 100, 200), np.uint8)
    labels = np.zeros_like(photo)
    cv2.circle(photo, (210, 144), 20, (140, 220, 250), cv2.FILLED)
    for shade, colour in [((30, 70, 180), (0, 0, 255)), ((20, 40, 120), (255, 0, 0))] * 4:
        end = rng.integers(side_px, size=2).tolist()
        cv2.line(photo, (210, 144), end, shade, 3)
        cv2.line(labels, (210, 144), end, colour, 3)
    return photo * field[..., None], labels * field[..., None]


@pytest.fixture
def labelled(tmp_path):
    folder = tmp_path / "labelled"
    for index in range(3):
        for name, image in zip(("images", "labels"), drawn_eye(index), strict=True):
            (folder / name).mkdir(parents=True, exist_ok=True)
            cv2.imwrite(folder / name / f"{index}.png", image)
    rows = "".join(f"{index}.png,210,144,110,150\n" for index in range(3))
    (folder / "labels.csv").write_text("image,disc_x,disc_y,fovea_x,fovea_y\n" + rows)
    return folder
