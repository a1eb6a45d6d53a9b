"""Which verdicts a photograph inherits when it arrives under a new name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import takewhile

from venule.cohort.verdicts.history import Subject

# In place of a digest, for a verdict on a name that no photograph had when it was given.
NOT_YET_SEEN = "?"


def inheritance(
    photographs: Mapping[str, str], judged: Collection[Subject], twins: Collection[Subject]
) -> dict[Subject, Subject]:
    """For each newcomer whose content has a verdict, the subject whose verdict that is.

    Args:
        photographs: The digest of each input by its name; blank for a file that was not read.
        judged: The subjects that have entries.
        twins: The subjects that already stood beside a file with the same content. They inherit
            nothing, or excluding a duplicate would exclude the original too.
    """
    by_content = defaultdict(list)
    for subject in (*judged, *twins):
        if subject.photograph:
            by_content[subject.photograph].append(subject)
    heirs = {}
    for image, photograph in photographs.items() if judged else ():
        heir = Subject(image, photograph)
        if heir in judged or heir in twins:
            continue
        source = nearest(image, by_content.get(photograph, ())) or Subject(image, NOT_YET_SEEN)
        if source in judged:
            heirs[heir] = source
    return heirs


def nearest(image: str, subjects: Collection[Subject]) -> Subject | None:
    """The subject whose name ends most like `image`, since folders are added at the front."""

    def likeness(subject: Subject) -> tuple[bool, int]:
        agreeing = map(str.__eq__, reversed(subject.image), reversed(image), strict=False)
        return subject.image == image, sum(takewhile(bool, agreeing))

    return max(subjects, key=likeness, default=None)


def find_twins(photographs: Mapping[str, str]) -> set[Subject]:
    copies = Counter(filter(None, photographs.values()))
    return {Subject(name, digest) for name, digest in photographs.items() if copies[digest] > 1}
