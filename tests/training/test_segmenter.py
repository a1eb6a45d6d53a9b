import pytest

torch = pytest.importorskip("torch")

from venule.training.av.segmenter import FAINTEST_COVER, ridge_loss


def line(row, height):
    """A level vessel of one pixel's width."""
    cover = torch.zeros(1, 1, 16, 16)
    cover[..., row, :] = height
    return cover


def loss(found, true):
    return ridge_loss(found.logit(1e-4), true).item()


def test_a_thin_vessel_found_a_pixel_off_is_better_than_missed_or_far_off():
    true = line(8, 0.4)
    exact, near, missed, far = (
        loss(each, true) for each in (true, line(9, 0.4), 0 * true, line(12, 0.4))
    )
    assert exact < near < missed / 2
    assert missed < far


@pytest.mark.parametrize(("cover", "push"), [(FAINTEST_COVER / 2, -1), (2 * FAINTEST_COVER, 1)])
def test_a_doubtful_ridge_is_raised_only_where_a_vessel_is_labelled(cover, push):
    vessel = line(8, FAINTEST_COVER).logit(1e-4).requires_grad_()
    ridge_loss(vessel, line(8, cover)).backward()
    assert -vessel.grad[..., 8, :].sum().sign() == push


def test_the_edge_of_a_wide_vessel_is_found_best_where_it_is_labelled():
    def vessel(width_px):
        return (width_px / 2 + 0.5 - abs(torch.arange(32.0) - 16)).clamp(0, 1).expand(1, 1, 8, 32)

    assert min((7, 9, 11), key=lambda width_px: loss(vessel(width_px), vessel(9))) == 9
