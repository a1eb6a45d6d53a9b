"""Erasing a withdrawn participant, or single photographs, from a whole result folder."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from venule.cohort import verdicts
from venule.cohort.execution.keeping import drop
from venule.cohort.inputs import corrected_masks
from venule.cohort.inputs.corrected_landmarks import FILE, CorrectionSheet
from venule.cohort.publishing import publish
from venule.cohort.store import Store, writing
from venule.cohort.store.paths import corrected_mask_path
from venule.errors import UsageError


@dataclass(frozen=True)
class Erased:
    names: list[str]
    still_there: list[Path]  # the photographs themselves, which venule never deletes


def erase(
    out: Path,
    participants: Collection[str] = (),
    images: Collection[str] = (),
    *,
    departed: bool = False,
) -> Erased:
    """Remove every row, picture, correction and verdict of some photographs, the store's too.

    Args:
        out: The result folder.
        participants: As the manifest named them. Photographs that have left the cohort count.
        images: Names, as in the column `image`.
        departed: Also all photographs that are no longer among the folder's inputs.

    Raises:
        UsageError: A participant or an image is unknown. Nothing is erased then.
    """
    if not (participants or images or departed):
        raise UsageError("say what to erase: --participant, --image or --departed")
    with writing(out) as store:
        store.check_finished()
        names, photographs = _chosen(store, participants, images, departed=departed)
        still_there = [each.path for each in store.inputs() if each.name in names]
        if (out / FILE).exists():
            sheet = CorrectionSheet(out, store.analysed())
            sheet.remove(photographs, names)
            sheet.save()
        verdicts.forget(store, names, photographs)
        for name in names:
            drop(store, name)
        for photograph in photographs:
            corrected_mask_path(out, photograph).unlink(missing_ok=True)
        stems = {PurePosixPath(name).stem for name in names}
        for key in ("unmatched", "manifest_unmatched"):
            kept = [each for each in store.get(key) if PurePosixPath(each[0]).stem not in stems]
            store.put(**{key: kept})
        store.commit()
        publish(store, report=(out / "report" / "index.html").exists())
        # Whose they were goes last, so that an erasure that was cut short can be repeated.
        for photograph in photographs:
            store.forget_photograph(photograph)
        store.shred()
    return Erased(sorted(names), [path for path in still_there if path.exists()])


def _chosen(
    store: Store, participants: Collection[str], images: Collection[str], *, departed: bool
) -> tuple[set[str], set[str]]:
    """The names and the photographs to erase. A photograph that another input shows is spared."""
    store.note_owners()
    analysed, owners = store.analysed(), store.owners()
    whose = {each.name: each.cells.get("participant") for each in store.inputs()}
    for asked, known, what in (
        (participants, {*owners.values(), *whose.values()}, "participant"),
        (images, analysed, "image"),
    ):
        if unknown := [each for each in asked if each not in known]:
            raise UsageError(f"{store.folder} has no {what} '{unknown[0]}'")
    photographs = {each for each, owner in owners.items() if owner in participants}
    photographs |= {analysed[name] for name in images}
    if departed:
        photographs |= {
            *analysed.values(),
            *owners,
            *corrected_masks.corrected_photographs(store.folder),
        }
        photographs |= CorrectionSheet(store.folder, analysed).by_photograph().keys()
    names = {*images, *(name for name, owner in whose.items() if owner in participants)}
    names |= {name for name in analysed.keys() - whose.keys() if analysed[name] in photographs}
    photographs |= {analysed[name] for name in names}
    return names, photographs - {"", *(analysed[name] for name in whose.keys() - names)}
