import cv2
import imagecodecs
import numpy as np
import pytest
from pydicom import Dataset, uid
from pydicom.data import get_testdata_file
from pydicom.encaps import encapsulate

from venule.errors import PhotographError
from venule.io.images import read_photograph, read_rgb

PATIENT = "Roe^Jane"


def dataset(samples, colours="RGB", bits=8, **tags):
    data = Dataset()
    data.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    data.PatientName = PATIENT
    data.set_pixel_data(samples, colours, bits)
    data.update(tags)
    return data


def compressed(rgb, syntax, stream, colours="RGB"):
    data = dataset(rgb)
    data.PhotometricInterpretation = colours
    data.PixelData = encapsulate([bytes(stream)])
    data.file_meta.TransferSyntaxUID = syntax
    return data


def saved(data, tmp_path):
    data.save_as(tmp_path / "IM0001", enforce_file_format=True)
    return tmp_path / "IM0001"


def run_length(rgb):
    data = dataset(rgb)
    data.compress(uid.RLELossless)
    return data


def deflated(rgb):
    data = dataset(rgb)
    data.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    return data


def sixteen_bit_jpeg_2000(rgb):
    stream = imagecodecs.jpeg2k_encode(rgb * np.uint16(257), codecformat="j2k")
    data = compressed(rgb, uid.JPEG2000Lossless, stream, "YBR_RCT")
    data.update({"BitsAllocated": 16, "BitsStored": 16, "HighBit": 15})
    return data


LOSSLESS = {
    "plain": dataset,
    "12 bits": lambda rgb: dataset(rgb.astype(np.uint16) << 4, bits=12),
    "planar": lambda rgb: dataset(
        rgb, PlanarConfiguration=1, PixelData=np.moveaxis(rgb, 2, 0).tobytes()
    ),
    "run length": run_length,
    "deflated": deflated,
    "lossless JPEG": lambda rgb: compressed(
        rgb, uid.JPEGLosslessSV1, imagecodecs.jpeg8_encode(rgb, lossless=True, predictor=1)
    ),
    "JPEG-LS": lambda rgb: compressed(rgb, uid.JPEGLSLossless, imagecodecs.jpegls_encode(rgb)),
    "JPEG 2000": lambda rgb: compressed(
        rgb, uid.JPEG2000Lossless, imagecodecs.jpeg2k_encode(rgb, codecformat="j2k"), "YBR_RCT"
    ),
    "JPEG 2000 of 16 bits": sixteen_bit_jpeg_2000,
    "tagged with one sample": lambda rgb: dataset(
        rgb, SamplesPerPixel=1, PhotometricInterpretation="MONOCHROME2"
    ),
}


@pytest.mark.parametrize("kind", LOSSLESS)
def test_the_same_pixels_read_the_same(tmp_path, rgb, kind):
    photo = read_photograph(saved(LOSSLESS[kind](rgb), tmp_path))
    np.testing.assert_array_equal(photo.rgb, rgb, strict=True)


@pytest.mark.parametrize("colours", ["YBR_FULL_422", "RGB"])  # the second is wrong, and common
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda stream: stream, id="as it is"),
        pytest.param(lambda stream: stream[:2] + stream[20:], id="no JFIF marker"),
        pytest.param(lambda stream: stream + bytes(300), id="padded"),
    ],
)
def test_a_wrapped_jpeg_reads_as_the_jpeg_does(tmp_path, rgb, colours, change):
    stream = cv2.imencode(".jpg", rgb[..., ::-1])[1]
    data = compressed(rgb, uid.JPEGBaseline8Bit, change(stream.tobytes()), colours)
    np.testing.assert_array_equal(
        read_photograph(saved(data, tmp_path)).rgb, cv2.imdecode(stream, 1)[..., ::-1]
    )


@pytest.mark.parametrize("name", ["SC_rgb_jpeg.dcm", "SC_jpeg_no_color_transform.dcm"])
def test_a_jpeg_that_holds_rgb_is_not_converted(name):
    rgb = read_rgb(get_testdata_file(name, download=False))
    assert rgb[2, 2].tolist() == [244, 244, 244]


@pytest.mark.parametrize(
    "make",
    [
        lambda ybr: dataset(ybr, "YBR_FULL"),
        lambda ybr: compressed(
            ybr, uid.JPEGLosslessSV1, imagecodecs.jpeg8_encode(ybr, lossless=True), "YBR_FULL"
        ),
        lambda ybr: compressed(ybr, uid.JPEGLSLossless, imagecodecs.jpegls_encode(ybr), "YBR_FULL"),
    ],
)
def test_luminance_and_chroma_become_rgb(tmp_path, rgb, make):
    ybr = cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)[..., [0, 2, 1]].copy()
    assert cv2.absdiff(read_photograph(saved(make(ybr), tmp_path)).rgb, rgb).max() <= 2


@pytest.mark.parametrize("implicit", [True, False])
def test_a_file_needs_no_preamble(tmp_path, rgb, implicit):
    data = dataset(rgb)
    del data.file_meta
    data.save_as(tmp_path / "IM0001", implicit_vr=implicit, little_endian=True)
    np.testing.assert_array_equal(read_photograph(tmp_path / "IM0001").rgb, rgb)


@pytest.mark.parametrize("syntax", [uid.JPEGBaseline8Bit, uid.JPEGLosslessSV1])
def test_a_torn_jpeg_inside_is_refused(tmp_path, rgb, syntax):
    stream = bytes(imagecodecs.jpeg8_encode(rgb, lossless=syntax == uid.JPEGLosslessSV1))
    data = compressed(rgb, syntax, stream[: len(stream) // 2] + stream[-2:])
    with pytest.raises(PhotographError, match="damaged"):
        read_photograph(saved(data, tmp_path))


def test_spacing_is_found_inside_a_functional_group(tmp_path, rgb):
    measures, group = Dataset(), Dataset()
    measures.PixelSpacing = [0.0062, 0.0062]
    group.PixelMeasuresSequence = [measures]
    data = dataset(rgb, SharedFunctionalGroupsSequence=[group])
    assert read_photograph(saved(data, tmp_path)).um_per_px == 6.2


@pytest.mark.parametrize(
    ("tags", "laterality", "um_per_px"),
    [
        ({"ImageLaterality": "L", "PixelSpacing": [0.0062, 0.0062]}, "left", 6.2),
        ({"Laterality": "R", "PixelSpacing": [0.006, 0.009]}, "right", None),
        ({"ImageLaterality": "B", "PixelSpacing": [0, 0]}, None, None),
        ({"PixelSpacing": None}, None, None),
    ],
)
def test_side_and_spacing_come_from_the_tags(tmp_path, rgb, tags, laterality, um_per_px):
    photo = read_photograph(saved(dataset(rgb, **tags), tmp_path))
    assert (photo.laterality, photo.um_per_px) == (laterality, um_per_px)


@pytest.mark.parametrize("kind", sorted(LOSSLESS.keys() - {"tagged with one sample"}))
def test_a_truncated_file_is_refused_without_naming_the_patient(tmp_path, rgb, kind):
    path = saved(LOSSLESS[kind](rgb), tmp_path)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(PhotographError, match="truncated") as refusal:
        read_photograph(path)
    assert PATIENT not in str(refusal.value)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda rgb: dataset(rgb[..., 1], "MONOCHROME2"), "greyscale"),
        (lambda rgb: dataset(np.stack([rgb, rgb])), "2 frames"),
        (lambda rgb: dataset(rgb, Rows=30_000, Columns=30_000), "megapixels"),
    ],
)
def test_what_is_no_photograph_is_refused(tmp_path, rgb, make, message):
    with pytest.raises(PhotographError, match=message):
        read_photograph(saved(make(rgb), tmp_path))
