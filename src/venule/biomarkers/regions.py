"""The parts of the retina over which measures are taken."""

from dataclasses import dataclass

import numpy as np

from venule.biomarkers.eye import Eye


@dataclass(frozen=True)
class Region:
    """All that is in view. Its subclasses narrow that down."""

    name: str  # as in a column's name
    title: str

    @property
    def described(self) -> str:
        return self.title

    def column(self, *parts: str) -> str:
        """The name of a measure in this region."""
        return "_".join(filter(None, (*parts, self.name)))

    def titled(self, measure: str) -> str:
        return f"{measure}, {self.title}" if self.name else measure

    def contains(self, eye: Eye, points: np.ndarray) -> np.ndarray:
        """Which of the complex points lie in it."""
        return np.ones(points.shape, bool)

    def mask(self, eye: Eye) -> np.ndarray | None:
        """`contains` for every pixel of the eye's canvas, as uint8. None stands for all."""
        return None


@dataclass(frozen=True)
class Zone(Region):
    """A ring around the disc."""

    inner: float  # disc radii from the disc's centre
    outer: float

    @property
    def described(self) -> str:
        return f"{self.title} ({self.inner} to {self.outer} disc radii from the disc's centre)"

    def contains(self, eye: Eye, points: np.ndarray) -> np.ndarray:
        radii = eye.radii(points)
        return (radii >= self.inner) & (radii <= self.outer)

    def mask(self, eye: Eye) -> np.ndarray:
        x, y = _offsets_from(eye, eye.centre)
        radius = eye.radius_px / eye.canvas.pixel_px
        outside_inner = x * x >= (self.inner * radius) ** 2 - y * y
        inside_outer = x * x <= (self.outer * radius) ** 2 - y * y
        return (outside_inner & inside_outer).view(np.uint8)


@dataclass(frozen=True)
class Half(Region):
    """One side of the line through disc and fovea."""

    above: bool

    @property
    def described(self) -> str:
        return f"the half {'above' if self.above else 'below'} the line from disc to fovea"

    def contains(self, eye: Eye, points: np.ndarray) -> np.ndarray:
        # Looking from the disc to the fovea.
        leftwards = ((points - eye.centre) * eye.to_fovea.conjugate()).imag < 0
        return leftwards if self.above == (eye.to_fovea.real > 0) else ~leftwards

    def mask(self, eye: Eye) -> np.ndarray:
        x, y = _offsets_from(eye, eye.centre)
        aside = eye.centre + 1j * eye.to_fovea
        inwards = eye.canvas.from_photo(aside) - eye.canvas.from_photo(eye.centre)
        if not self.contains(eye, np.array(aside)):
            inwards = -inwards
        return (x * inwards.real > -y * inwards.imag).view(np.uint8)


@dataclass(frozen=True)
class Pole(Region):
    """What a photograph shows whether it is centred on the disc or on the macula."""

    @property
    def described(self) -> str:
        return f"the {self.title} (within one disc-fovea distance of the point between the two)"

    def contains(self, eye: Eye, points: np.ndarray) -> np.ndarray:
        return abs(points - eye.centre - eye.to_fovea / 2) <= abs(eye.to_fovea)

    def mask(self, eye: Eye) -> np.ndarray:
        x, y = _offsets_from(eye, eye.centre + eye.to_fovea / 2)
        return (x * x <= (abs(eye.to_fovea) / eye.canvas.pixel_px) ** 2 - y * y).view(np.uint8)


def _offsets_from(eye: Eye, point: complex) -> tuple[np.ndarray, np.ndarray]:
    """The canvas's x as a row and its y as a column: far cheaper than a point for each pixel."""
    rows, columns = eye.canvas.layers["view"].shape
    centre = eye.canvas.from_photo(point)
    x = np.arange(columns, dtype=np.float32) - np.float32(centre.real)
    y = np.arange(rows, dtype=np.float32) - np.float32(centre.imag)
    return x, y[:, None]


WHOLE_FIELD = Region("", "the field")
ZONE_B = Zone("zone_b", "zone B", 2, 3)
ZONE_C = Zone("zone_c", "zone C", 2, 5)
UPPER = Half("upper", "upper half", above=True)
LOWER = Half("lower", "lower half", above=False)
POLE = Pole("pole", "posterior pole")
