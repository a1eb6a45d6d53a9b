"""Finding the images below the paths that a user gives, and naming them."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from venule.cohort.results.store import is_result_folder
from venule.errors import UsageError
from venule.io.images import SUFFIXES, is_dicom

SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def discover(
    paths: Sequence[Path | str], *, within_results: bool = False
) -> tuple[dict[str, Path], dict[str, int]]:
    """The images by name, in order, and how many other files of each suffix were skipped.

    Result folders are passed over. `within_results` allows paths that lead into one.
    """
    # Links stay unresolved: a folder of links is named as its user sees it.
    roots = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    if missing := [path for path in paths if not os.path.lexists(path)]:
        raise UsageError(f"{missing[0]} does not exist")
    if not roots:
        raise UsageError("no folder or file was given")
    try:
        base = Path(os.path.commonpath(roots))
    except ValueError as error:
        raise UsageError("paths on different drives need a run each") from error
    base = base if base.is_dir() else base.parent
    own = [] if within_results else [root for root in roots if _in_results(root)]
    images: dict[str, Path] = {}
    skipped: Counter[str] = Counter()
    files = {file for root in set(roots) - set(own) for file in _files(root, frozenset())}
    for file in files:
        if _is_image(file):
            images[_name(file, base)] = file
        else:
            skipped[_printable(file.suffix.lower()) or "no suffix"] += 1
    if not images and own:
        raise UsageError(f"{own[0]} is venule's own output, which is never read as input")
    if not images:
        shown = paths[0] if len(paths) == 1 else base
        raise UsageError(f"{shown} holds no images ({skipped.total()} other files)")
    return dict(sorted(images.items())), dict(sorted(skipped.items()))


def _in_results(path: Path) -> bool:
    path = path.resolve()
    return any(map(is_result_folder, (path, *path.parents)))


def _files(path: Path, above: frozenset[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    if (real := path.resolve()) in above or is_result_folder(path):  # a link may lead in a circle
        return
    try:
        entries = list(os.scandir(path))
    except OSError as error:
        raise UsageError(f"{path} cannot be listed: {error.strerror}") from error
    for entry in entries:
        if not entry.is_dir():
            yield path / entry.name
        elif not entry.name.startswith(".") and entry.name not in SYSTEM_FOLDERS:
            yield from _files(path / entry.name, above | {real})


def _is_image(file: Path) -> bool:
    if file.name.startswith("._") or file.name == "DICOMDIR":  # macOS's shadow files; an index
        return False
    if file.suffix.lower() in SUFFIXES:
        return True
    with suppress(OSError):
        return file.is_file() and is_dicom(file)
    return False


def _name(file: Path, base: Path) -> str:
    return _printable("/".join(file.parts[len(base.parts) :]))


def _printable(name: str) -> str:
    """A name whose bytes are no text, as in old archives, is spelt with escapes."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
