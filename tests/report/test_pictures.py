import json
from dataclasses import replace

import numpy as np
import pytest

import venule
from venule.drawing.pictures import JPEG_BUDGET_BYTES, VESSEL_KINDS, jpeg, write_jpeg
from venule.io.images import read_rgb
from venule.report import asset_paths, write_assets

ARTERY, VEIN = (VESSEL_KINDS[kind][1] for kind in ("artery", "vein"))


def test_the_overlay_paints_each_thing_where_it_is(drawn, tmp_path):
    write_jpeg(drawn.overlay(), tmp_path / "é #1" / "eye.jpg.jpg")
    picture = read_rgb(tmp_path / "é #1" / "eye.jpg.jpg")

    def colour(x, y):
        column, row = drawn.retina.frame.points_from_photo((x, y)).round().astype(int)
        return picture[row, column].tolist()

    assert picture.shape == (1024, 1024, 3)
    assert colour(1250, 740) == pytest.approx(ARTERY, abs=25)
    assert colour(800, 1200) == pytest.approx(VEIN, abs=25)
    assert max(colour(1250, 765)) < 170  # the muted fundus
    assert min(colour(800 + 80 * 0.966, 740 + 80 * 0.259)) > 200  # the disc's edge
    assert min(colour(1100, 820 + 16)) > 200  # an arm of the fovea's cross


def test_a_photograph_that_was_not_measured_keeps_its_colours(drawn, tmp_path):
    write_jpeg(replace(drawn, anatomy=None).overlay(), tmp_path / "eye.jpg")
    assert abs(read_rgb(tmp_path / "eye.jpg").astype(int) - drawn.retina.rgb).mean() < 2


def test_no_name_leaves_the_report_or_meets_another(tmp_path):
    names = ["a.jpg", "A.jpg", "a.png", "../../a.jpg", "/a.jpg", "x" * 999, "\udcff.jpg", "CON"]
    paths = [path for name in names for path in asset_paths(tmp_path, name)]
    assert len({str(path).lower() for path in paths}) == len(paths)
    assert {path.resolve().parents[1] for path in paths} == {tmp_path / "report" / "photos"}


def test_assets_are_just_the_listed_files(drawn, tmp_path):
    write_assets(drawn, tmp_path)
    paths = asset_paths(tmp_path, "eye.jpg")
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == set(paths)
    layers = json.loads(paths[2].read_text().removeprefix("deliver(").removesuffix(")\n"))
    assert (layers["disc"], layers["fovea"]) == ([800, 740, 80], [1100, 820])
    assert {*map(tuple, layers["diagram"]["h0"])} == {*map(tuple, drawn.quality.diagram.h0)}


def test_a_grainy_picture_stays_within_its_budget(drawn):
    grain = np.random.default_rng(0).normal(0, 12, drawn.retina.rgb.shape)
    assert len(jpeg((drawn.retina.rgb + grain).clip(0, 255).astype(np.uint8))) <= JPEG_BUDGET_BYTES


def test_a_notebook_shows_a_picture_and_a_table(drawn):
    html = replace(drawn, name='<b onclick="x">.jpg')._repr_html_()
    assert '<img src="data:image/jpeg;base64,/9j/' in html
    assert f">Quality score</th><td>{drawn.quality.score:.4g}</td>" in html
    assert "<b onclick" not in html


def test_a_plot_counts_the_photographs_own_pixels(drawn):
    from matplotlib.figure import Figure

    ax = replace(drawn, name="$\\bad{$.jpg").plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    left, right, bottom, top = ax.images[0].get_extent()
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx(
        drawn.retina.field.circle[:2], abs=1
    )
    assert bottom > top


def test_a_quality_only_analysis_shows_itself(retina_rgb):
    html = venule.analyze(retina_rgb, quality_only=True)._repr_html_()
    assert "Quality score" in html
    assert "CRAE" not in html
