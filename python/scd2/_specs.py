"""Work on specs that needs no connection."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING

from . import _native
from ._arguments import Source, SourceOptions, Spec, job, text_of
from ._results import Mistake

if TYPE_CHECKING:
    from typing_extensions import Unpack


def init(
    source: Source,
    file: str | PathLike[str] = "scd2.yaml",
    *,
    target: str = "",
    key: str | Sequence[str] = (),
    db: str = "",
    as_of_from_name: bool = False,
    **options: Unpack[SourceOptions],
) -> str:
    """Writes a project for some extracts, or for a relation of the server `db`, and returns its text."""
    arguments = job(target, source, None, options, as_of_from_name)
    return _native.init(arguments, db, [key] if isinstance(key, str) else list(key), file)


def validate(spec: Spec) -> list[Mistake]:
    """The mistakes that can be found without the source's columns."""
    return [Mistake(**row) for row in _native.mistakes(job("", None, spec, {}))]


def import_spec(tool: str, config: Spec) -> str:
    """A spec for the configuration of `dbt`, `dataform`, `datavault`, `dwlab` or `kirimana`."""
    if isinstance(config, PathLike):
        return _native.import_spec(tool, "", config)
    return _native.import_spec(tool, text_of(config), None)
