import numpy as np
import pytest
from registration.eyes import CENTRE, eye, pose

from venule.errors import UsageError
from venule.evaluation import registration
from venule.registration.matching import match_patterns


def test_each_pair_is_scored_by_its_mean_distance(tmp_path, monkeypatch):
    monkeypatch.setattr(registration, "register", match_patterns)
    eyes = {"a": eye(), "b": eye(0, 1), "c": eye(1)}
    lines = ["pair,image_a,image_b,x_a,y_a,x_b,y_b", "P2,a,c,1,2,3,4"]
    for point, slip in ((CENTRE, 0), (CENTRE + 80j, 6)):
        moved = pose(2, 1, 7j)(np.array(point))
        lines.append(f"P1,a,b,{point.real + slip},{point.imag},{moved.real},{moved.imag}")
    (path := tmp_path / "points.csv").write_text("\n".join(lines))
    scores = {
        each.pair: each.error_px for each in registration.score_control_points(path, eyes.get)
    }
    assert scores == {"P1": pytest.approx(3, abs=0.3), "P2": None}
    path.write_text("\n".join([*lines, "P3,a,b,1,,3,4"]))
    with pytest.raises(UsageError, match="line 5: a control point has a blank"):
        registration.score_control_points(path, eyes.get)
