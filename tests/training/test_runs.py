import json
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

import onnx

from venule.errors import UsageError
from venule.evaluation.av import score_model
from venule.models import Model, load_model
from venule.training import eight_bits, loop
from venule.training.av import recipes, refiner
from venule.training.av.examples import VesselFolders, load_examples, widened, with_kinds_of
from venule.training.av.patches import stretched_across
from venule.training.av.recipes import PREPARATION, RefinedRecipe, train_paper, train_refined
from venule.training.av.refiner import Refined
from venule.training.av.sizes import Batch, Size
from venule.training.av.topology import Topology
from venule.training.export import export_network, load_weights
from venule.training.landmarks.recipe import train_landmarks
from venule.training.loop import TrainingRun, TrainingTask, descend, fit, muon
from venule.training.unet import UNet

PLAIN = RefinedRecipe(Topology("none", triplet=False))


class Line(TrainingTask):
    name = "line"

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.network = torch.nn.Linear(4, 4)
        self.optimisers = [
            muon(self.network.parameters(), TrainingRun(Path(), 1, learning_rate=0.05))
        ]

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
    run, unbroken, resumed = TrainingRun(tmp_path / "a", 40, validations=2), Line(), Line()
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


def test_fine_tuning_gives_a_model_that_loads_runs_and_trains_on(labelled, tmp_path, monkeypatch):
    monkeypatch.setattr(recipes, "CALIBRATION_PATCHES", 1)
    monkeypatch.setattr(eight_bits, "MOST_ERROR", 1)  # drawn eyes are all doubt
    start, out = load_model("av"), tmp_path / "model"
    run = TrainingRun(out, 1, learning_rate=1e-4, keep_last=True, command="the command")
    train_refined(VesselFolders([labelled]), run, PLAIN, start)
    tuned = load_model("av", out)
    assert tuned.card["training"][:-1] == start.card["training"]
    assert tuned.card["terms"] == start.card["terms"]
    assert tuned.checksum != start.checksum
    assert str(tmp_path).encode() not in (out / "model.onnx").read_bytes()
    assert b"site-packages" not in (out / "model.onnx").read_bytes()
    network, image = Refined().eval(), torch.randn(1, 3, 96, 224)
    load_weights(network, tuned)
    assert tuned.network_path.name == "model-int8.onnx"
    assert load_model("av", out, "cuda").network_path.name == "model.onnx"
    assert abs(tuned.run(image.numpy()) - network(image).detach().numpy()).mean() < 0.03
    # Without VNNI, a CPU sums two products of a weight and a byte in 16 bits.
    stored = map(onnx.numpy_helper.to_array, onnx.load(tuned.network_path).graph.initializer)
    assert 2 * 255 * max(int(abs(each).max()) for each in stored if each.dtype == np.int8) < 2**15


def test_a_wider_network_starts_out_as_the_narrower_one(tmp_path):
    narrow, wide = UNet(3, 2, (4, 6)).eval(), UNet(3, 2, (6, 12)).eval()
    export_network(narrow, tmp_path, side_px=16)
    load_weights(wide, Model(tmp_path, {}))
    images = torch.randn(1, 3, 16, 16)
    assert torch.allclose(wide(images), narrow(images), atol=1e-5)
    with pytest.raises(UsageError, match="another recipe"):
        load_weights(UNet(3, 2, (4, 4)), Model(tmp_path, {}))


def test_each_unlabelled_folder_counts_as_much_as_a_labelled_one(labelled, retina_path, tmp_path):
    for name in ("one/a.jpg", "two/a.jpg", "two/b.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(retina_path, tmp_path / name)
    (tmp_path / "one/broken.jpg").write_text("no photograph")
    cv2.imwrite(tmp_path / "one/blurred.png", cv2.blur(cv2.imread(retina_path), (61, 61)))
    folders = VesselFolders([labelled], [tmp_path / "one", tmp_path / "two"])
    training, held = load_examples(folders, PREPARATION, load_model("av"))
    assert len(held) == 1
    assert [each.weight for each in training] == [1, 1, 2, 1, 1]
    assert all(0.02 < share < 0.1 for share in training[2].cover[..., :2].mean(axis=(0, 1)) / 255)
    with pytest.raises(UsageError, match="give --from or --teacher"):
        load_examples(folders, PREPARATION)


def test_a_pupil_of_another_size_inherits_its_teacher_s_terms_and_history(
    labelled, retina_path, tmp_path, monkeypatch
):
    monkeypatch.setattr(recipes, "write_eight_bit_copy", lambda *_: None)
    monkeypatch.setattr(refiner, "WIDE_PATCH_PX", 64)
    (tmp_path / "more").mkdir()
    shutil.copy(retina_path, tmp_path / "more")
    folders, teacher = VesselFolders([labelled], [tmp_path / "more"]), load_model("av")
    recipe = replace(PLAIN, size=Size((4, 4), (4, 4), blocks=2, passes=3), batch=Batch(8, 64))
    run = TrainingRun(tmp_path / "model", 4, validations=1)
    train_refined(folders, run, recipe, teacher=teacher)
    card = load_model("av", run.out).card
    assert (card["terms"], card["training"][:-1]) == (
        teacher.card["terms"],
        teacher.card["training"],
    )
    with pytest.raises(UsageError, match="other data or settings"):
        train_refined(replace(folders, rough=[labelled]), run, recipe, teacher=teacher)
    other_scale = Model(tmp_path, {"settings": {"channels": "rgb", "field_px": 540}})
    with pytest.raises(UsageError, match="cannot teach"):
        train_refined(folders, run, recipe, teacher=other_scale)


@pytest.mark.parametrize(("batch", "message"), [((6, 320), "4 patches"), ((4, 300), "32 px")])
def test_a_batch_must_suit_the_networks(batch, message):
    with pytest.raises(UsageError, match=message):
        Batch(*batch)


def test_labels_of_vessels_alone_need_others_beside_them(labelled):
    for path in (labelled / "labels").iterdir():
        cv2.imwrite(path, cv2.imread(path).max(axis=2))
    with pytest.raises(UsageError, match=r"no artery \(red\) or vein \(blue\)"):
        load_examples(VesselFolders([labelled]), PREPARATION)


def test_a_stretch_moves_edges_and_labels_together_and_leaves_the_contrast():
    cover = np.zeros((64, 64, 4), np.uint8)
    cover[28:36, :, 0] = 255
    rgb = cv2.merge([200 - cover[..., 0] // 3] * 3)
    widths_px = []
    for seed in range(20):
        stretched, labels = stretched_across(np.random.default_rng(seed), rgb, cover)
        widths_px.append(labels[:, 32, 0].sum() / 255)
        assert stretched[32, 32, 1] == 115
        assert (200 - stretched[:, 32, 1].clip(115, 200)).sum() / 85 == pytest.approx(
            widths_px[-1], abs=0.1
        )
    assert min(widths_px) < 7.5 < 8.5 < max(widths_px)


def test_the_paper_s_recipe_runs_with_all_its_losses(labelled, tmp_path, untrained):
    out = tmp_path / "model"
    train_paper([labelled], TrainingRun(out, 1), Topology(feature_network="resnet18"))
    header = (out / "generator.csv").read_text().splitlines()[0]
    assert header.startswith("step,pixel_loss,adversarial_loss,triplet_loss,discriminator_loss")
    assert "true_judged_right,generated_judged_right,shuffled_judged_right" in header
    settings = json.loads((out / "card.json").read_text())["settings"]
    assert (settings["channels"], settings["field_px"]) == ("rgb", pytest.approx(281, abs=2))
    first = next(score_model(labelled, load_model("av", out), stitch=True))
    assert first["accuracy_all"][1] > 1000
    with pytest.raises(UsageError, match="another recipe"):
        load_weights(Refined(), load_model("av", out))


def test_landmarks_train_from_centres_alone(labelled, tmp_path):
    train_landmarks([labelled], TrainingRun(tmp_path / "model", 2, validations=1))
    model = load_model("landmarks", tmp_path / "model")
    assert model.run(np.zeros((1, 3, 192, 192), np.float32)).shape == (1, 5, 192, 192)


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (None, r"no mask for 1 of the images: 1\.png"),
        (np.zeros((50, 60, 3), np.uint8), "is 60 x 50 px; expected 288 x 288"),
        (np.zeros((288, 288, 3), np.uint8), r"1\.png has no vessel"),
    ],
)
def test_faults_are_named_before_anything_is_written(labelled, tmp_path, label, message):
    (labelled / "labels/1.png").unlink()
    if label is not None:
        cv2.imwrite(labelled / "labels/1.png", label)
    with pytest.raises(UsageError, match=message):
        train_refined(VesselFolders([labelled]), TrainingRun(tmp_path / "model", 1), PLAIN)
    assert not (tmp_path / "model").exists()


def test_widening_scales_each_tree_s_width():
    cover = np.zeros((80, 80, 4), np.uint8)
    cover[10:16, :, 0] = cover[50:60, :, 1] = 255
    widths_px = widened(cover, (1.3, 0.87))[:, 40, :2].sum(axis=0) / 255
    assert widths_px == pytest.approx((7.8, 8.7), abs=0.15)  # widths are read to 1/3 px


def test_vessels_of_unknown_kind_are_widened_by_the_mean_factor():
    cover = np.zeros((40, 40, 4), np.uint8)
    cover[15:25, :, 3] = 255
    assert widened(cover, (0.9, 0.7))[:, 20].sum(axis=0) / 255 == pytest.approx(
        (0, 0, 0, 8), abs=0.15
    )


def test_rough_strokes_give_their_kinds_and_not_their_widths():
    rough, drawn = np.zeros((2, 80, 20, 4), np.uint8)
    rough[12, :, 0] = rough[30:46, :, 1] = 255  # far too thin, and far too wide
    drawn[10:16, :, 1] = drawn[35:42, :, 3] = drawn[70:72, :, 0] = 255
    widths_px = with_kinds_of(rough, drawn)[:, 10].sum(axis=0) / 255
    assert widths_px.tolist() == [6, 7, 0, 2]


def test_a_model_draws_a_rough_folder_again_but_for_its_validation_part(labelled):
    plain, held = load_examples(VesselFolders([labelled]), PREPARATION)
    folders = VesselFolders([labelled], rough=[labelled])
    redrawn, still_held = load_examples(folders, PREPARATION, load_model("av"))
    assert not np.array_equal(redrawn[0].cover, plain[0].cover)
    assert np.array_equal(still_held[0].cover, held[0].cover)
    with pytest.raises(UsageError, match="give --from"):
        load_examples(folders, PREPARATION)


def test_a_rough_label_must_have_a_vessel_too(labelled):
    paths = list((labelled / "labels").iterdir())
    cv2.imwrite(min(set(paths) - loop.held_out(paths)), np.zeros((288, 288, 3), np.uint8))
    with pytest.raises(UsageError, match="has no vessel"):
        load_examples(VesselFolders([labelled], rough=[labelled]), PREPARATION, load_model("av"))


def test_a_cpu_without_bfloat16_orthogonalises_in_float32(monkeypatch):
    calls = []
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    monkeypatch.setattr(
        loop.timm_muon,
        "zeropower_via_newtonschulz",
        lambda update, *_, **options: calls.append(options["dtype"]) or update,
    )
    Line().step(np.random.default_rng(0))
    assert calls == [torch.float32]
