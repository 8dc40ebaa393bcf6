"""Work on specs that needs no database."""

from os import PathLike

from . import _native
from ._arguments import Spec, job, text_of
from ._results import Mistake


def validate(spec: Spec) -> list[Mistake]:
    """The mistakes that can be found without the source's columns."""
    return [Mistake(**row) for row in _native.mistakes(job("", None, spec, {}))]


def import_spec(tool: str, config: Spec) -> str:
    """A spec for the configuration of `dbt`, `dataform`, `datavault`, `dwlab` or `kirimana`."""
    if isinstance(config, PathLike):
        return _native.import_spec(tool, "", config)
    return _native.import_spec(tool, text_of(config), None)
