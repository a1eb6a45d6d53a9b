import numpy as np

from venule.labels import colours_from_labels, labels_from_colours


def test_the_mask_colours():
    codes = np.arange(5, dtype=np.uint8)[None]
    colours = colours_from_labels(codes)
    assert colours[0].tolist() == [[0, 0, 0], [255, 0, 0], [0, 0, 255], [0, 255, 0], [255] * 3]
    assert (labels_from_colours(colours) == codes).all()


def test_an_editor_s_own_reds_and_blues_are_understood():
    painted = np.array([[(237, 28, 36), (63, 72, 204), (34, 177, 76), (90, 0, 0)]], np.uint8)
    assert labels_from_colours(painted).tolist() == [[1, 2, 3, 0]]
