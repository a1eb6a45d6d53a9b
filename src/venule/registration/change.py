"""What has changed in one eye between two photographs, each measure with its standard error."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, hypot, log

import cv2
import numpy as np

from venule.biomarkers.formulas import knudtson
from venule.biomarkers.kinds import PLURALS
from venule.biomarkers.resolved import wide_enough
from venule.biomarkers.tortuosity import SHORTEST
from venule.geometry import Frame
from venule.reasons import Blank
from venule.registration.change_errors import (
    BENDING_SCATTER,
    scatter,
    shared_errors,
    spoilt_by_blur,
)
from venule.registration.matching import Match
from venule.registration.pattern import SIDE_PX, VesselPattern, as_complex, as_xy
from venule.registration.stretches import (
    Stretch,
    log_widening,
    shared_stretches,
    usual_disc_radius_px,
)
from venule.tracing.centrelines import distances_along
from venule.tracing.trees import KINDS

EQUIVALENTS = {"artery": "crae", "vein": "crve"}
# A trunk's change is taken with its main daughters, and beyond zone B, which cuts its noise.
INNER, OUTER = 1.5, 4  # disc radii from the disc's centre
MAIN_DAUGHTER = 0.6  # of the trunk's width
SHORTEST_TRUNK = 0.2  # disc radii of it that both photographs must show
FEWEST_TRUNKS = 3
FEWEST_STRETCHES = 3
GRID_SIDE, BLOCKS = 20, 5  # the warp is sampled on a grid this fine, and density in blocks
RIM_PX = 6  # of the coverage: the edge of a field hides vessels
LEAST_SHARED_AREA = 0.1

METHOD = (
    "Each later photograph was registered onto that eye's baseline by its vessels. Changes in "
    "CRAE, CRVE and AVR rest on the baseline's trunks in zone B, each widened or narrowed as it "
    "and its main daughters were at the same places, 1.5 to 4 disc radii from the disc's centre. "
    "Changes in tortuosity rest on the same stretches of vessel, and those in density on the area "
    "that both photographs show. Vessels that were called artery at one visit and vein at the "
    "other were left out of all but density."
)
NO_DISC = Blank("no_disc", "no optic disc in either photograph")
UNEQUAL_FOCUS = Blank("unequal_focus", "one photograph is much softer than the other")
LITTLE_SHARED = Blank("little_shared", "the photographs share too little retina")

Cells = Iterator[tuple[str, float | Blank]]


@dataclass(frozen=True, eq=False)
class Change:
    """From a baseline to a later photograph of the same eye.

    Attributes:
        cells: The measures of changes.csv by their columns: a number, or why there is none.
        match: The map from the later photograph to the baseline.
        stretches: The vessels that both show.
        frames: The square around each one's field, the baseline's first.
    """

    cells: dict[str, float | Blank]
    match: Match
    stretches: list[Stretch]
    frames: tuple[Frame, Frame]

    def __getitem__(self, column: str) -> float | None:
        """A measure, or None where it is blank."""
        cell = self.cells[column]
        return None if isinstance(cell, Blank) else cell


@dataclass(frozen=True)
class _PairedTrunk:
    width_px: float
    log_widening: float


def measure_change(first: VesselPattern, second: VesselPattern, match: Match) -> Change:
    """Compare the same vessels at the same places, in the pixels of `first`."""
    stretches = shared_stretches(first, second, match)
    alike = [stretch for stretch in stretches if not stretch.swapped]
    shared = shared_errors(first, second, match)
    cells = dict(_calibres(first, second, match, stretches, shared))
    for kind in KINDS:
        cells |= _tortuosity(kind, alike, usual_disc_radius_px(first))
    cells |= _density(first, second, match, shared["vessel_density"])
    for name in spoilt_by_blur(first, second):
        cells[f"{name}_change_percent"] = cells[f"{name}_change_se_percent"] = UNEQUAL_FOCUS
    cells["swapped_stretches"] = len(stretches) - len(alike)
    cells |= {"magnification": match.magnification, "alignment_error_px": match.error_px}
    return Change(cells, match, stretches, (first.frame, second.frame))


def _calibres(
    first: VesselPattern,
    second: VesselPattern,
    match: Match,
    stretches: list[Stretch],
    shared: dict[str, float],
) -> Cells:
    trunks, swapped = _paired_trunks(first, second, match, stretches)
    yield "swapped_trunks", swapped
    has_disc = first.disc or second.disc
    few = {
        kind: Blank("few_shared", f"too few {PLURALS[kind]} in both") if has_disc else NO_DISC
        for kind in KINDS
    }
    for kind, name in EQUIVALENTS.items():
        yield f"{name}_vessels", len(trunks[kind])
        value: float | Blank = few[kind]
        error: float | Blank = few[kind]
        if len(trunks[kind]) >= FEWEST_TRUNKS:
            _, log_ratio, spread = _equivalent(trunks[kind], kind)
            value = 100 * (exp(log_ratio) - 1)
            error = 100 * exp(log_ratio) * hypot(spread, shared[name])
        yield f"{name}_change_percent", value
        yield f"{name}_change_se_percent", error

    scarcer = min(KINDS, key=lambda kind: len(trunks[kind]))
    value = error = few[scarcer]
    if (count := len(trunks[scarcer])) >= FEWEST_TRUNKS:  # as many arteries as veins
        crae_px, narrowing, artery_scatter = _equivalent(trunks["artery"][:count], "artery")
        crve_px, widening, vein_scatter = _equivalent(trunks["vein"][:count], "vein")
        later_avr = crae_px / crve_px * exp(narrowing - widening)
        value = later_avr - crae_px / crve_px
        error = later_avr * hypot(artery_scatter, vein_scatter, shared["avr"])
    yield "avr_change", value
    yield "avr_change_se", error


def _paired_trunks(
    first: VesselPattern, second: VesselPattern, match: Match, stretches: list[Stretch]
) -> tuple[dict[str, list[_PairedTrunk]], int]:
    """The trunks of the baseline, or if it has no disc of the other, and how many changed kind."""
    visit, pattern = (0, first) if first.disc else (1, second)
    paired: dict[str, list[_PairedTrunk]] = {kind: [] for kind in KINDS}
    if not pattern.disc:
        return paired, 0
    centre, zoom = np.array([complex(*pattern.disc[:2])]), 1.0
    if pattern is not first:
        centre, zoom = match.warp(centre), match.magnification
    radius_px, swapped = pattern.disc.radius * zoom, 0
    for trunk in sorted(pattern.trunks, key=lambda trunk: -trunk.width_px):
        family, width_px = pattern.family(trunk), trunk.width_px * zoom
        same, other = [np.zeros((2, 0))], [np.zeros((2, 0))]
        for stretch in stretches:
            if stretch.segments[visit] in family:
                radii = abs(stretch.points - centre) / radius_px
                is_main = stretch.widths_px.mean() > MAIN_DAUGHTER * width_px
                used = stretch.widths_px[:, (radii > INNER) & (radii < OUTER) & is_main]
                (other if stretch.swapped else same).append(used)
        widths_px = np.hstack(same)
        if np.hstack(other).size > widths_px.size:
            swapped += 1
        elif widths_px.shape[1] * first.step_px >= SHORTEST_TRUNK * radius_px:
            change = log_widening(widths_px)
            paired[trunk.kind].append(_PairedTrunk(width_px * exp(-visit * change), change))
    return paired, swapped


def _equivalent(trunks: list[_PairedTrunk], kind: str) -> tuple[float, float, float]:
    """The baseline's equivalent, the log of its change, and that log's error from scatter."""
    widths_px, changes = np.array([(each.width_px, each.log_widening) for each in trunks]).T
    before_px = knudtson(list(widths_px), kind)
    after_px = knudtson(list(widths_px * np.exp(changes)), kind)
    return before_px, log(after_px / before_px), scatter(changes, widths_px**2)


def _tortuosity(kind: str, stretches: list[Stretch], radius_px: float) -> Cells:
    changes, lengths_px = [], []
    for stretch in stretches:
        chords_px = [abs(course[-1] - course[0]) for course in stretch.courses]
        if stretch.kinds[0] == kind and min(chords_px) >= SHORTEST * radius_px:
            arcs_px = [distances_along(course)[-1] for course in stretch.courses]
            changes.append(arcs_px[1] / chords_px[1] - arcs_px[0] / chords_px[0])
            lengths_px.append(arcs_px[0])
    value: float | Blank = Blank("few_shared", f"too few {PLURALS[kind]} in both")
    error = value
    if len(changes) >= FEWEST_STRETCHES:
        value = float(np.average(changes, weights=lengths_px))
        error = BENDING_SCATTER * scatter(np.array(changes), np.array(lengths_px))
    yield f"{kind}_tortuosity_change", value
    yield f"{kind}_tortuosity_change_se", error


def _density(
    first: VesselPattern, second: VesselPattern, match: Match, shared_error: float
) -> Cells:
    """Of the vessels that count for density, whatever their kind, in the area that both show."""
    radius_px = first.disc.radius if first.disc else usual_disc_radius_px(first)
    earlier, later = (
        each.coverage & wide_enough(each.coverage, radius_px / zoom * each.frame.scale)
        for each, zoom in ((first, 1), (second, match.magnification))
    )
    later, later_seen = _onto_first(np.dstack([later, second.seen]), first, second, match)
    rim = np.ones((2 * RIM_PX + 1,) * 2, np.uint8)
    shared, in_view = (
        cv2.erode(each, rim, borderValue=0)
        for each in (first.seen & later_seen, first.field.mask(first.frame).view(np.uint8))
    )
    share = np.count_nonzero(shared) / np.count_nonzero(in_view)
    yield "shared_area", share
    blocks = (BLOCKS, SIDE_PX // BLOCKS) * 2
    before, after = (
        (each * shared).reshape(blocks).sum(axis=(1, 3), dtype=float).ravel()
        for each in (earlier, later)
    )
    value: float | Blank = LITTLE_SHARED
    error = value
    if share >= LEAST_SHARED_AREA and np.count_nonzero(before) > 1:
        ratio, seen = after.sum() / before.sum(), before > 0
        value = 100 * (ratio - 1)
        spread = scatter(after[seen] / before[seen], before[seen])
        error = 100 * hypot(spread, shared_error * ratio)
    yield "vessel_density_change_percent", value
    yield "vessel_density_change_se_percent", error


def _onto_first(
    image: np.ndarray, first: VesselPattern, second: VesselPattern, match: Match
) -> tuple[np.ndarray, ...]:
    """The channels of an image in the second's frame, resampled in the first's."""
    # Enlarging a coarse grid is exact enough, and far cheaper than a warp of every pixel.
    cell_px = SIDE_PX // GRID_SIDE
    centres = (np.arange(-1, GRID_SIDE + 1) + 0.5) * cell_px - 0.5
    grid = np.stack(np.meshgrid(centres, centres), axis=-1)
    points = as_complex(first.frame.points_to_photo(grid.reshape(-1, 2)))
    sources = second.frame.points_from_photo(as_xy(match.warp.inverse(points)))
    coarse = sources.reshape(grid.shape).astype(np.float32)
    fine = cv2.resize(coarse, None, fx=cell_px, fy=cell_px)[cell_px:-cell_px, cell_px:-cell_px]
    return tuple(cv2.split(cv2.remap(image, fine, None, cv2.INTER_LINEAR)))
