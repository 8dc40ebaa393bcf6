"""Load slowly changing dimensions into any Postgres, from a short spec.

with scd2.connect("postgresql://...") as db:
    counts = db.apply("mart.dimemployee", frame, {"key": "employee_id"}, as_of="2024-03-02")
"""

from . import _native
from ._arguments import ArrowStream, Source, SourceOptions, Spec, Time
from ._connection import Connection, connect
from ._errors import Error, LoadWarning
from ._results import (
    Audit,
    Counts,
    Difference,
    Dimension,
    Edit,
    Fault,
    Fix,
    HistoryEntry,
    Linked,
    Load,
    Mistake,
    Pruned,
    Reject,
    Status,
)
from ._specs import import_spec, init, validate

__version__ = _native.VERSION

__all__ = [
    "ArrowStream",
    "Audit",
    "Connection",
    "Counts",
    "Difference",
    "Dimension",
    "Edit",
    "Error",
    "Fault",
    "Fix",
    "HistoryEntry",
    "Linked",
    "Load",
    "LoadWarning",
    "Mistake",
    "Pruned",
    "Reject",
    "Source",
    "SourceOptions",
    "Spec",
    "Status",
    "Time",
    "connect",
    "import_spec",
    "init",
    "validate",
]
