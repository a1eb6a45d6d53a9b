"""Which vessels cross a zone, and how wide they are there."""

from dataclasses import dataclass

import numpy as np

from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.regions import Zone
from venule.tracing.junctions import typical_width

SHORTEST_TRUNK = 0.75  # disc radii; a trunk that forks sooner is measured from before the zone
LEAST_SPAN = 0.6  # disc radii outwards, in zone B: a shorter piece does not cross it
# A vessel that runs on this far came from the disc, even if it is first seen late in zone B.
FAR, LATE_ENTRY = 4, 2.9


@dataclass(frozen=True, eq=False)
class Trunk:
    kind: str
    points: np.ndarray  # where it was measured
    width_px: float

    def across(self, offsets_px: np.ndarray) -> np.ndarray:
        """Places at these distances to either side of each point, as (2, points, offsets, xy)."""
        normals = np.exp(1j * (np.angle(np.gradient(self.points)) + np.pi / 2))
        at = self.points[:, None] + np.stack([normals, -normals])[..., None] * offsets_px
        return np.stack([at.real, at.imag], axis=-1)


@once_per_eye
def find_trunks(eye: Eye, kind: str, zone: Zone) -> list[Trunk]:
    """The vessels that cross a zone, each once and before it forks there; the widest first."""
    eye.need_disc()
    tree, inner, outer = eye.tree(kind), zone.inner, zone.outer
    radii = [eye.radii(segment.points) for segment in tree.segments]
    reach = [float(each.max()) for each in radii]  # of a segment with all that hangs on it
    for index in reversed(range(len(radii))):
        segment = tree.segments[index]
        if not tree.children[index] and reach[index] > inner and _leaves_view(eye, segment.points):
            reach[index] = np.inf
        if segment.parent is not None:
            reach[segment.parent] = max(reach[segment.parent], reach[index])
    trunks = []
    counted = [False] * len(radii)  # it, or a vessel that it comes from
    for index, segment in enumerate(tree.segments):
        counted[index] = segment.parent is not None and counted[segment.parent]
        entry = max(inner, radii[index].min())
        latest = LATE_ENTRY if reach[index] > FAR else inner + 1 - LEAST_SPAN
        if counted[index] or radii[index].max() < inner or entry > latest:
            continue
        if reach[index] - entry < LEAST_SPAN * (outer - inner) ** 0.5:
            continue
        beyond = np.flatnonzero(radii[index] > outer)
        beyond = beyond[beyond > np.argmax(radii[index] <= outer)]
        clear = np.flatnonzero(segment.clear[: beyond[0] if len(beyond) else None])
        if len(clear) < 3:
            continue  # its daughters stand in for it
        last_px = segment.along_px[clear[-1]] - SHORTEST_TRUNK * eye.radius_px
        used = clear[(radii[index][clear] >= inner) | (segment.along_px[clear] >= last_px)]
        counted[index] = True
        trunks.append(
            Trunk(tree.kind, segment.points[used], typical_width(segment.widths_px[used]))
        )
    return sorted(trunks, key=lambda trunk: -trunk.width_px)


def _leaves_view(eye: Eye, points: np.ndarray) -> bool:
    return not eye.in_view(points[-1] + 0.2 * eye.radius_px * np.array([1, 1j, -1, -1j])).all()
