"""The 30 topological descriptors: 15 numbers from the bars of each dimension.

Curves are taken on the fixed grey range, so an image's values never depend on its batch.
"""

import cv2
import numpy as np

from venule.quality.persistence import LEVELS, Diagram, diagram

HEAT_SIGMAS = (1.6, 3.2)
HEAT_REACH = 5  # in sigmas; a Gaussian is below 4e-6 of its peak from there on
MEASURES = (
    "entropy",
    "bottleneck",
    "wasserstein1",
    "wasserstein2",
    *(f"landscape{layer}_{norm}" for norm in ("l1", "l2") for layer in (1, 2)),
    "betti_l1",
    "betti_l2",
    *(f"heat{sigma}_{norm}" for norm in ("l1", "l2") for sigma in HEAT_SIGMAS),
    "points",
)
NAMES = tuple(f"h{dimension}_{measure}" for measure in MEASURES for dimension in (0, 1))
# Bars end on whole grey levels, so a landscape bends only on halves.
LANDSCAPE_LEVELS = np.arange(2 * LEVELS - 1) / 2


def descriptors(gray: np.ndarray) -> dict[str, float]:
    """The 30 values of Avilés-Rodríguez et al. 2021, table 1.

    Args:
        gray: Grey levels as uint8, of shape (rows, columns). It is taken as given, not rescaled.

    Returns:
        The value for each of `NAMES`. Distances are in grey levels, and entropies in bits.

    Example:
        >>> pit = np.full((5, 9), 200, np.uint8)
        >>> pit[2, 2], pit[2, 6] = 10, 50
        >>> descriptors(pit)["h0_bottleneck"]  # half the life of the one bar, from 50 to 200
        75.0
    """
    return dict(zip(NAMES, vectorise(diagram(gray)).tolist(), strict=True))


def vectorise(found: Diagram) -> np.ndarray:
    """A diagram's 30 values, in the order of `NAMES`."""
    return np.column_stack([_measures(bars) for bars in found]).ravel()


def betti_curve(bars: np.ndarray) -> np.ndarray:
    """How many bars are alive at each of the 256 grey levels.

    Args:
        bars: Births and deaths as (n, 2) integers, such as a diagram's `h0`.

    Returns:
        The counts, of shape (256,).

    Example:
        >>> betti_curve(np.array([[1, 4], [2, 3]]))[:5].tolist()
        [0, 1, 2, 1, 0]
    """
    born, dead = (np.bincount(ends, minlength=LEVELS) for ends in bars.T)
    return np.cumsum(born - dead)


def landscapes(bars: np.ndarray, layers: int = 2) -> np.ndarray:
    """The first landscape layers at `LANDSCAPE_LEVELS`, which are half a grey level apart.

    Args:
        bars: Births and deaths as (n, 2) integers, such as a diagram's `h0`.
        layers: How many, from the highest down.

    Returns:
        Their heights in grey levels, of shape (layers, 511).

    Example:
        >>> landscapes(np.array([[0, 100], [20, 40]])).max(axis=1).tolist()
        [50.0, 10.0]
    """
    remaining = bars[np.lexsort((-bars[:, 1], bars[:, 0]))]
    tents = [np.zeros((layers, len(LANDSCAPE_LEVELS)))]
    # A bar that lies inside k others stays below layer k: peel off only the outermost bars.
    for _ in range(layers):
        outermost = np.diff(np.maximum.accumulate(remaining[:, 1]), prepend=-1) > 0
        birth, death = remaining[outermost].T[..., None]
        tents.append(np.minimum(LANDSCAPE_LEVELS - birth, death - LANDSCAPE_LEVELS))
        remaining = remaining[~outermost]
    return np.sort(np.concatenate(tents), axis=0)[: -layers - 1 : -1]


def _heat(bars: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian on each point less one on its mirror image, over the levels that they reach."""
    reach = int(np.ceil(HEAT_REACH * sigma))
    low, high = max(bars.min() - reach, 0), min(bars.max() + reach + 1, LEVELS)
    side = high - low
    counts = np.bincount((bars - low) @ (side, 1), minlength=side * side).reshape(side, side)
    kernel = cv2.getGaussianKernel(2 * reach + 1, sigma, cv2.CV_32F)
    signed = (counts - counts.T).astype(np.float32)
    return cv2.sepFilter2D(signed, -1, kernel, kernel, borderType=cv2.BORDER_CONSTANT)


def _measures(bars: np.ndarray) -> list[float]:
    if not len(bars):
        return [0.0] * len(MEASURES)
    lifetimes = bars[:, 1] - bars[:, 0]
    shares = lifetimes / lifetimes.sum()
    costs = lifetimes / 2  # the way to the diagonal
    layers = landscapes(bars)
    left, right = layers[:, :-1], layers[:, 1:]
    betti = betti_curve(bars)
    heats = [_heat(bars, sigma) for sigma in HEAT_SIGMAS]
    return [
        shares @ np.log2(1 / shares),
        costs.max(),
        costs.sum(),
        np.sqrt(costs @ costs),
        *layers.sum(axis=1) / 2,
        *np.sqrt((left**2 + left * right + right**2).sum(axis=1) / 6),  # exact on straight pieces
        betti.sum(),
        np.sqrt(betti @ betti),
        *(cv2.norm(heat, norm) for norm in (cv2.NORM_L1, cv2.NORM_L2) for heat in heats),
        len(bars),
    ]
