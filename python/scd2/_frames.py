"""What some libraries' frames need before their Arrow export says what they hold."""

import sys
from typing import Any

from ._errors import Error


def exportable(frame: Any) -> object:
    polars = sys.modules.get("polars")
    if polars is not None and isinstance(frame, polars.DataFrame):
        return frame.cast({name: _exportable_type(polars, name, dtype) for name, dtype in frame.schema.items()})
    # pandas exports an index of evenly spaced integers as a note, and not as a column.
    index = getattr(frame, "index", None)
    is_left_out = type(index).__name__ == "RangeIndex" and getattr(index, "name", None) is not None
    return frame.reset_index() if is_left_out and frame.index.name not in frame.columns else frame


def _exportable_type(polars: Any, column: str, dtype: Any) -> Any:
    """Polars exports an object as its address in memory, and a column of None in a form that Arrow refuses."""
    if dtype == polars.Object:
        message = f'column "{column}" holds Python objects, which Polars cannot export'
        hint = "Convert them first, as with map_elements(str, return_dtype=pl.String)."
        raise Error(message, "invalid_file", "22P04", None, hint)
    if isinstance(dtype, polars.Struct):
        return polars.Struct({it.name: _exportable_type(polars, column, it.dtype) for it in dtype.fields})
    if isinstance(dtype, polars.List | polars.Array):
        inner = _exportable_type(polars, column, dtype.inner)
        return dtype if inner == dtype.inner else polars.List(inner)
    return polars.String if dtype == polars.Null else dtype
