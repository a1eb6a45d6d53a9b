"""A smooth map from one photograph's pixels to another's, and its fit to points and lines.

It is a quadratic, for the curve of the retina, plus a grid of Gaussian bumps, for what the optics
of the eye and the camera add. Points are complex: x + iy.
"""

from dataclasses import dataclass, replace

import numpy as np

from venule.geometry import Circle

# Chosen on the training pairs of FIRE. With the quadratic alone, the error of views that overlap
# little is 2.5 px for 1.5; more bumps gain nothing.
BUMPS = np.linspace(-1, 1, 9)  # their centres along each axis, in radii of the field
# How far each term is expected to stray from a turn, a zoom and a shift, in radii of the field.
SPREADS = np.array([1, 0.03, 0.03, 0.02, 0.02, 0.02, *[0.004] * len(BUMPS) ** 2])
INVERSE_STEPS = 8


@dataclass(frozen=True, eq=False)
class Warp:
    """Call it on complex points of the source photograph to get those of the target."""

    source: Circle  # its field of view
    shift: complex  # it roughly maps p to shift + factor * p
    factor: complex
    coefficients: np.ndarray  # complex, one for each of `terms`: what it adds to that

    @classmethod
    def similarity(cls, source: Circle, shift: complex, factor: complex) -> Warp:
        """The map from p to `shift + factor * p`."""
        return cls(source, shift, factor, np.zeros(len(SPREADS), complex))

    @property
    def radius_px(self) -> float:
        """The radius of the source's field, in the target's pixels."""
        return abs(self.factor) * self.source.radius

    def __call__(self, points: np.ndarray, terms: np.ndarray | None = None) -> np.ndarray:
        """`terms` spares computing `self.terms(points)` again."""
        terms = self.terms(points) if terms is None else terms
        added = terms @ self.coefficients.real + 1j * (terms @ self.coefficients.imag)
        return self.shift + self.factor * points + added

    def inverse(self, points: np.ndarray) -> np.ndarray:
        """Points of the target in the source's pixels. It holds in and near the source's field."""
        found = (points - self.shift) / self.factor
        for _ in range(INVERSE_STEPS):
            found = found + (points - self(found)) / self.factor
        return found

    def terms(self, points: np.ndarray) -> np.ndarray:
        """(n, terms): 1, x, y, x², xy, y², and the bumps."""
        x = (points.real - self.source.x) / self.source.radius
        y = (points.imag - self.source.y) / self.source.radius
        spacing = BUMPS[1] - BUMPS[0]
        across, down = (np.exp(-0.5 * ((at[:, None] - BUMPS) / spacing) ** 2) for at in (x, y))
        bumps = (across[:, :, None] * down[:, None, :]).reshape(len(x), len(BUMPS) ** 2)
        return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y, bumps])

    def fitted(
        self,
        points: np.ndarray,
        terms: np.ndarray,
        targets: np.ndarray,
        normals: np.ndarray,
        errors_px: np.ndarray,
    ) -> Warp:
        """The likeliest warp that takes each point onto a line. Far from all, it bends little.

        Args:
            points: In the source.
            terms: Theirs.
            targets: A point of each one's line, in the target.
            normals: Unit numbers across those lines.
            errors_px: The standard deviation to expect of each distance.
        """
        across = normals / errors_px
        distances = ((targets - self.shift - self.factor * points) * across.conj()).real
        design = np.hstack([terms * across.real[:, None], terms * across.imag[:, None]])
        prior = np.diag(np.tile(SPREADS * self.radius_px, 2) ** -2)
        x, y = np.linalg.solve(design.T @ design + prior, design.T @ distances).reshape(2, -1)
        return replace(self, coefficients=x + 1j * y)
