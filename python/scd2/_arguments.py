"""What the methods take, and how the native half wants it."""

import json
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from os import PathLike
from typing import Any, Protocol, TypeAlias, TypedDict
from uuid import UUID


class ArrowStream(Protocol):
    """A table of pandas, Polars, PyArrow, DuckDB or any other library that exports Arrow."""

    def __arrow_c_stream__(self, requested_schema: None = None, /) -> object: ...


Source: TypeAlias = str | PathLike[str] | ArrowStream
Spec: TypeAlias = str | Mapping[str, object] | PathLike[str]
Time: TypeAlias = str | date | int


class SourceOptions(TypedDict, total=False):
    """The command's flags of the same names."""

    source_db: str
    types: Mapping[str, str]
    format: str
    delimiter: str
    encoding: str
    skip_lines: int
    null: str
    decimal_comma: bool
    date_format: str
    truncate_nanoseconds: bool


_READING: dict[str, object] = {
    **dict.fromkeys(["format", "delimiter", "encoding", "null", "date_format"]),
    "skip_lines": 0,
    "decimal_comma": False,
    "truncate_nanoseconds": False,
}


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


def _with_its_index(stream: Any) -> object:
    """pandas exports an index of evenly spaced integers as a note, and not as a column."""
    index = getattr(stream, "index", None)
    is_left_out = type(index).__name__ == "RangeIndex" and getattr(index, "name", None) is not None
    return stream.reset_index() if is_left_out and stream.index.name not in stream.columns else stream


def job(target: str, source: Source | None, spec: Spec | None, options: SourceOptions) -> dict[str, object]:
    is_relation, is_file = isinstance(source, str), isinstance(source, PathLike)
    is_stream = hasattr(source, "__arrow_c_stream__")
    if not (source is None or is_relation or is_file or is_stream):
        raise TypeError(f"a source is a relation's name, a Path or an Arrow stream, not a {type(source).__name__}")
    allowed = {"source_db"} if is_relation else {"types", *_READING} if source is not None else set()
    for name in options.keys() - allowed:
        raise TypeError(f"{name!r} is no option for this source. A file is a Path, and text names a relation")
    return {
        "target": target,
        "spec": None if spec is None or isinstance(spec, PathLike) else text_of(spec),
        "spec_file": spec if isinstance(spec, PathLike) else None,
        "relation": source if is_relation else None,
        "source_db": options.get("source_db"),
        "file": source if is_file else None,
        "stream": _with_its_index(source) if is_stream else None,
        "types": list(options.get("types", {}).items()),
        "reading": {**_READING, **options},
    }


def time_text(time: Time | None) -> str | None:
    return None if time is None else str(time)


def occasion(
    as_of: Time | None, run_id: int | None, override: str | Mapping[str, object] | None
) -> tuple[str | None, int | None, str | None]:
    return time_text(as_of), run_id, None if override is None else text_of(override)
