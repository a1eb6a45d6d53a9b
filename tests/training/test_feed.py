from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from venule.training.av import feed
from venule.training.loop import TrainingRun


def draw(rng):
    """Two patches, each an image and a mask that shows the image's sign."""
    images = rng.standard_normal((2, 4, 4, 3), np.float32)
    return [(image, (image[..., :1] > 0).view(np.uint8)) for image in images]


@pytest.mark.parametrize("first_step", [0, 3, 4, 61])
@pytest.mark.parametrize(("showings", "workers"), [(1, 0), (4, 0), (4, 2)])
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_neither_resuming_nor_workers_change_a_batch(first_step, showings, workers, monkeypatch):
    run = TrainingRun(Path(), 70)
    monkeypatch.setitem(feed.SHOWINGS, "cpu", showings)
    unbroken = list(feed.batches(draw, run, 0))
    monkeypatch.setattr(feed, "_workers", lambda _: workers)
    resumed = list(feed.batches(draw, run, first_step))
    assert len(resumed) == 70 - first_step
    for (images, masks), (wanted, _) in zip(resumed, unbroken[first_step:], strict=True):
        assert torch.equal(images, wanted)
        assert torch.equal(masks.bool(), images[:, :1] > 0)


def test_a_batch_comes_back_later_and_turned(monkeypatch):
    monkeypatch.setitem(feed.SHOWINGS, "cpu", 4)
    shown = [images for images, _ in feed.batches(draw, TrainingRun(Path(), 120), 0)]
    for turns, step in enumerate([60, 77, 94, 111]):
        assert torch.equal(shown[step], shown[60].rot90(turns, (2, 3)))
        assert shown[step].is_contiguous(memory_format=torch.channels_last)
