"""CPU time of every feature, through Python and the command, and of the peers in the same run.

    python benchmarks/speed.py DATA [--peers FOLDER] [--paper-model FOLDER] [--count 200]
        [--eyes 10000]

The peers' folder holds one virtual environment for each: pvbm, vascx, fundusprep and giotto-tda.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from importlib.util import find_spec
from itertools import cycle, product
from pathlib import Path

import biomarkers_speed
import cv2
import numpy as np
import quality_speed
import reading_speed
import review_speed

import venule
from venule.analysis import Facts, Settings
from venule.analysis.findings import graded, with_anatomy
from venule.analysis.route import conclude, traced
from venule.analysis.storage import load_analysis, save_analysis
from venule.anatomy.appearance import describe_appearance
from venule.anatomy.landmarks import find_landmarks
from venule.anatomy.vessels import segment
from venule.biomarkers.catalogue import BY_NAME
from venule.biomarkers.uncertainty import LIMITS, expected_error
from venule.cohort.execution.worker import KEEP_MEMORY, ONE_THREAD
from venule.cohort.store.paths import analysis_path
from venule.drawing.pictures import write_jpeg
from venule.field import crop_to_field
from venule.io.images import read_photograph
from venule.labels import encode_mask
from venule.models import load_model
from venule.quality import assess
from venule.report import write_assets

SETS = {"drive": "av/drive/test/images", "full-size": "full-size"}
OWN = venule.Biomarker("segments", "", "A user's.", lambda eye: len(eye.trees.artery.segments))


def step_seconds(paths, scratch):
    """Mean CPU seconds of each step of one photograph, after a first one to warm up."""
    settings = Settings()
    models, seconds = settings.models(), defaultdict(list)

    def timed(step, work, *arguments):
        start = time.process_time()
        result = work(*arguments)
        seconds[step].append(time.process_time() - start)
        return result

    for path in [paths[0], *paths]:
        photo = timed("Decoding", read_photograph, path)
        retina = timed("Field and crop", crop_to_field, photo.rgb)
        timed("Quality", assess, retina, models["quality"])
        landmarks = timed("Landmarks", find_landmarks, retina, models["landmarks"])
        vessels = timed("Vessel network", segment, retina, models["av"], landmarks.disc)
        labels = timed("Labels at full size", getattr, vessels, "labels")
        timed("Appearance", describe_appearance, retina, vessels, landmarks.disc)
        findings = with_anatomy(graded(photo, settings), settings)
        eye = timed("Trees and biomarkers", conclude, path.name, findings, Facts(), settings)
        timed("Storing the eye", save_analysis, eye, "", scratch / "eye.zip")
        timed("Reopening it", load_analysis, scratch / "eye.zip")
        timed("Mask", encode_mask, labels)
        timed("Overlay", lambda eye=eye: write_jpeg(eye.overlay(), scratch / "overlay.jpg"))
        timed("Report's pictures", write_assets, eye, scratch)
        timed("`venule.analyze()`", venule.analyze, path)
        timed("Of that, trunks and standard errors", standard_errors, traced(eye, eye.anatomy))
        timed("With a user's biomarker", lambda path=path: venule.analyze(path, biomarkers=[OWN]))
        timed("`venule.register()`", venule.register, eye, venule.analyze(turned(photo.rgb)))
    return {step: np.mean(each[1:]) for step, each in seconds.items()}


def standard_errors(eye):
    return [expected_error(eye, BY_NAME[name].uncertainty) for name in LIMITS]


def turned(rgb):
    """Another photograph of the same eye, as far as the time to register it goes."""
    rows, columns = rgb.shape[:2]
    return cv2.warpAffine(rgb, cv2.getRotationMatrix2D((columns / 2, rows / 2), 4, 0.97), None)


def run(*arguments):
    """CPU seconds of a new Python process and its workers, and seconds on the clock."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    env = {key: value for key, value in os.environ.items() if key not in ONE_THREAD | KEEP_MEMORY}
    env["PYTHONPATH"] = str(Path(__file__).parent)  # for --biomarker
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, env=env)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - start


def command(*arguments):
    return run("-m", "venule", *arguments)


def command_seconds(paths, count, scratch):
    """For one photograph, the whole; for `count` copies of the set, each photograph's share."""
    many, out = scratch / "many", scratch / "out"
    many.mkdir()
    for index, path in zip(range(count), cycle(paths)):
        shutil.copyfile(path, many / f"{index}{path.suffix}")
    call = "import sys, venule; venule.{}(sys.argv[1]{})"
    one = {
        "`venule analyze`, one photograph": command("analyze", paths[0], "-o", scratch / "one"),
        "`venule.analyze()`, one photograph": run("-c", call.format("analyze", ""), paths[0]),
    }
    cohort = {
        "`venule analyze`": command("analyze", many, "-o", out),
        "the same again": command("analyze", many, "-o", out),
        "the same with `--biomarker`": command(
            "analyze", many, "-o", out, "--biomarker", "speed:OWN"
        ),
        "`venule report`": command("report", out),
        "`venule quality`": command("quality", many, "-o", scratch / "grades"),
        "`venule.analyze_folder(quality_only=True)`": run(
            "-c", call.format("analyze_folder", ", quality_only=True"), many
        ),
    }
    return one | {f"{name}, each of {count}": np.divide(cohort[name], count) for name in cohort}


def edit_seconds(path, scratch):
    venule.analyze_folder(path, scratch / "edited", jobs=1)
    return review_speed.time_edits(scratch / "edited", path.name)["swap"]


def changes_seconds(data, eyes):
    """One real pair of visits, stored under the names of so many participants."""
    visits = [data / "repeats/ridb/test/images" / name for name in ("01_1.jpg", "01_2.jpg")]
    with tempfile.TemporaryDirectory() as scratch:
        out, manifest = Path(scratch, "out"), Path(scratch, "manifest.csv")
        lines = (f"{path.name},p,{visit}" for visit, path in enumerate(visits, 1))
        manifest.write_text("\n".join(["image,participant,visit", *lines]))
        venule.analyze_folder(visits, out, manifest=manifest, jobs=1)
        review_speed.multiply(out, eyes)
        for index, path in product(range(1, eyes), visits):
            (copy := analysis_path(out, f"{index}-{path.name}")).parent.mkdir(exist_ok=True)
            copy.hardlink_to(analysis_path(out, path.name))
        first, again = (command("report", out)[0] for _ in range(2))
        assert (out / "changes.csv").read_text().lower().count(",true,") == eyes
    return {
        f"`changes.csv` for {eyes:,} eyes, with the other tables and the report": first,
        "the same again": again,
    }


def training_step_seconds(data):
    """One step of each stage of the default recipe, on one thread."""
    import torch

    from venule.training.av import recipes as av
    from venule.training.loop import TrainingRun

    parts = av.load_examples(av.VesselFolders([data / "av/drive/train"]), av.PREPARATION)
    network, run = av.Refined().to(memory_format=torch.channels_last), TrainingRun(Path(), 100)
    rng = np.random.default_rng(0)
    tasks = (
        av.SegmenterTask(network.segmenter, *parts, run, av.Batch(), trained=True),
        av.RefinerTask(network, *parts, run, av.Batch(), av.Topology("none", triplet=False)),
    )
    for task in tasks:
        task.begin(first_step=0)
    return {task.name: quality_speed.cpu_seconds(task.train().step, [rng] * 8, 1) for task in tasks}


def stitched_seconds(paths, model):
    """TR-GAN's inference, which works in the photograph's own pixels."""
    from venule.anatomy.vessels import PATCH_PX, patch_corners

    patch = np.zeros((1, 3, PATCH_PX, PATCH_PX), np.float32)
    patches = np.mean([len(patch_corners(read_photograph(path).rgb.shape[:2])) for path in paths])
    retinas = [crop_to_field(read_photograph(path).rgb) for path in paths[:2]]
    scaled = quality_speed.cpu_seconds(
        lambda retina: segment(retina, model, None, stitch=True), retinas, 1
    )
    return patches * quality_speed.cpu_seconds(model.run, [patch] * 10, 1), scaled


def table(header, rows):
    print("\n|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def peer_rows(data, peers, whole_s):
    python = {each.name: each / "bin/python" for each in peers.iterdir()}
    marks = biomarkers_speed.compare(data, python["pvbm"], python["vascx"])
    ours, pvbm, vascx = (marks[name]["seconds"] for name in ("venule", "PVBM", "VascX"))
    for name, seconds in whole_s.items():
        yield f"File to finished report, {name}", seconds, "PVBM, one mask", pvbm
    yield "Biomarkers from a 1024 px mask", ours, "PVBM", pvbm
    yield "Biomarkers from a 1024 px mask", ours, "VascX", vascx
    for case, each in reading_speed.compare(data, python["fundusprep"]).items():
        yield f"Decoding and field: {case}", each["venule_s"], "fundusprep", each["fundusprep_s"]
    for name, folder in quality_speed.PICTURES.items():
        each = quality_speed.compare(data / folder, python["giotto-tda"])
        yield f"Descriptors at 512 px: {name}", each["venule"], "giotto-tda", each["giotto-tda"]


def main(data, peers, paper_model, count, eyes):
    paths = {name: sorted((data / folder).iterdir())[:8] for name, folder in SETS.items()}
    steps, commands = {}, {}
    for name in SETS:
        with tempfile.TemporaryDirectory() as scratch:
            steps[name] = step_seconds(paths[name], Path(scratch))
            steps[name]["An edit in `venule review`"] = edit_seconds(paths[name][0], Path(scratch))
            commands[name] = command_seconds(paths[name], count, Path(scratch))
    rows = ([step, *(f"{steps[name][step]:.3f}" for name in SETS)] for step in steps["drive"])
    table(["Step, CPU s", *SETS], rows)
    rows = (
        [call, *("{:.3f} ({:.3f})".format(*commands[name][call]) for name in SETS)]
        for call in commands["drive"]
    )
    table(["From a cold start: CPU s (clock s)", *SETS], rows)

    others = {
        "`venule --help`": command("--help")[0],
        "`import venule`, with Python's own start": run("-c", "import venule")[0],
        "`venule evaluate av`, drive's 20": command("evaluate", "av", data / "av/drive/test")[0],
    }
    others |= changes_seconds(data, eyes)
    if find_spec("torch"):
        for stage, seconds in training_step_seconds(data).items():
            others[f"A training step of the {stage}"] = seconds
    if paper_model:
        own, scaled = stitched_seconds(paths["full-size"], load_model("av", paper_model))
        others["TR-GAN stitched on a full-size photograph: its patches × one patch's time"] = own
        others["TR-GAN stitched, after shrinking the photograph to drive's size"] = scaled
    table(["Other work", "CPU s"], ([name, f"{seconds:.2f}"] for name, seconds in others.items()))

    if peers:
        whole_s = {name: commands[name][f"`venule analyze`, each of {count}"][0] for name in SETS}
        rows = (
            [work, f"{ours:.3f}", peer, f"{theirs:.3f}", f"1/{theirs / ours:.1f}"]
            for work, ours, peer, theirs in peer_rows(data, peers, whole_s)
        )
        table(["Work", "venule, CPU s", "Peer", "Its CPU s", "Ratio"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--paper-model", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--eyes", type=int, default=10_000)
    if not (ONE_THREAD | KEEP_MEMORY).items() <= os.environ.items():  # as in a run's workers
        os.execve(sys.executable, sys.orig_argv, os.environ | ONE_THREAD | KEEP_MEMORY)
    cv2.setNumThreads(1)
    main(**vars(parser.parse_args()))
