"""Mean calibre: the width of a tree's vessels, averaged along their length."""

import numpy as np

from venule.biomarkers.eye import HALVES, ZONES, Eye, Value, Values, too_few
from venule.tracing.trees import Tree


def calibres(eye: Eye, tree: Tree) -> Values:
    points = np.concatenate([[], *(s.points[s.clear] for s in tree.segments)])
    widths_px = np.concatenate([[], *(s.widths_px[s.clear] for s in tree.segments)])

    def mean_px(region: str) -> Value:
        if lacking := eye.lacks(region):
            return lacking
        inside = widths_px[eye.within(region, points)]
        return float(inside.mean()) if len(inside) else too_few(tree.kind)

    yield from eye.in_units(f"{tree.kind}_calibre", mean_px(""))
    for region in (*ZONES, *HALVES):
        yield f"{tree.kind}_calibre_{region}_dd", eye.in_dd(mean_px(region))
