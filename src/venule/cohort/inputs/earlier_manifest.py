"""A run that names no manifest keeps what the folder's last one said of each photograph."""

from collections.abc import Mapping

from venule.analysis.facts import MANIFEST
from venule.cohort.inputs.manifest import Manifest
from venule.cohort.store import Input, Store


def had_manifest(store: Store) -> bool:
    return bool(
        store.get("manifest_columns", None)
        or store.get("manifest_understood", None)
        or any(_from_manifest(each) for each in store.inputs())  # format 1 noted no more
    )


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
        store.get("manifest_understood", {}),
    )


def _from_manifest(each: Input) -> dict[str, object]:
    stated = each.stated._replace(disc_mask=None, field_mask=None)
    if stated.scale_source != MANIFEST:
        stated = stated._replace(um_per_px=None, scale_source=None)
    return stated.to_dict()
