from types import SimpleNamespace

import numpy as np
import pytest

from venule.anatomy.decision import decide
from venule.anatomy.preparation import Preparation, local_contrast, prepare
from venule.anatomy.vessels import Vessels, segment, stitched
from venule.field import Field, crop_to_field
from venule.geometry import Circle, Frame
from venule.labels import ARTERY, BACKGROUND, CROSSING, VEIN


def test_labels_come_back_in_the_photograph_s_pixels():
    probabilities = np.zeros((3, 50, 50), np.float32)
    probabilities[(0, 2), 10:14] = probabilities[(1, 2), :, 30:34] = 1
    vessels = Vessels(probabilities, Frame((180, 260), 30, -10, 200, 50))
    labels = vessels.labels
    assert labels.shape == vessels.artery.shape == (180, 260)
    assert np.flatnonzero(labels[:, 60] == ARTERY).tolist() == list(range(30, 46))
    assert np.flatnonzero(labels[100] == VEIN).tolist() == list(range(150, 166))
    assert (labels[38, 158], labels[38, 10]) == (CROSSING, BACKGROUND)
    assert (vessels.vein.min(), vessels.vein.max(), vessels.vein.dtype) == (0, 1, np.float32)


def test_a_vessel_of_doubtful_kind_is_no_crossing():
    probabilities = np.ones((3, 8, 8), np.float32) * np.float32([0.6, 0.55, 1])[:, None, None]
    assert (Vessels(probabilities, Frame((8, 8), 0, 0, 8, 8)).labels == ARTERY).all()


def test_a_crossing_need_not_be_likelier_than_not():
    probabilities = np.ones((3, 8, 8), np.float32) * np.float32([0.9, 0.5, 1])[:, None, None]
    assert (decide(probabilities) == CROSSING).all()


def test_a_faint_ridge_is_followed_only_from_a_sure_vessel_and_no_edge_moves():
    vessel = np.zeros((60, 60), np.float32)
    vessel[:, 5:16] = (0.1, 0.3, 0.45, 0.9, 1, 1, 1, 0.9, 0.45, 0.3, 0.1)
    faint = np.float32([0.1, 0.3, 0.1])[:, None]
    vessel[19:22, 14:] = np.maximum(vessel[19:22, 14:], faint)
    vessel[39:42, 30:] = faint
    labels = decide(np.stack([vessel, 0 * vessel, vessel]))
    assert np.flatnonzero(labels[:, 40]).tolist() == [20]
    assert (labels[20, 17:] == ARTERY).all()
    assert np.flatnonzero(labels[50]).tolist() == [8, 9, 10, 11, 12]


def test_a_faint_ridge_of_uneven_height_stays_whole():
    vessel = np.zeros((40, 60), np.float32)
    vessel[19:22] = np.outer([0.3, 1, 0.3], np.resize([0.45, 0.45, 0.25], 60))
    vessel[:, 5:10] = 1
    assert decide(np.stack([vessel, 0 * vessel, vessel]))[20].all()


def test_no_ridge_is_followed_through_fog():
    vessel = np.random.default_rng(0).uniform(0.15, 0.33, (60, 60)).astype(np.float32)
    vessel[:, 8:13] = 1
    assert not decide(np.stack([vessel, 0 * vessel, vessel]))[:, 14:].any()


def test_local_contrast_hardly_depends_on_exposure(retina_rgb):
    retina = crop_to_field(retina_rgb).resized(400)
    bright, dim = (
        local_contrast((retina.rgb * gain).astype(np.uint8), retina.inside, 10) for gain in (1, 0.5)
    )
    assert np.corrcoef(bright.ravel(), dim.ravel())[0, 1] > 0.98
    assert dim.std() == pytest.approx(bright.std(), rel=0.05)
    assert not bright[~retina.inside].any()


def test_the_disc_sets_the_scale_within_limits(retina_rgb):
    retina, how = crop_to_field(retina_rgb), Preparation("contrast", field_px=864, disc_px=104)
    discs = [Circle(0, 0, share * retina.field.circle.radius) for share in (0.13, 0.01, 0.5)]
    assert [len(prepare(retina, how, disc)[0]) for disc in (*discs, None)] == [800, 1024, 608, 864]


def test_a_vessel_may_run_into_the_field_s_edge_but_not_along_it():
    field = Field(Circle(127.5, 127.5, 128), (0, 32, 255, 223))
    retina = crop_to_field(np.full((256, 256, 3), 99, np.uint8), field)
    said = np.zeros((1, 3, 192, 256), np.float32)
    said[:, (0, 2), :2] = said[:, (0, 2), :, 126:130] = 1
    said[:, (0, 2), 2:4, :126] = 0.3
    card = {"settings": {"channels": "contrast", "field_px": 256}}
    labels = segment(retina, SimpleNamespace(card=card, run=lambda _: said), None).labels
    assert (labels[32:224, 126:130] == ARTERY).all()
    assert not labels[:, :124].any()


def test_stitching_covers_every_pixel_at_a_stride_of_50():
    batch, shapes = np.random.default_rng(0).random((1, 3, 288, 384), np.float32), []
    result = stitched(lambda patch: shapes.append(patch.shape) or 2 * patch, batch)
    assert np.allclose(result, 2 * batch)
    assert shapes == [(1, 3, 256, 256)] * (2 * 4)
