import pytest

torch = pytest.importorskip("torch")

from venule.training.av.widths import thin_part, width_losses


def bars(*widths_px, top=20):
    """A batch with one level vessel in each patch."""
    batch = torch.zeros(len(widths_px), 1, 64, 64)
    for patch, width_px in zip(batch, widths_px, strict=True):
        patch[:, top : top + width_px] = 1
    return batch


def test_the_labels_themselves_cost_nothing():
    assert not any(width_losses(bars(6, 8), bars(6, 8)).values())


def test_two_takes_may_err_alike_but_not_hide_a_change():
    alike = width_losses(bars(6, 8), bars(7, 9))
    hidden = width_losses(bars(6, 8), bars(7, 7))
    assert alike["width"].item() == pytest.approx(hidden["width"].item(), rel=0.2)
    assert hidden["width_change"] > 20 * alike["width_change"]


def test_each_pair_of_a_batch_is_compared_within_itself():
    true = bars(6, 8, 10, 12, 6, 6)
    assert width_losses(true, bars(6, 8, 10, 12, 6, 9), pairs=2)["width_change"] == 0
    assert width_losses(true, bars(6, 8, 11, 11, 6, 6), pairs=2)["width_change"] > 0.05


def test_a_vessel_out_of_place_counts_for_less_than_one_too_wide():
    moved, wide = (width_losses(bars(6, 6), found) for found in (bars(6, 6, top=21), bars(8, 8)))
    assert moved["width"] < wide["width"] / 3


def test_the_edges_of_a_wide_vessel_are_not_thin():
    assert not thin_part(bars(5, 12)).any()
    assert torch.equal(thin_part(bars(1, 4)), bars(1, 4))
