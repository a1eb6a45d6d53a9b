"""The columns that say how sure the main measures are."""

from collections.abc import Sequence

from venule.biomarkers.biomarker import Biomarker, Value
from venule.biomarkers.eye import Eye
from venule.biomarkers.uncertainty import METHOD, expected_error
from venule.reasons import Blank

GROUP = "Standard errors"


def standard_error(measure: Biomarker) -> Biomarker:
    def in_its_unit(eye: Eye) -> Value:
        assert measure.uncertainty
        if isinstance(value := measure.value(eye), Blank):
            return value
        return value * expected_error(eye, measure.uncertainty).standard

    title = measure.columns[0].title
    return Biomarker(
        f"{measure.name}_se",
        measure.unit,
        f"Standard error of {measure.name}: the standard deviation to expect over repeat "
        "photographs like this one",
        in_its_unit,
        title=f"{title}, standard error",
        group=GROUP,
        method=METHOD,
        in_every_unit=measure.in_every_unit,
        uncertainty=measure.uncertainty,
        error_of=measure.name,
        needs_photograph=True,
    )


def largest_error(measures: Sequence[Biomarker]) -> Biomarker:
    def percent(eye: Eye) -> float:
        uncertainties = (each.uncertainty for each in measures if each.uncertainty)
        return 100 * max(expected_error(eye, each).total for each in uncertainties)

    return Biomarker(
        "expected_error_percent",
        "%",
        "The largest expected error, bias included, of CRAE, CRVE and AVR. It is given even where "
        "it leaves them blank",
        percent,
        title="Expected error",
        group=GROUP,
        method=METHOD,
        needs_photograph=True,
    )
