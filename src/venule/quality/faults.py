"""Why a photograph is poor, in an operator's words. The gate decides; these measures explain."""

from typing import NamedTuple

import cv2
import numpy as np

from venule.quality.view import SIDE_PX, View


class Scale(NamedTuple):
    usual: float  # in a good photograph
    limit: float  # from here on, the fault is named


SCALES = {
    "dark": Scale(4.5, 3.5),
    "blurred": Scale(-3.6, -4.2),
    "glare": Scale(60, 125),
    "uneven light": Scale(0.45, 1.1),
    "cut off": Scale(0.01, 0.1),
}


def faults(view: View) -> list[str]:
    """Every fault past its limit, in alphabetical order; failing that, the nearest one."""
    severity = {
        fault: (value - SCALES[fault].usual) / (SCALES[fault].limit - SCALES[fault].usual)
        for fault, value in measure_faults(view).items()
    }
    worst, *others = sorted(severity, key=severity.__getitem__, reverse=True)
    return sorted([worst, *(fault for fault in others if severity[fault] >= 1)])


def measure_faults(view: View) -> dict[str, float]:
    gray, inside = view.gray, view.inside
    lit = inside & (view.rgb.max(axis=2) >= 0.08 * np.percentile(view.rgb[inside].max(axis=1), 75))
    green = view.rgb[..., 1] + np.float32(8)
    detail = abs(np.log(_blur(green, lit, 0.6) / _blur(green, lit, 1.5)))[lit]
    shade, light = np.percentile(_blur(gray + np.float32(8), lit, 4)[lit], (8, 92))
    usual_white, most_white = np.percentile(view.rgb[lit].min(axis=1), (50, 96))
    centre = np.argwhere(lit).mean(axis=0) / (SIDE_PX - 1) * 2 - 1
    return {
        "dark": np.log(np.percentile(gray[lit], 70) + 1),
        "blurred": np.log(np.percentile(detail, 90) + 1e-4),
        "glare": most_white - usual_white / 2,
        "uneven light": np.log(light / shade),
        "cut off": float(np.hypot(*centre)),
    }


def _blur(image: np.ndarray, where: np.ndarray, sigma_px: float) -> np.ndarray:
    """A blur into which nothing from outside `where` leaks."""
    weight = where.astype(np.float32)
    total, share = (cv2.GaussianBlur(each, (0, 0), sigma_px) for each in (image * weight, weight))
    return (total + 1e-6) / (share + 1e-6)
