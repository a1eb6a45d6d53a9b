"""One participant's photographs: which show which eye, and how each differs from its baseline."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from venule.reasons import Blank
from venule.registration.change import Change, measure_change
from venule.registration.matching import match_patterns
from venule.registration.pattern import VesselPattern

MOST_TRIED = 4  # eyes that one photograph is compared with, so that the cost stays in proportion
# Radii of the field. Every training photograph that the gate keeps has over 14 of vessel.
ENOUGH_TO_TELL = 12

OTHER_EYE = Blank("other_eye", "does not match this eye's other photographs")
FELLOW_EYE = Blank("fellow_eye", "matches the fellow eye")
CANNOT_TELL = Blank("cannot_tell", "no match, but the pair is too poor or too far apart to tell")
NO_SIDE = Blank("no_side", "no match, and its side is unknown")
FAR_FROM_BASELINE = Blank("little_shared", "shares too little retina with the baseline")


class Filed(NamedTuple):
    """A photograph, as the manifest and the results file it.

    Attributes:
        image: Its name.
        side: "left", "right", or None if that is unknown.
        side_is_stated: Whether that came from the manifest or the file, not from the anatomy.
        is_kept: Whether its status is ok.
        obstacle: Why no change may be taken from it.
    """

    image: str
    side: str | None
    side_is_stated: bool
    is_kept: bool
    obstacle: Blank | None


class Comparison(NamedTuple):
    """What became of one photograph. `outcome` is None for a baseline."""

    image: str
    side: str | None
    baseline_image: str | None
    same_eye: bool | None
    outcome: Change | Blank | None


@dataclass(eq=False)
class _Group:
    """Photographs that match each other, and so show one eye. The first is its baseline."""

    members: list[Filed]
    first: VesselPattern
    latest: VesselPattern
    changes: dict[str, Change | Blank] = field(default_factory=dict)
    side: str | None = None


def follow(
    photographs: Sequence[Filed], load: Callable[[str], VesselPattern | None]
) -> list[Comparison]:
    """Sort one participant's photographs into eyes by their vessels, and measure the changes.

    Args:
        photographs: In the order of their visits, and the best first within one.
        load: From a photograph's name to its vessels; None if it has none.

    Returns:
        One for each photograph, in the same order.
    """
    groups: list[_Group] = []
    group_of: dict[str, _Group] = {}
    telling: dict[str, set[str]] = {}
    for each in sorted(photographs, key=lambda each: each.obstacle is not None):
        if pattern := load(each.image):
            group_of[each.image] = _join(each, pattern, groups)
            telling[each.image] = _telling_landmarks(each, pattern)
    eyes = _eyes(groups, photographs)
    known = {each.side for each in photographs if each.side}
    sides = {each.image: _side(each, group_of.get(each.image), known) for each in photographs}
    baselines = {sides[each.image]: each for each in reversed(photographs)}
    with_vessels = Counter(sides[image] for image in group_of)
    # With nothing to compare, the earliest photograph stays the baseline, however poor it is.
    baselines |= {side: group.members[0] for side, group in eyes.items() if with_vessels[side] > 1}

    comparisons = []
    for each in photographs:
        side, group = sides[each.image], group_of.get(each.image)
        baseline = baselines[side]
        same_eye: bool | None = None
        outcome: Change | Blank | None
        if group and group.side and group.side != side:
            same_eye, outcome = False, FELLOW_EYE
        elif each is baseline:
            outcome = None if side or len(baselines) == 1 else each.obstacle or NO_SIDE
        elif group and group is group_of.get(baseline.image):
            same_eye, outcome = True, group.changes[each.image]
        elif (
            each.side
            and baseline.side
            and telling.get(each.image, set()) & telling.get(baseline.image, set())
        ):
            same_eye, outcome = False, OTHER_EYE
        else:
            outcome = each.obstacle or _of_baseline(baseline.obstacle) or CANNOT_TELL
        name = None if each is baseline else baseline.image
        comparisons.append(Comparison(each.image, side, name, same_eye, outcome))
    return comparisons


def _join(photograph: Filed, pattern: VesselPattern, groups: list[_Group]) -> _Group:
    """Add a photograph to the group that it matches, or to a new one."""

    def likeliest_first(group: _Group) -> tuple[bool, int]:
        return len(group.members) == 1, group.members[0].side != photograph.side

    for group in sorted(groups, key=likeliest_first)[:MOST_TRIED]:
        obstacle = photograph.obstacle or _of_baseline(group.members[0].obstacle)
        if match := match_patterns(group.first, pattern):
            change = obstacle or measure_change(group.first, pattern, match)
        elif group.latest is not group.first and match_patterns(group.latest, pattern):
            change = obstacle or FAR_FROM_BASELINE
        else:
            continue
        group.members.append(photograph)
        group.changes[photograph.image], group.latest = change, pattern
        return group
    groups.append(_Group([photograph], pattern, pattern))
    return groups[-1]


def _telling_landmarks(photograph: Filed, pattern: VesselPattern) -> set[str]:
    """Two good photographs of one eye that show the same landmark overlap, and so must match."""
    if not photograph.is_kept or pattern.length_px < ENOUGH_TO_TELL * pattern.field.circle.radius:
        return set()
    return {name for name, seen in (("disc", pattern.disc), ("fovea", pattern.fovea)) if seen}


def _eyes(groups: list[_Group], photographs: Sequence[Filed]) -> dict[str | None, _Group]:
    """Each side goes to the group that has most of its photographs, or else the earliest."""
    place = {each.image: index for index, each in enumerate(photographs)}
    claims = []
    for group in groups:
        for side, count in Counter(each.side for each in group.members).items():
            earliest = min(place[each.image] for each in group.members if each.side == side)
            claims.append(((side is None, -count, earliest), side, group))
    eyes: dict[str | None, _Group] = {}
    for _, side, group in sorted(claims, key=lambda claim: claim[0]):
        if side not in eyes and group not in eyes.values():
            eyes[side], group.side = group, side
    return eyes


def _side(photograph: Filed, group: _Group | None, known: set[str]) -> str | None:
    """A match outweighs a side that was only inferred. A participant's only side fills a blank."""
    if group and group.side and not photograph.side_is_stated:
        return group.side
    if photograph.side or (group and len(group.members) > 1):
        return photograph.side
    return next(iter(known)) if len(known) == 1 else None


def _of_baseline(obstacle: Blank | None) -> Blank | None:
    return Blank(obstacle.code, f"the baseline: {obstacle.text}") if obstacle else None
