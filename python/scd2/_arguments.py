"""What the methods take, and how the native half wants it."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from os import PathLike
from typing import Protocol, TypeAlias, TypedDict
from uuid import UUID

from ._frames import exportable


class ArrowStream(Protocol):
    """A table of pandas, Polars, PyArrow, DuckDB or any other library that exports Arrow."""

    def __arrow_c_stream__(self, requested_schema: None = None, /) -> object: ...


Source: TypeAlias = str | PathLike[str] | Sequence[PathLike[str]] | ArrowStream
Spec: TypeAlias = str | Mapping[str, object] | PathLike[str]
Time: TypeAlias = str | date | int


class SourceOptions(TypedDict, total=False):
    """The command's flags of the same names."""

    source_db: str
    types: Mapping[str, str]
    format: str
    sheet: str
    delimiter: str
    quote: str
    escape: str
    encoding: str
    skip_lines: int
    skip_last: int
    skip_totals: bool
    columns: Sequence[str]
    line_column: str
    null: str
    decimal_comma: bool
    date_format: str
    century_from: int
    truncate_nanoseconds: bool


_READING = SourceOptions.__annotations__.keys() - {"source_db", "types"}


def _json_value(value: object) -> object:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal | UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    # NumPy's scalars and arrays, and pandas's lists of columns.
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a spec, a key or a value cannot hold a {type(value).__name__}")


def text_of(document: str | Mapping[str, object]) -> str:
    if isinstance(document, str):
        return document
    return json.dumps(document, default=_json_value, ensure_ascii=False)


def job(
    target: str, source: Source | None, spec: Spec | None, options: SourceOptions, as_of_from_name: bool = False
) -> dict[str, object]:
    is_relation, is_stream = isinstance(source, str), hasattr(source, "__arrow_c_stream__")
    files = list(source) if isinstance(source, list | tuple) else [source]
    are_files = all(isinstance(it, PathLike) for it in files)
    if not (source is None or is_relation or are_files or is_stream):
        kinds = "a relation's name, a Path, a list of Paths or an Arrow stream"
        raise TypeError(f"a source is {kinds}, not a {type(source).__name__}")
    allowed = {"source_db"} if is_relation else {"types", *_READING} if source is not None else set()
    for name in (options.keys() - allowed) | ({"as_of_from_name"} if as_of_from_name and not are_files else set()):
        raise TypeError(f"{name!r} is no option for this source. A file is a Path, and text names a relation")
    return {
        "target": target,
        "spec": None if spec is None or isinstance(spec, PathLike) else text_of(spec),
        "spec_file": spec if isinstance(spec, PathLike) else None,
        "relation": source if is_relation else None,
        "source_db": options.get("source_db"),
        "files": files if are_files else None,
        "as_of_from_name": as_of_from_name,
        "stream": exportable(source) if is_stream else None,
        "types": list(options.get("types", {}).items()),
        "reading": text_of({name: value for name, value in options.items() if name in _READING}),
    }


def time_text(time: Time | None) -> str | None:
    return None if time is None else str(time)


def occasion(
    as_of: Time | None, run_id: int | None, override: str | Mapping[str, object] | None
) -> tuple[str | None, int | None, str | None]:
    return time_text(as_of), run_id, None if override is None else text_of(override)
