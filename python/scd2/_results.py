"""The rows that calls return. Their fields are the SQL functions' columns."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any


@dataclass(frozen=True)
class Counts:
    """What a load or an undo did."""

    target: str
    load_id: int
    source_rows: int
    added: int
    versioned: int
    updated: int
    closed: int
    removed: int
    unchanged: int
    late: int
    duration: timedelta
    rejected: int = field(default=0, kw_only=True)
    file: str | None = field(default=None, kw_only=True)
    """Set if the load is one of a series, by `as_of_from_name`."""


@dataclass(frozen=True)
class Load(Counts):
    """A committed load."""

    kind: str
    as_of: str | None
    run_id: int | None
    loaded_by: str
    started_at: datetime
    finished_at: datetime
    undoable: bool
    undone_at: datetime | None
    source: str | None
    note: str | None


@dataclass(frozen=True)
class Edit:
    """One step of a plan. `changes` gives each column as `[old, new]`."""

    target: str
    key: dict[str, Any]
    action: str
    valid_from: str
    changes: dict[str, list[Any]]


@dataclass(frozen=True)
class HistoryEntry:
    """One thing that a load, or its undo, did to a key. `changes` gives each column as `[old, new]`."""

    load_id: int
    kind: str
    finished_at: datetime
    loaded_by: str
    note: str | None
    action: str
    valid_from: str
    changes: dict[str, list[Any]]


@dataclass(frozen=True)
class Reject:
    """A source row that a load set aside. `key` is None if it is NULL or cannot be read."""

    line: int | None
    key: dict[str, Any] | None
    code: str
    message: str
    row: dict[str, Any]


@dataclass(frozen=True)
class Difference:
    """A key that differs between two times. `changes` gives each column as `[old, new]`."""

    key: dict[str, Any]
    action: str
    changes: dict[str, list[Any]]


@dataclass(frozen=True)
class Linked:
    """What a link did."""

    fact: str
    target: str
    linked: int
    relinked: int
    unmatched: int
    inferred: int
    duration: timedelta


@dataclass(frozen=True)
class Pruned:
    """The logged rows and the versions that a pruning removed."""

    events: int
    versions: int


@dataclass(frozen=True)
class Fault:
    rule: str
    key: dict[str, Any]
    detail: str


@dataclass(frozen=True)
class Fix(Fault):
    action: str


@dataclass(frozen=True)
class Audit:
    target: str
    ok: bool
    violations: int | None
    detail: str | None


@dataclass(frozen=True)
class Mistake:
    path: str
    message: str
    file: str | None
    line: int | None
    column: int | None


@dataclass(frozen=True)
class Dimension:
    target: str
    source: str | None
    spec: str | None


@dataclass(frozen=True)
class Status:
    """A dimension, a follower, or the companions of a target that is gone."""

    kind: str
    name: str
    state: str
    loaded_at: datetime | None
    age: timedelta | None
    rejected: int | None
    wal_held: int | None
    detail: str | None


def dated(row: dict[str, Any]) -> dict[str, Any]:
    """The row with objects for its instants."""
    return {**row, **{name: _instant(text) for name, text in row.items() if name.endswith("_at") and text}}


def timed(row: dict[str, Any]) -> dict[str, Any]:
    """The row with objects for its duration and its instants."""
    return {**dated(row), "duration": span_of(row["duration"])}


def span_of(interval: str) -> timedelta:
    hours, minutes, seconds = map(float, interval.split(":"))
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)


def _instant(text: str) -> datetime:
    # Before Python 3.11, fromisoformat takes no fraction of a second that Postgres has trimmed.
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S.%f%z" if "." in text else "%Y-%m-%dT%H:%M:%S%z")
