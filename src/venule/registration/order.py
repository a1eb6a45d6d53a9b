"""The order of visits, from their names in a manifest."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

# A reading is tried on all of a study's visits, so a single 25/01 settles which is the day.
DAY_FIRST = ("%d %m %Y", "%d %m %y")
MONTH_FIRST = ("%m %d %Y", "%m %d %y")
UNAMBIGUOUS = (
    *("%Y %m %d", "%d %b %Y", "%d %B %Y", "%d%b%Y", "%d %b %y", "%b %d %Y", "%B %d %Y"),
    *("%Y %m", "%m %Y", "%b %Y", "%B %Y"),
)
OPENING = (r"screen", r"baseline|bl\b|pre|before")  # names that start so come before all others
UNIT_DAYS = {"d": 1, "day": 1, "w": 7, "wk": 7, "week": 7, "m": 30.44, "mo": 30.44, "month": 30.44}
UNIT_DAYS |= {"y": 365.25, "yr": 365.25, "year": 365.25}
DAYS_REMEMBERED = 2**15  # a large study has many times of day, but few days

_NUMBER = r"-?\d+(?:[.,]\d+)?"
_TIME = re.compile(r"[t ]+(\d{1,2}):(\d\d)(?::(\d\d))?[\d.]* ?([ap]m)?(?:z|[+-][\d:]+)?$")


def visit_ranks(visits: Collection[str]) -> list[dict[str, int]]:
    """Each visit's place in time, from 0.

    Numbers, dates and spans such as "week 6" go by their value. Then come names with a number,
    such as "V2", and then the rest, alphabetically. Screening and baseline come first of all.

    Returns:
        One reading, or two if dates could have either the day or the month first.

    Example:
        >>> visit_ranks(["12", "baseline", "2"])
        [{'baseline': 0, '2': 1, '12': 2}]
        >>> len(visit_ranks(["03/04/2021", "04/03/2021"]))
        2
    """
    readings = [
        {visit: date for visit in visits if (date := _date(visit, formats + UNAMBIGUOUS))}
        for formats in (DAY_FIRST, MONTH_FIRST)
    ]
    if not any("/" in visit or "-" in visit for visit in readings[1]):
        readings.pop()  # with dots, the day is always first
    ranks: list[dict[str, int]] = []
    for dates in readings:
        keys = {visit: _key(visit, dates.get(visit)) for visit in visits}
        ordered = sorted(visits, key=lambda visit: (keys[visit], visit))
        rank = {visit: index for index, visit in enumerate(ordered)}
        if len(dates) == max(map(len, readings)) and rank not in ranks:
            ranks.append(rank)
    return ranks


def _key(visit: str, date: tuple[datetime, int] | None) -> tuple:
    text = visit.strip().casefold()
    for place, start in enumerate(OPENING):
        if re.match(start, text):
            return 0, place, _natural(text)
    if re.fullmatch(_NUMBER, text):
        return 1, float(text.replace(",", "."))
    if date:
        return 2, *date
    unit = re.sub(r"[\d\W_]", "", text).removesuffix("s")
    if unit in UNIT_DAYS and len(numbers := re.findall(r"\d+(?:\.\d+)?", text)) == 1:
        return 3, float(numbers[0]) * UNIT_DAYS[unit]
    return 4, not re.search(r"\d", text), _natural(text)


def _natural(text: str) -> list[str | float]:
    """Text and numbers by turns, so that V2 comes before V10."""
    parts = re.split(r"(\d+)", text)
    return [float(part) if index % 2 else part.strip() for index, part in enumerate(parts)]


def _date(visit: str, formats: tuple[str, ...]) -> tuple[datetime, int] | None:
    """The day, and the seconds into it."""
    text, seconds = visit.strip().casefold(), 0
    if time := _TIME.search(text):
        hours, minutes, rest = (int(part or 0) for part in time.groups()[:3])
        hours = hours % 12 + 12 * (time[4] == "pm") if time[4] else hours
        text, seconds = text[: time.start()], 3600 * hours + 60 * minutes + rest
    day = _day(re.sub(r"[\s/.,_-]+", " ", text), formats)
    return (day, seconds) if day else None


@lru_cache(maxsize=DAYS_REMEMBERED)
def _day(text: str, formats: tuple[str, ...]) -> datetime | None:
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(text, each)
    return None
