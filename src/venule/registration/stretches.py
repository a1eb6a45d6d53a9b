"""The stretches of vessel that two photographs of one eye both show."""

from dataclasses import dataclass

import numpy as np

from venule.anatomy.appearance import RADII_PER_FIELD
from venule.registration.matching import PARALLEL, Match
from venule.registration.pattern import VesselPattern

# In usual disc radii, which follow from the field: a photograph need not show its disc.
REACH = 0.1  # about a wide vessel's width: how far one may have moved, and be the same
SHORTEST = 0.25
LEAST_PAIRED = 0.5  # of the points between a stretch's ends
LEEWAY = 0.2  # a point's log ratio of widths counts up to this far from the median


@dataclass(frozen=True, eq=False)
class Stretch:
    """One vessel between two places. Each pair is at the baseline, then at the later visit.

    All is in the baseline's pixels, and points are complex.

    Attributes:
        segments: Where it lies in each of `VesselPattern.segments`.
        kinds: "artery" or "vein".
        courses: Its centreline.
        points: The n places, on the baseline's centreline, that were measured at both visits.
        widths_px: (2, n).
    """

    segments: tuple[int, int]
    kinds: tuple[str, str]
    courses: tuple[np.ndarray, np.ndarray]
    points: np.ndarray
    widths_px: np.ndarray

    @property
    def swapped(self) -> bool:
        """Whether it was called an artery at one visit, and a vein at the other."""
        return self.kinds[0] != self.kinds[1]


def log_widening(widths_px: np.ndarray) -> float:
    """The log of the ratio, later over earlier, of (2, n) widths. Bumps and nicks are capped."""
    ratios = np.log(widths_px[1] / widths_px[0])
    middle = np.median(ratios)
    return float(ratios.clip(middle - LEEWAY, middle + LEEWAY).mean())


def usual_disc_radius_px(pattern: VesselPattern) -> float:
    return pattern.field.diameter_px / RADII_PER_FIELD


def shared_stretches(first: VesselPattern, second: VesselPattern, match: Match) -> list[Stretch]:
    """Pair the centrelines of two patterns, point by point."""
    earlier, later, radius_px = first.centres, second.centres, usual_disc_radius_px(first)
    moved = match.warp(later.points)
    along, across = (match.warp(later.points + way * later.tangents) - moved for way in (1, 1j))
    tangents = along / abs(along)
    later_widths_px = later.widths_px * (across * tangents.conj()).imag  # at one magnification

    theirs, ours = earlier.nearest(moved, REACH * radius_px)
    offsets = (moved[theirs] - earlier.points[ours]) * earlier.tangents[ours].conj()
    abreast = abs(offsets.real) < first.step_px
    abreast &= abs((tangents[theirs] * earlier.tangents[ours].conj()).real) > PARALLEL
    # Where two later points claim one, the nearer has it: the other is on a neighbouring vessel.
    nearest_first = np.flatnonzero(abreast)[np.argsort(abs(offsets[abreast]))]
    kept = nearest_first[np.unique(ours[nearest_first], return_index=True)[1]]
    theirs, ours = theirs[kept], ours[kept]

    step_px = max(first.step_px, second.step_px * match.magnification)
    pair_of_segments = earlier.segments[ours] * len(second.segments) + later.segments[theirs]
    stretches = []
    for pair in np.unique(pair_of_segments):
        here, there = ours[pair_of_segments == pair], theirs[pair_of_segments == pair]
        paired_px = len(here) * step_px
        course = earlier.course(here[0], here[-1], first.segments)
        if paired_px < max(SHORTEST * radius_px, LEAST_PAIRED * len(course) * first.step_px):
            continue
        stretches.append(
            Stretch(
                divmod(int(pair), len(second.segments)),
                (earlier.kind(here[0]), later.kind(there[0])),
                (course, match.warp(later.course(there[0], there[-1], second.segments))),
                earlier.points[here],
                np.stack([earlier.widths_px[here], later_widths_px[there]]),
            )
        )
    return stretches
