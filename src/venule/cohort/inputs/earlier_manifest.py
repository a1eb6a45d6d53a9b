"""A run that names no manifest keeps what the folder's last one said of each photograph."""

from collections.abc import Mapping

from venule.analysis.facts import MANIFEST
from venule.cohort.inputs.manifest import Manifest
from venule.cohort.store import Input, Store


def understood_before(store: Store) -> dict[str, str]:
    """The columns that the last run took from its manifest. Empty if it had none."""
    if (understood := store.get("manifest_understood", None)) is not None:
        return understood
    had_one = any(each.cells or _from_manifest(each) for each in store.inputs())
    return {"image": "image"} if had_one else {}  # format 1 did not note them


def earlier_manifest(store: Store, photographs: Mapping[str, str]) -> Manifest:
    """The stored manifest, joined by content to images. `photographs` has their digests."""
    digests = store.photographs()
    by_name = {each.name: each for each in store.inputs()}
    by_content = {digests[name]: each for name, each in by_name.items() if digests[name]}
    rows = {}
    for name, photograph in photographs.items():
        same = name in by_name and digests[name] in ("", photograph)
        if earlier := by_name[name] if same else by_content.get(photograph):
            rows[name] = earlier
    given = {name: _from_manifest(each) for name, each in rows.items()}
    cells = {name: each.cells for name, each in rows.items()}
    lacking = [name for name in photographs if not (given.get(name) or cells.get(name))]
    return Manifest(
        given,
        cells,
        tuple(store.get("manifest_columns")),
        [(name, "not in the manifest") for name in lacking],
        understood_before(store),
    )


def _from_manifest(each: Input) -> dict[str, object]:
    stated = each.stated._replace(disc_mask=None, field_mask=None)
    if stated.scale_source != MANIFEST:
        stated = stated._replace(um_per_px=None, scale_source=None)
    return stated.to_dict()
