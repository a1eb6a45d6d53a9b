import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from venule.errors import UsageError
from venule.evaluation.av import score_model
from venule.geometry import Circle
from venule.models import load_model
from venule.training import loop
from venule.training.av.examples import _doubt_false_crossings, _widened
from venule.training.av.recipes import train_paper, train_refined
from venule.training.av.refiner import Refined
from venule.training.av.topology import Topology
from venule.training.export import load_weights
from venule.training.landmarks.recipe import train_landmarks
from venule.training.loop import Run, Task, descend, fit, muon

PLAIN = Topology("none", triplet=False)


class Line(Task):
    name = "line"

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.network = torch.nn.Linear(4, 4)
        self.optimisers = [muon(self.network.parameters(), 0.05)]

    def step(self, rng):
        x = torch.tensor(rng.normal(size=(8, 4)), dtype=torch.float32)
        return descend(self.optimisers[0], {"square": (self.network(x) - x).square().mean()})

    def validate(self):
        return {"fit": -(self.network.weight - torch.eye(4)).square().mean()}


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def kill(name, step, *_):
        if step == 17:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_S", 0)
    run, unbroken, resumed = Run(tmp_path / "a", 40, validations=2), Line(), Line()
    with pytest.raises(KeyboardInterrupt):
        fit(Line(), replace(run, on_step=kill), [], None)
    steps = []
    scores = fit(resumed, replace(run, on_step=lambda _, step, *__: steps.append(step)), [], None)
    assert scores == fit(unbroken, replace(run, out=tmp_path / "b"), [], None)
    assert steps == list(range(18, 41))
    assert torch.equal(resumed.network.weight, unbroken.network.weight)
    assert (tmp_path / "a/line.csv").read_text() == (tmp_path / "b/line.csv").read_text()
    with pytest.raises(UsageError, match="other data or settings"):
        fit(Line(), replace(run, seed=1), [], None)


def test_fine_tuning_gives_a_model_that_loads_runs_and_trains_on(labelled, tmp_path):
    start, out = load_model("av"), tmp_path / "model"
    run = Run(out, 1, learning_rate=1e-4, keep_last=True, command="the command")
    train_refined([labelled], run, PLAIN, start)
    tuned = load_model("av", out)
    assert tuned.card["training"][:-1] == start.card["training"]
    assert tuned.card["terms"] == start.card["terms"]
    assert tuned.checksum != start.checksum
    assert str(tmp_path).encode() not in (out / "model.onnx").read_bytes()
    assert b"site-packages" not in (out / "model.onnx").read_bytes()
    network, image = Refined().eval(), torch.randn(1, 3, 96, 224)
    load_weights(network, tuned)
    assert np.allclose(tuned.run(image.numpy()), network(image).detach(), atol=1e-3)


def test_the_paper_s_recipe_runs_with_all_its_losses(labelled, tmp_path, untrained):
    out = tmp_path / "model"
    train_paper([labelled], Run(out, 1), Topology(feature_network="resnet18"))
    header = (out / "generator.csv").read_text().splitlines()[0]
    assert header.startswith("step,pixel_loss,adversarial_loss,triplet_loss,discriminator_loss")
    settings = json.loads((out / "card.json").read_text())["settings"]
    assert (settings["channels"], settings["field_px"]) == ("rgb", pytest.approx(281, abs=2))
    first = next(score_model(labelled, load_model("av", out), stitch=True))
    assert first["accuracy_all"][1] > 1000
    with pytest.raises(UsageError, match="another recipe"):
        load_weights(Refined(), load_model("av", out))


def test_landmarks_train_from_centres_alone(labelled, tmp_path):
    train_landmarks([labelled], Run(tmp_path / "model", 2, validations=1))
    model = load_model("landmarks", tmp_path / "model")
    assert model.run(np.zeros((1, 3, 192, 192), np.float32)).shape == (1, 5, 192, 192)


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (None, r"no mask for 1 of the images: 1\.png"),
        (np.zeros((50, 60, 3), np.uint8), "is 60 x 50 px; expected 288 x 288"),
        (np.full((288, 288, 3), 255, np.uint8), r"no artery \(red\) or vein \(blue\)"),
    ],
)
def test_faults_are_named_before_anything_is_written(labelled, tmp_path, label, message):
    (labelled / "labels/1.png").unlink()
    if label is not None:
        cv2.imwrite(labelled / "labels/1.png", label)
    with pytest.raises(UsageError, match=message):
        train_refined([labelled], Run(tmp_path / "model", 1), PLAIN)
    assert not (tmp_path / "model").exists()


def test_green_is_a_crossing_only_between_both_trees_and_off_the_disc():
    labels = np.array([[1, 3, 3, 2, 0, 1, 3, 3, 0]], np.uint8)
    assert _doubt_false_crossings(labels, None).tolist() == [[1, 3, 3, 2, 0, 1, 4, 4, 0]]
    assert 3 not in _doubt_false_crossings(labels, Circle(1, 0, 2))


def test_widening_scales_each_tree_s_width():
    cover = np.zeros((80, 80, 4), np.uint8)
    cover[10:16, :, 0] = cover[50:60, :, 1] = 255
    widths_px = _widened(cover, (1.3, 0.87))[:, 40, :2].sum(axis=0) / 255
    assert widths_px == pytest.approx((7.8, 8.7), abs=0.15)  # widths are read to 1/3 px
