import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from venule.errors import PhotographError
from venule.io.images import read_photograph, read_rgb


def pillow(mode="RGB", **options):
    return lambda path, rgb: Image.fromarray(rgb).convert(mode).save(path, **options)


def opencv(change):
    return lambda path, rgb: cv2.imwrite(str(path), change(rgb)[..., ::-1])


def tiff(change=lambda rgb: rgb, photometric="rgb", **options):
    return lambda path, rgb: tifffile.imwrite(path, change(rgb), photometric=photometric, **options)


def bits(depth):
    return lambda rgb: np.rint(rgb * ((2**depth - 1) / 255)).astype(np.uint16)


def planes(change=lambda rgb: rgb):
    return lambda rgb: np.moveaxis(change(rgb), 2, 0)


def translucent(path, rgb):
    Image.fromarray(np.dstack([rgb, rgb[..., 1]])).save(path)


def with_preview(path, rgb):
    tifffile.imwrite(path, rgb[::4, ::4], subfiletype=1)
    tifffile.imwrite(path, rgb, append=True)


def with_hot_pixel(rgb):
    samples = bits(12)(rgb)
    samples[0, 0] = 65535
    return samples


LOSSLESS = {
    "8.png": pillow(),
    "16.png": opencv(bits(16)),
    "12-in-16.png": opencv(bits(12)),
    "alpha.png": translucent,
    "alpha.tif": translucent,
    "alpha.webp": pillow("RGBA", lossless=True),
    "8.bmp": pillow(),
    "32.bmp": pillow("RGBA"),
    "8.ppm": pillow(),
    "12-in-16.ppm": opencv(bits(12)),
    "8.webp": pillow(lossless=True),
    "8.jp2": pillow(),
    "8.j2k": pillow(),
    "png-in-fact.jpg": pillow(format="PNG"),
    "UPPER.TIF": tiff(),
    "眼底 é.png": pillow(),
    "16.tif": tiff(bits(16)),
    "14-in-16.tif": tiff(bits(14)),
    "12-in-16.tif": tiff(bits(12)),
    "12-shifted.tif": tiff(lambda rgb: rgb.astype(np.uint16) << 4),
    "big-endian.tif": tiff(bits(16), byteorder=">"),
    "planar.tif": tiff(planes(), planarconfig="separate"),
    "planar-16.tif": tiff(planes(bits(16)), planarconfig="separate", compression="zlib"),
    "lzw.tif": tiff(bits(16), compression="lzw", predictor=True),
    "packbits.tif": tiff(compression="packbits"),
    "tiled-big.tif": tiff(tile=(64, 64), bigtiff=True, compression="zstd"),
    "float.tif": tiff(lambda rgb: rgb / np.float32(255)),
    "imagej.tif": tiff(planes(), "minisblack", imagej=True),
    "preview-first.tif": with_preview,
    "cmyk.tif": pillow("CMYK"),
}
LOSSY = {
    "plain.jpg": pillow(quality=95),
    "progressive.jpg": pillow(quality=95, progressive=True),
    "cmyk.jpg": pillow("CMYK", quality=95),
    "plain.webp": pillow(quality=95),
    "palette.png": lambda path, rgb: Image.fromarray(rgb).quantize().save(path),
    "palette.tif": lambda path, rgb: Image.fromarray(rgb).quantize().save(path),
    "jpeg.tif": tiff(compression="jpeg"),
    "ycbcr.tif": pillow("YCbCr"),
}


@pytest.mark.parametrize("name", LOSSLESS)
def test_the_same_pixels_read_the_same(tmp_path, rgb, name):
    LOSSLESS[name](tmp_path / name, rgb)
    np.testing.assert_array_equal(read_photograph(tmp_path / name).rgb, rgb, strict=True)


@pytest.mark.parametrize("name", LOSSY)
def test_lossy_files_keep_their_colours(tmp_path, rgb, name):
    LOSSY[name](tmp_path / name, rgb)
    assert cv2.absdiff(read_photograph(tmp_path / name).rgb, rgb).mean() < 3


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(tmp_path, rgb, suffix, orientation):
    path, image = tmp_path / f"turned{suffix}", Image.fromarray(rgb)
    image.getexif()[0x0112] = orientation
    if suffix == ".tif":
        tifffile.imwrite(path, rgb, extratags=[(0x0112, "H", 1, orientation)])
    else:
        image.save(path, exif=image.getexif(), quality=95)
    upright = np.asarray(ImageOps.exif_transpose(image))
    assert cv2.absdiff(read_rgb(path), upright).mean() < 3


@pytest.mark.parametrize("name", [*LOSSY, "8.png", "8.bmp", "8.ppm", "8.jp2", "8.j2k", "lzw.tif"])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.95])
def test_a_truncated_file_is_refused(tmp_path, rgb, name, share):
    path = tmp_path / name
    (LOSSY | LOSSLESS)[name](path, rgb)
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(PhotographError, match="truncated"):
        read_photograph(path)


def test_a_download_that_ends_in_zeros_is_refused_but_a_trailer_is_not(tmp_path, rgb):
    path = tmp_path / "eye.jpg"
    pillow()(path, rgb)
    data = path.read_bytes()
    path.write_bytes(data + b"a camera's own trailer")
    assert read_rgb(path).shape == rgb.shape
    path.write_bytes(data[: len(data) // 2].ljust(10 * len(data), b"\0"))
    with pytest.raises(PhotographError, match="truncated"):
        read_rgb(path)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path, rgb: None, "cannot be opened"),
        (lambda path, rgb: path.touch(), "empty"),
        (lambda path, rgb: path.write_text("<html>Not found</html>"), "not an image"),
        (pillow("L"), "greyscale"),
        (pillow("LA"), "greyscale"),
        (opencv(lambda rgb: rgb[..., [1, 1, 1]]), "greyscale"),
        (opencv(np.zeros_like), "blank"),
    ],
)
def test_a_refusal_says_which(tmp_path, rgb, write, message):
    write(tmp_path / "eye.png", rgb)
    with pytest.raises(PhotographError, match=message):
        read_photograph(tmp_path / "eye.png")


@pytest.mark.parametrize("side_px", [11_000, 60_000])
def test_an_oversized_png_is_refused_from_its_header(tmp_path, rgb, side_px):
    path = tmp_path / "huge.png"
    pillow()(path, rgb)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side_px, side_px) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(PhotographError, match="110 megapixels"):
        read_photograph(path)


def test_an_oversized_tiff_is_refused_from_its_header(tmp_path, rgb):
    tiff()(tmp_path / "huge.tif", rgb)
    with tifffile.TiffFile(tmp_path / "huge.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages[0].tags[tag].overwrite(40_000)
    with pytest.raises(PhotographError, match="40000 x 40000"):
        read_photograph(tmp_path / "huge.tif")


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_what_an_editor_erased_from_a_mask_is_background(tmp_path, suffix):
    rgba = np.full((4, 6, 4), (255, 0, 0, 255), np.uint8)
    rgba[:2, :, 3] = 0
    Image.fromarray(rgba).save(tmp_path / f"mask{suffix}")
    assert read_rgb(tmp_path / f"mask{suffix}")[:, 0].tolist() == [[0] * 3] * 2 + [[255, 0, 0]] * 2


@pytest.mark.parametrize("mode", ["L", "P", "RGB"])
def test_a_colour_that_a_png_calls_transparent_is_background(tmp_path, mode):
    mask = Image.fromarray(np.array([[255, 51]], np.uint8)).convert(mode)
    mask.save(tmp_path / "mask.png", transparency=mask.getpixel((0, 0)))
    assert read_rgb(tmp_path / "mask.png").tolist() == [[[0] * 3, [51] * 3]]


def test_a_png_with_one_wrong_bit_is_refused(tmp_path, rgb):
    path = tmp_path / "eye.png"
    pillow()(path, rgb)
    whole = path.read_bytes()
    for place in np.random.default_rng(0).integers(100, len(whole) - 12, 30):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(PhotographError, match="damaged"):
            read_rgb(path)


def test_a_png_with_a_faulty_colour_profile_reads_in_silence(tmp_path, rgb):
    pillow(icc_profile=b"too short")(tmp_path / "eye.png", rgb)
    code = "import sys, venule.io.images as i; print(i.read_rgb(sys.argv[1]).sum())"
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "eye.png"], capture_output=True, check=True
    )
    assert (int(done.stdout), done.stderr) == (rgb.sum(), b"")


@pytest.mark.parametrize("suffix", [".png", ".tif", ".gif"])
@pytest.mark.parametrize("mode", ["1", "L"])
def test_a_mask_reads_as_three_equal_channels(tmp_path, suffix, mode):
    Image.fromarray(np.eye(5, dtype=bool)).convert(mode).save(tmp_path / f"mask{suffix}")
    assert (read_rgb(tmp_path / f"mask{suffix}") == 255 * np.eye(5)[..., None]).all()


def test_a_hot_pixel_does_not_darken_the_rest(tmp_path, rgb):
    tiff(with_hot_pixel)(tmp_path / "eye.tif", rgb)
    np.testing.assert_array_equal(read_photograph(tmp_path / "eye.tif").rgb[1:], rgb[1:])


@pytest.mark.parametrize("name", ["plain.jpg", "progressive.jpg", "cmyk.jpg", "jpeg.tif"])
@pytest.mark.parametrize("share", [0.4, 0.55])
@pytest.mark.parametrize("block", [bytes(4096), np.random.default_rng(0).bytes(4096)], ids="0?")
def test_a_jpeg_with_a_lost_block_is_refused(tmp_path, retina_rgb, name, share, block):
    LOSSY[name](path := tmp_path / name, retina_rgb[::3, ::3].copy())
    data = bytearray(path.read_bytes())
    start = int(share * len(data))
    data[start : start + 4096] = block
    path.write_bytes(data)
    with pytest.raises(PhotographError, match="damaged") as refusal:
        read_photograph(path)
    assert refusal.value.code == "damaged"


def test_a_jpeg_cut_and_closed_is_refused_but_an_untidy_one_is_not(tmp_path, rgb):
    pillow()(path := tmp_path / "eye.jpg", rgb)
    data, clean = path.read_bytes(), read_rgb(path)
    for untidy in (
        data[:-2] + bytes(300) + data[-2:],
        data[:20] + b"a stray note" + data[20:],
        data + b"\xff\xda in a trailer",
    ):
        path.write_bytes(untidy)
        np.testing.assert_array_equal(read_rgb(path), clean)
    path.write_bytes(data[: len(data) // 2] + data[-2:])
    with pytest.raises(PhotographError, match="damaged"):
        read_rgb(path)


@pytest.mark.parametrize(
    "name", ["plain.webp", "8.webp", "8.bmp", "8.ppm", "8.png", "8.jp2", "UPPER.TIF", "lzw.tif"]
)
@pytest.mark.parametrize("share", [0.3, 0.5, 0.8])
def test_a_copy_that_ends_in_zeros_is_refused(tmp_path, rgb, name, share):
    (LOSSY | LOSSLESS)[name](path := tmp_path / name, rgb)
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))].ljust(len(data), b"\0"))
    with pytest.raises(PhotographError, match="damaged"):
        read_photograph(path)


@pytest.mark.parametrize("name", ["plain.webp", "8.webp", "8.bmp", "8.ppm", "UPPER.TIF"])
@pytest.mark.parametrize("rows", [(200, 200), (300, 0), (0, 300)])
def test_black_padding_is_no_damage(tmp_path, rgb, name, rows):
    padded = np.pad(rgb, (rows, (0, 0), (0, 0)))
    (LOSSY | LOSSLESS)[name](tmp_path / name, padded)
    assert read_photograph(tmp_path / name).rgb.shape == padded.shape


def test_swapped_red_and_blue_are_put_back_in_files_and_arrays(tmp_path, rgb):
    swapped = rgb[..., ::-1]
    pillow()(tmp_path / "eye.png", swapped)
    for source in (tmp_path / "eye.png", swapped):
        photograph = read_photograph(source)
        np.testing.assert_array_equal(photograph.rgb, rgb)
        assert [note.code for note in photograph.notes] == ["colours_restored"]
    assert not read_photograph(rgb).notes


def test_a_blue_surround_is_no_swap(rgb):
    framed = cv2.copyMakeBorder(rgb, *[90] * 4, cv2.BORDER_CONSTANT, value=(0, 0, 160))
    assert not read_photograph(framed).notes


@pytest.mark.parametrize("tint", [(1, 0.6, 0.3), (2, 1, 0.4), (0, 1, 0), (0.5, 0.7, 1)])
def test_tinted_monochrome_is_refused(tmp_path, retina_rgb, tint):
    tinted = (retina_rgb[::2, ::2, 1:2] * tint).clip(0, 255).astype(np.uint8)
    pillow(quality=85)(tmp_path / "eye.jpg", tinted)
    for source in (tmp_path / "eye.jpg", tinted):
        with pytest.raises(PhotographError, match="tinted monochrome"):
            read_photograph(source)
