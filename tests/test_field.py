import cv2
import numpy as np
import pytest

from venule.errors import PhotographError
from venule.field import crop_to_field, find_field


def drawn(shape, x, y, radius, colour=(190, 90, 40), surround=(0, 0, 0)):
    """A shaded field whose edge pixels are covered in part, as a sensor's are."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    distance = np.hypot(columns - x, rows - y)[..., None]
    cover = (radius - distance + 0.5).clip(0, 1)
    retina = np.multiply(colour, 1 - 0.4 * np.minimum(distance / radius, 1) ** 2)
    return (cover * retina + (1 - cover) * surround).round().astype(np.uint8)


def padded(photo, level):
    return np.pad(photo, ((150, 40), (70, 300), (0, 0)), constant_values=level)


def recompressed(photo):
    return cv2.imdecode(cv2.imencode(".jpg", photo, (cv2.IMWRITE_JPEG_QUALITY, 85))[1], 1)


def with_text(photo):
    photo = photo.copy()
    for y in (22, 48, 74):
        cv2.putText(photo, "NAME 0123 OD 45", (4, y), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255,) * 3, 2)
    return photo


@pytest.fixture(scope="module")
def photo(retina_rgb):
    """The example, cut above and below as many cameras' sensors cut the field."""
    return cv2.resize(retina_rgb, (700, 700), interpolation=cv2.INTER_AREA)[50:-60]


def on_white(photo):
    rows, columns = np.ogrid[: photo.shape[0], : photo.shape[1]]
    return np.where(find_field(photo).contains(columns, rows)[..., None], photo, np.uint8(255))


@pytest.mark.parametrize("seed", range(12))
def test_a_drawn_circle_is_found_to_a_quarter_of_a_pixel(seed):
    random = np.random.default_rng(seed)
    radius = (60, 250, 700)[seed % 3] * random.uniform(0.9, 1.1)
    shape = np.round(radius * random.uniform((1.6, 2.1), (2.4, 3))).astype(int)
    x, y = shape[::-1] / 2 + random.uniform(-0.03, 0.03, 2) * radius
    surround = ((0, 0, 0), (255, 255, 255), (12, 9, 14), (0, 0, 160))[seed % 4]
    field = find_field(drawn(shape, x, y, radius, surround=surround))
    assert field.circle == pytest.approx((x, y, radius), abs=0.25)


def test_straight_cuts_inside_padding_bound_the_field():
    field = find_field(padded(drawn((500, 700), 350, 250, 320), 0))
    assert field.circle == pytest.approx((420, 400, 320), abs=0.3)
    assert field.box == pytest.approx((100, 149.5, 740, 649.5), abs=0.3)


@pytest.mark.parametrize("angle_deg", [6, -12, 45, 170])
def test_the_wedges_that_turning_leaves_are_out_of_view(angle_deg):
    turn = cv2.getRotationMatrix2D((350, 250), angle_deg, 1)
    turned = cv2.warpAffine(drawn((500, 700), 350, 250, 320), turn, (700, 500))
    inside = find_field(turned).contains(np.arange(700), np.arange(500)[:, None])
    assert (inside != (turned[..., 0] > 57)).mean() < 0.003


def test_a_dark_sector_stays_in_view():
    photo = drawn((600, 600), 300, 300, 280)
    shade = ((np.arange(600) - 90) / 250).clip(0, 1)[:, None, None] ** 2
    field = find_field((photo * shade).astype(np.uint8))
    assert field.circle == pytest.approx((300, 300, 280), abs=1)
    assert field.box[1] == pytest.approx(20, abs=1)
    assert not field.slants


@pytest.mark.parametrize(
    ("change", "shift"),
    [
        pytest.param(lambda photo: recompressed(on_white(photo)), (0, 0), id="white"),
        pytest.param(lambda photo: padded(photo, 0), (70, 150), id="black padding"),
        pytest.param(lambda photo: padded(photo, 255), (70, 150), id="white padding"),
        pytest.param(lambda photo: padded(photo, 128), (70, 150), id="grey padding"),
        pytest.param(lambda photo: padded(on_white(photo), 0), (70, 150), id="white in black"),
        pytest.param(lambda photo: padded(photo // 5 + 9, 0), (70, 150), id="grey in black"),
        pytest.param(lambda photo: recompressed(photo // 14), (0, 0), id="very dark"),
        pytest.param(with_text, (0, 0), id="text"),
    ],
)
def test_the_surround_does_not_move_the_field(photo, change, shift):
    clean, field = find_field(photo), find_field(change(photo))
    assert np.subtract(field.circle, (*shift, 0)) == pytest.approx(clean.circle, abs=1.5)
    assert np.subtract(field.box, shift * 2) == pytest.approx(clean.box, abs=1.5)


@pytest.mark.parametrize("margin", [0, 40])
def test_a_borderless_crop_is_all_in_view(photo, margin):
    crop = np.pad(photo[100:480, 130:580], ((margin, margin), (margin, margin), (0, 0)))
    field = find_field(crop)
    assert np.add(field.box, 0.5 - margin) == pytest.approx((0, 0, 450, 380), abs=0.5)
    assert not field.has_rim
    assert field.diameter_px == pytest.approx(np.hypot(450, 380), rel=0.01)


def test_a_thumbnail_has_the_same_field(photo):
    small = cv2.resize(photo, None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA)
    assert find_field(small).diameter_px * 5 == pytest.approx(find_field(photo).diameter_px, abs=3)


def test_no_model_sees_the_surround(photo):
    retina = crop_to_field(with_text(on_white(photo)))
    assert not retina.rgb[~retina.inside].any()
    assert retina.rgb[retina.inside].mean() > 50


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.zeros((300, 300, 3), np.uint8), "blank"),
        (np.full((300, 300, 3), 255, np.uint8), "blank"),
        (drawn((20, 20), 10, 10, 9), "too small"),
        (drawn((300, 300), 100, 100, 10), "too small"),
        (np.full((40, 9000, 3), (200, 90, 40), np.uint8), "too small"),
    ],
)
def test_what_has_no_field_is_refused(image, message):
    with pytest.raises(PhotographError, match=message):
        find_field(image)


@pytest.mark.parametrize("seed", range(20))
def test_any_picture_gives_a_field_with_pixels_in_view(seed):
    random = np.random.default_rng(seed)
    blocks = random.integers(256, size=(*random.integers(2, 40, 2), 3), dtype=np.uint8)
    blocks *= random.random((*blocks.shape[:2], 1)) < random.uniform(0.5, 1.5)
    size = random.integers(200, 500, 2).tolist()
    try:
        retina = crop_to_field(cv2.resize(blocks, size, interpolation=seed % 2))
    except PhotographError as refusal:  # blocks may lie apart, or meet in the middle
        assert refusal.code == "two_fields"
        return
    assert retina.inside.any()
    assert retina.field.diameter_px < 3 * max(size)


@pytest.mark.parametrize("aspect", [0.56, 0.75, 0.85, 1.06, 1.33])
def test_a_squeezed_field_holds_no_black_and_can_be_made_round(photo, aspect):
    squeezed = cv2.resize(photo, None, fx=aspect, fy=1, interpolation=cv2.INTER_AREA)
    retina, clean = crop_to_field(squeezed), crop_to_field(photo)
    field = retina.field
    assert field.aspect == pytest.approx(aspect, rel=0.01)
    assert (retina.rgb[retina.inside][:, 0] < 20).mean() < 0.005
    restored, expected = retina.unsqueezed().resized(128), clean.resized(128)
    assert (restored.inside != expected.inside).mean() < 0.01
    assert cv2.absdiff(restored.rgb, expected.rgb).mean() < 2
    assert clean.unsqueezed() is clean


@pytest.mark.parametrize("colour", [(10, 32, 12), (40, 22, 12)])
def test_a_dark_band_along_the_edge_is_out_of_view(colour):
    photo = drawn((500, 700), 350, 250, 320)
    photo[10:50] = colour
    photo[:10] = 0
    assert find_field(photo).box[1] == pytest.approx(49.5, abs=0.5)


@pytest.mark.parametrize(
    "pair",
    [
        pytest.param(lambda eye: np.hstack([eye, eye]), id="touching"),
        pytest.param(lambda eye: np.vstack([eye, eye]), id="stacked"),
        pytest.param(lambda eye: np.hstack([eye[:, 120:-120]] * 2), id="stereo"),
        pytest.param(lambda eye: np.hstack([eye[100:480, 130:580]] * 2), id="borderless"),
        pytest.param(
            lambda eye: np.hstack([padded(eye, 255), padded(eye[:, ::-1], 255)]), id="page"
        ),
        pytest.param(
            lambda eye: np.hstack([eye, padded(eye, 0)[::2, ::2].repeat(2, 0)[:590]]), id="odd"
        ),
    ],
)
def test_two_retinas_are_refused(photo, pair):
    with pytest.raises(PhotographError, match="two or more retinas") as refusal:
        find_field(pair(photo))
    assert refusal.value.code == "two_fields"


def test_a_shadow_across_the_field_or_a_scan_beside_it_is_no_second_retina(photo):
    shadow = (abs(np.arange(700) - 350) / 120).clip(0, 1)[:, None] ** 2
    scan = np.zeros((590, 300, 3), np.uint8)
    scan[100:400, 30:] = 140
    for picture in ((photo * shadow).astype(np.uint8), np.hstack([photo, scan])):
        assert find_field(picture).circle == pytest.approx(find_field(photo).circle, abs=1.5)


def test_the_smooth_corners_of_a_greenish_crop_are_no_surround(photo):
    crop = cv2.GaussianBlur(photo[100:480, 130:580], (0, 0), 2)[..., [1, 1, 2]].copy()
    crop[..., 2] = crop[..., 1] - 10
    field = find_field(crop)
    assert field.box == pytest.approx((-0.5, -0.5, 449.5, 379.5))
    assert not field.slants


def test_a_tilted_band_is_out_of_view_too():
    photo = drawn((500, 700), 350, 250, 320)
    cv2.fillPoly(photo, [np.array([(0, 10), (700, 10), (700, 65), (0, 35)])], (40, 22, 12))
    photo[:10] = 0
    inside = find_field(photo).contains(np.arange(700), np.arange(500)[:, None])
    assert (inside != (photo[..., 0] > 57)).mean() < 0.003
