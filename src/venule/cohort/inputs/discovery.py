"""Finding the images below the paths that a user gives, and naming them."""

import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from venule.cohort.store import is_result_folder
from venule.errors import UsageError
from venule.io.images import SUFFIXES, VENDOR_SUFFIXES, is_dicom

SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def discover(
    paths: Sequence[Path | str], *, within_results: bool = False
) -> tuple[dict[str, Path], dict[str, int]]:
    """Find the images in folders, to any depth. A folder that links also lead to is read once.

    Args:
        paths: Folders and files.
        within_results: Whether a path may lead into a result folder. These are passed over.

    Returns:
        Each image's file by its name, in order; and how many other files of each suffix there are.

    Raises:
        UsageError: If a path is missing, a folder cannot be listed, or there is no image.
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
    for file in set(_files(sorted(set(roots) - set(own)))):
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
    path = Path(os.path.realpath(path))  # unlike resolve(), it bears a link to itself
    return any(map(is_result_folder, (path, *path.parents)))


def _files(roots: Sequence[Path]) -> Iterator[Path]:
    """Every file at or below the roots. Links wait until last, so a folder keeps its own name."""
    yield from (root for root in roots if not root.is_dir())
    waiting = deque(sorted(filter(Path.is_dir, roots), key=Path.is_symlink))
    seen: set[Path] = set()
    while waiting:
        folder = waiting.popleft()
        if (real := folder.resolve()) in seen or is_result_folder(folder):
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            raise UsageError(f"{folder} cannot be listed: {error.strerror}") from error
        for entry in entries:
            path = folder / entry.name
            if not (os.path.isdir(path) if entry.is_symlink() else entry.is_dir()):  # noqa: PTH112
                yield path
            elif entry.name.startswith(".") or entry.name in SYSTEM_FOLDERS:
                continue
            elif entry.is_symlink():
                waiting.append(path)
            else:
                waiting.appendleft(path)


def _is_image(file: Path) -> bool:
    if file.name.startswith("._") or file.name == "DICOMDIR":  # macOS's shadow files; an index
        return False
    if file.suffix.lower() in SUFFIXES or file.suffix.lower() in VENDOR_SUFFIXES:
        return True
    with suppress(OSError):
        return file.is_file() and is_dicom(file)
    return False


def _name(file: Path, base: Path) -> str:
    return _printable("/".join(file.parts[len(base.parts) :]))


def _printable(name: str) -> str:
    """A name whose bytes are no text, as in old archives, is spelt with escapes."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
