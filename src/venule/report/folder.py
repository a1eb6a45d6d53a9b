"""What a report is known by: the study that it shows, and the version of its page."""

import uuid
from hashlib import blake2b
from pathlib import Path

from venule.io.files import replacing

STATIC = Path(__file__).with_name("static")
TEMPLATES = Path(__file__).with_name("templates")


def study_id(out: Path) -> str:
    """The random id that ties verdicts to a result folder, and to its copies.

    It is made when first asked for, and lies outside report/, which may be deleted.
    """
    path = Path(out, ".review-id")
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_text(uuid.uuid4().hex)
    return path.read_text().strip()


def page_version() -> str:
    """A digest of the page's sources. The editor works only with a page that has it."""
    files = sorted([*STATIC.iterdir(), *TEMPLATES.iterdir()])
    return blake2b(b"".join(path.read_bytes() for path in files), digest_size=8).hexdigest()
