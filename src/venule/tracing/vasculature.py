"""Both trees with their junctions: what users get in Python and as JSON."""

from dataclasses import dataclass
from typing import Any

from venule.geometry import Circle
from venule.tracing.canvas import Canvas
from venule.tracing.junctions import Bifurcation, find_bifurcations, find_crossings
from venule.tracing.trees import KINDS, Tree, trace_tree

JSON_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Trees:
    """An eye's vessels, in the photograph's pixels.

    Attributes:
        artery: The arterial tree.
        vein: The venous tree.
        bifurcations: By kind. There are none without a disc.
        crossings: Where an artery crosses a vein, as complex points x + iy.
        disc: The optic disc at which the trees are rooted, or None.

    Example:
        >>> import venule
        >>> from venule.tracing.phantoms import fork
        >>> trees = venule.measure(*fork(left_deg=30, right_deg=30)).trees
        >>> [segment.parent for segment in trees.artery.segments]
        [None, 0, 0]
        >>> round(trees.bifurcations["artery"][0].angle_deg)
        60
    """

    artery: Tree
    vein: Tree
    bifurcations: dict[str, list[Bifurcation]]
    crossings: list[complex]
    disc: Circle | None

    def to_json(self) -> dict[str, Any]:
        """Plain data for `json.dump`, in the photograph's pixels."""
        return {
            "format": JSON_FORMAT,
            "disc": self.disc._asdict() if self.disc else None,
            **{tree.kind: self._tree_json(tree) for tree in (self.artery, self.vein)},
            "crossings": [point_json(point) for point in self.crossings],
        }

    def _tree_json(self, tree: Tree) -> dict[str, Any]:
        segments = [
            {
                "parent": segment.parent,
                "closes_loop": segment.closes_loop,
                "xy": segment.xy.round(2).tolist(),
                "widths_px": segment.widths_px.round(2).tolist(),
                "clear": segment.clear.tolist(),
            }
            for segment in tree.segments
        ]
        bifurcations = [
            {**point_json(fork.point), "parent": fork.parent, "angle_deg": fork.angle_deg}
            for fork in self.bifurcations[tree.kind]
        ]
        return {"segments": segments, "bifurcations": bifurcations}


def point_json(point: complex) -> dict[str, float]:
    return {"x": round(point.real, 2), "y": round(point.imag, 2)}


def trace_trees(canvas: Canvas, disc: Circle | None, radius_px: float) -> Trees:
    """Trace the arteries and the veins, and find their junctions.

    Args:
        canvas: The labels, from `make_canvas`.
        disc: The optic disc in the photograph's pixels, or None.
        radius_px: Its radius, or what stands in for that. It sets every length of the method.

    Raises:
        UsageError: The labels have so many branches that they must be noise.
    """
    artery, vein = (trace_tree(canvas, kind, disc, radius_px) for kind in KINDS)
    forks = {t.kind: find_bifurcations(t, radius_px) if disc else [] for t in (artery, vein)}
    return Trees(artery, vein, forks, find_crossings(artery, vein, radius_px), disc)
