"""Vessel density in the ETDRS grid around the fovea. Its central circle has too few vessels."""

from dataclasses import dataclass, replace

import numpy as np

from venule.biomarkers.density import density
from venule.biomarkers.eye import Eye, once_per_eye
from venule.biomarkers.regions import Region

DISC_FOVEA_MM = 4.76  # about the mean in adults; it sizes the grid
RINGS_MM = {"inner": (0.5, 1.5), "outer": (1.5, 3)}  # radii
QUADRANTS = {"temporal": 1, "superior": 1j, "nasal": -1, "inferior": -1j}  # seen from the fovea
METHOD = (
    "Vessel density was also taken in the ETDRS grid, centred on the fovea, turned to the disc, "
    f"and sized by taking the disc-fovea distance as {DISC_FOVEA_MM} mm."
)


@dataclass(frozen=True)
class Subfield(Region):
    """A ring of the grid, or one quadrant of it."""

    ring: str
    quadrant: str = ""

    @property
    def described(self) -> str:
        return "the {} ({} to {} mm from the fovea)".format(self.title, *RINGS_MM[self.ring])

    def contains(self, eye: Eye, points: np.ndarray) -> np.ndarray:
        places_mm = _from_fovea_mm(eye, points)
        nearest, farthest = RINGS_MM[self.ring]
        inside = (abs(places_mm) >= nearest) & (abs(places_mm) < farthest)
        if not self.quadrant:
            return inside
        turned = places_mm / QUADRANTS[self.quadrant]
        return inside & (turned.real > abs(turned.imag))

    def mask(self, eye: Eye) -> np.ndarray:
        rows, columns, points = _grid_pixels(eye)
        mask = np.zeros(eye.seen.shape, np.uint8)
        mask[rows, columns] = self.contains(eye, points)
        return mask


def _from_fovea_mm(eye: Eye, points: np.ndarray) -> np.ndarray:
    """The real part runs away from the disc, and the imaginary part up the photograph."""
    places_mm = ((points - eye.centre) / eye.to_fovea - 1) * DISC_FOVEA_MM
    return places_mm.conj() if eye.to_fovea.real > 0 else places_mm


@once_per_eye
def _grid_pixels(eye: Eye) -> tuple[slice, slice, np.ndarray]:
    """The canvas's rows and columns around the grid, and those pixels in the photograph."""
    fovea = eye.canvas.from_photo(eye.centre + eye.to_fovea)
    reach = RINGS_MM["outer"][1] / DISC_FOVEA_MM * abs(eye.to_fovea) / eye.canvas.pixel_px + 1
    rows, columns = (
        slice(*np.clip([int(middle - reach), int(middle + reach)], 0, size))
        for middle, size in zip((fovea.imag, fovea.real), eye.seen.shape, strict=True)
    )
    return rows, columns, eye.canvas.to_photo(np.r_[columns] + 1j * np.r_[rows][:, None])


SUBFIELDS = (
    *(Subfield(f"etdrs_{ring}", f"ETDRS {ring} ring", ring) for ring in RINGS_MM),
    *(
        Subfield(f"etdrs_{ring}_{quadrant}", f"ETDRS {ring} {quadrant} subfield", ring, quadrant)
        for ring in RINGS_MM
        for quadrant in QUADRANTS
    ),
)
ETDRS = tuple(replace(density("vessel", each), group="ETDRS", method=METHOD) for each in SUBFIELDS)
