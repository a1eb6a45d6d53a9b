"""A user's own biomarkers: importing them by name, and carrying them to the workers."""

import io
import pickle
import sys
import sysconfig
from annotationlib import Format, get_annotations
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from venule.biomarkers import Biomarker
from venule.errors import UsageError


def import_biomarkers(names: Sequence[str], never_from: Path | None = None) -> list[Biomarker]:
    """Import each `module:object`, a biomarker or a list of them. The working directory counts.

    A result folder may come from anyone, so no module is taken from within `never_from`.
    """
    if names and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    found = []
    for name in names:
        module, _, attribute = name.partition(":")
        if not all(part.isidentifier() for part in (*module.split("."), attribute)):
            raise UsageError(
                f"a biomarker is named as module:object, such as mine:count; not {name!r}"
            )
        if never_from and any(
            each.is_relative_to(never_from.resolve()) for each in _places(module)
        ):
            raise UsageError(
                f"{module} lies in the result folder. If you trust it, give --biomarker"
            )
        try:
            value = getattr(import_module(module), attribute)
        except Exception as error:  # a user's module may raise anything
            raise UsageError(f"the biomarker {name} cannot be imported: {error!r}") from error
        for each in value if isinstance(value, list | tuple) else [value]:
            if not isinstance(each, Biomarker):
                raise UsageError(f"{name} is a {type(each).__name__}, not a venule.Biomarker")
            found.append(each)
    return found


def pack(biomarkers: Sequence[Biomarker]) -> bytes:
    """The biomarkers with the user's own code that they call, and the values that it reads.

    So a worker needs none of the user's files, and any change to that code changes these bytes.
    """
    if not biomarkers:
        return b""
    modules = [module for module in [*sys.modules.values()] if _is_users_own(module)]
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        _Packer(packed := io.BytesIO()).dump(tuple(biomarkers))
        return packed.getvalue()
    except (TypeError, pickle.PicklingError) as error:
        raise UsageError(f"the biomarkers cannot be sent to a worker: {error}") from error
    finally:
        for module in modules:
            with suppress(ValueError):  # a module may be listed under two names
                cloudpickle.unregister_pickle_by_value(module)


@lru_cache(maxsize=4)
def unpack(packed: bytes) -> tuple[Biomarker, ...]:
    try:
        return _Unpacker(io.BytesIO(packed)).load() if packed else ()
    except ImportError as error:
        raise UsageError(f"a worker lacks what a biomarker imports: {error}") from error


class _Packer(cloudpickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        """Equal texts pack alike, whether or not this import happened to make them one object."""
        return sys.intern(value) if type(value) is str else None

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, FunctionType):
            try:
                get_annotations(value)
            except NameError:  # they name a type that is imported for a type checker alone
                value.__annotations__ = get_annotations(value, format=Format.STRING)
        return super().reducer_override(value)


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, text: str) -> str:
        return text


def _is_users_own(module: object) -> bool:
    """Python source that is neither installed nor part of Python or venule."""
    known = vars(module) if isinstance(module, ModuleType) else {}  # getattr would load lazy ones
    file, name = known.get("__file__") or "", known.get("__name__", "")
    if not file.endswith(".py") or name.partition(".")[0] == "venule" or name not in sys.modules:
        return False
    installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not installed and not Path(file).is_relative_to(sysconfig.get_path("stdlib"))


def _places(module: str) -> list[Path]:
    """Where a module's top package would be imported from."""
    spec = find_spec(module.partition(".")[0])
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return [Path(place).resolve() for place in places if place]
