"""Draw the picture in quality.md from the example photograph: python docs/draw_quality.py"""

from pathlib import Path

from matplotlib.figure import Figure

from venule.quality import bar_masks, diagram, gray_field, plots

DOCS = Path(__file__).parent

gray = gray_field(DOCS.parent / "examples" / "retina.jpg")
figure = Figure(figsize=(12, 6), layout="constrained")
above, below = figure.subplots(2, 4)
for axes, (name, image) in zip(
    above, {"grey": gray, **bar_masks(gray)._asdict()}.items(), strict=True
):
    axes.imshow(image, cmap="gray")
    axes.set(title=name.capitalize(), xticks=[], yticks=[])
drawers = (plots.plot_diagram, plots.plot_barcode, plots.plot_betti_curves, plots.plot_landscapes)
for axes, draw in zip(below, drawers, strict=True):
    draw(diagram(gray), axes)
figure.savefig(DOCS / "images" / "quality-topology.png", dpi=80)
