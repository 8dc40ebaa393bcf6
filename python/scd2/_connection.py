"""A connection, with a method for each of the command's subcommands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _native
from ._arguments import Source, SourceOptions, Spec, Time, job, occasion, text_of, time_text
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
    dated,
    span_of,
    timed,
)

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


def connect(db: str = "", *, memory: int | None = None) -> Connection:
    """Connects as psql does: to a URL or a keyword string, or by the `PG*` variables.

    A load uses temporary files once it needs more than `memory` megabytes.
    """
    return Connection(_native.Connection(db, memory))


class Connection:
    """Each call commits, unless it is inside `transaction()`. A connection is for one thread at a time."""

    def __init__(self, native: _native.Connection) -> None:
        self._native = native

    def _writer(self, note: str | None) -> _native.Connection:
        """For a call that may store a load, which keeps the note."""
        self._native.set_note(note)
        return self._native

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._native.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commits the block's calls together, or on an exception none of them. It can be nested."""
        self._native.begin()
        try:
            yield
        except BaseException:
            self._native.end(False)
            raise
        self._native.end(True)

    @overload
    def apply(
        self,
        target: str,
        source: Source | None = ...,
        spec: Spec | None = ...,
        as_of: Time | None = ...,
        run_id: int | None = ...,
        override: str | Mapping[str, object] | None = ...,
        *,
        as_of_from_name: Literal[False] = ...,
        note: str | None = ...,
        **options: Unpack[SourceOptions],
    ) -> Counts: ...

    @overload
    def apply(
        self,
        target: str,
        source: Source,
        spec: Spec | None = ...,
        *,
        run_id: int | None = ...,
        override: str | Mapping[str, object] | None = ...,
        as_of_from_name: Literal[True],
        note: str | None = ...,
        **options: Unpack[SourceOptions],
    ) -> list[Counts]: ...

    def apply(
        self,
        target: str,
        source: Source | None = None,
        spec: Spec | None = None,
        as_of: Time | None = None,
        run_id: int | None = None,
        override: str | Mapping[str, object] | None = None,
        *,
        as_of_from_name: bool = False,
        note: str | None = None,
        **options: Unpack[SourceOptions],
    ) -> Counts | list[Counts]:
        """Creates the target if it is absent, and loads it. Source and spec default to the remembered ones.

        With `as_of_from_name`, it loads each file that is new, and returns a list.
        """
        if as_of_from_name and as_of is not None:
            raise TypeError("pass as_of or as_of_from_name, not both")
        arguments = job(target, source, spec, options, as_of_from_name)
        rows = self._writer(note).apply(arguments, occasion(as_of, run_id, override))
        loads = [Counts(target, **timed(row)) for row in rows]
        return loads if as_of_from_name else loads[0]

    def plan(
        self,
        target: str,
        source: Source | None = None,
        spec: Spec | None = None,
        as_of: Time | None = None,
        override: str | Mapping[str, object] | None = None,
        *,
        as_of_from_name: bool = False,
        **options: Unpack[SourceOptions],
    ) -> list[Edit]:
        """What `apply` would do."""
        arguments = job(target, source, spec, options, as_of_from_name)
        edits = self._native.plan(arguments, occasion(as_of, None, override))
        return [Edit(target, **row) for row in edits]

    @overload
    def run(
        self,
        file: str | PathLike[str] = ...,
        *,
        plan: Literal[False] = ...,
        as_of: Time | None = ...,
        run_id: int | None = ...,
        override: str | Mapping[str, object] | None = ...,
        note: str | None = ...,
    ) -> list[Counts | Linked]: ...

    @overload
    def run(
        self,
        file: str | PathLike[str] = ...,
        *,
        plan: Literal[True],
        as_of: Time | None = ...,
        override: str | Mapping[str, object] | None = ...,
    ) -> list[Edit]: ...

    def run(
        self,
        file: str | PathLike[str] = "scd2.yaml",
        *,
        plan: bool = False,
        as_of: Time | None = None,
        run_id: int | None = None,
        override: str | Mapping[str, object] | None = None,
        note: str | None = None,
    ) -> list[Counts | Linked] | list[Edit]:
        """Runs a project file's loads and links in one transaction, or with `plan` says what the loads would do."""
        rows = self._writer(note).run(file, plan, occasion(as_of, run_id, override))
        if plan:
            return [Edit(**row) for row in rows]
        return [Linked(**timed(row)) if "fact" in row else Counts(**timed(row)) for row in rows]

    def follow(
        self,
        *tables: str,
        into: str | None = None,
        source_db: str | None = None,
        project: str | PathLike[str] | None = None,
        once: bool = False,
    ) -> None:
        """Keeps the history of live tables until it is interrupted, or with `once` until it has caught up.

        What happens goes to the logger `scd2`.
        """
        self._native.follow(list(tables), (into, source_db, project), once)

    def unfollow(
        self,
        *tables: str,
        into: str | None = None,
        source_db: str | None = None,
        project: str | PathLike[str] | None = None,
        leave_slot: bool = False,
    ) -> None:
        """Stops following these tables, or all of them, which drops the slot. The history stays."""
        self._native.unfollow(list(tables), (into, source_db, project), leave_slot)

    def register(
        self,
        target: str,
        source: Source | None = None,
        spec: Spec | None = None,
        **options: Unpack[SourceOptions],
    ) -> None:
        """Remembers a source and a spec without loading. An absent target is created empty."""
        self._native.register(job(target, source, spec, options))

    def validate(
        self,
        spec: Spec | None = None,
        *,
        target: str = "",
        source: Source | None = None,
        **options: Unpack[SourceOptions],
    ) -> list[Mistake]:
        """The spec's mistakes, or else how it fails to fit the columns of a source or a target. It reads no row."""
        arguments = job(target, source, spec, options)
        has_columns = target or source is not None
        return [Mistake(**row) for row in (self._native.validate if has_columns else _native.mistakes)(arguments)]

    def undo(self, target: str, load_id: int | None = None, *, note: str | None = None) -> Counts:
        """Takes back the newest load that changed something, or every load from `load_id` on."""
        return Counts(target, **timed(self._writer(note).undo(target, load_id)))

    def erase(
        self, target: str, key: str | Mapping[str, object], suppress: bool | None = None, *, note: str | None = None
    ) -> int:
        """Removes a key for good, and returns how many versions it had. `suppress` bars it from later loads."""
        return self._writer(note).erase(target, text_of(key), suppress)

    def diff(self, target: str, from_time: Time, to_time: Time | None = None) -> list[Difference]:
        """Each key that differs between two times, or between one and the open versions."""
        return [Difference(**row) for row in self._native.diff(target, str(from_time), time_text(to_time))]

    def changes(self, target: str, load_id: int | None = None) -> list[Edit]:
        """What a load did; by default, the newest that changed something."""
        return [Edit(target, **row) for row in self._native.changes(target, load_id)]

    def rejects(self, target: str, load_id: int | None = None) -> list[Reject]:
        """The source rows that a load set aside; by default, the newest."""
        return [Reject(**row) for row in self._native.rejects(target, load_id)]

    def history(self, target: str, key: str | Mapping[str, object]) -> list[HistoryEntry]:
        """What each load and undo did to one key, oldest first, as far back as the revisions go."""
        return [HistoryEntry(**dated(row)) for row in self._native.history(target, text_of(key))]

    def show(
        self,
        target: str,
        *,
        at: Time | None = None,
        known_at: Time | None = None,
        key: str | Mapping[str, object] | None = None,
    ) -> list[dict[str, Any]]:
        """The versions: all, or those that hold `at` a time; as they are, or as they stood at the clock `known_at`."""
        return self._native.show(target, time_text(at), time_text(known_at), None if key is None else text_of(key))

    def link(self, fact: str, target: str, spec: Spec, rescan: bool = False, *, note: str | None = None) -> Linked:
        """Points each fact at the version that held at its time."""
        return Linked(fact, target, **timed(self._writer(note).link(fact, job(target, None, spec, {}), rescan)))

    def correct(
        self,
        target: str,
        key: str | Mapping[str, object],
        new_values: str | Mapping[str, object],
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        run_id: int | None = None,
        dry_run: bool = False,
        *,
        note: str | None = None,
    ) -> list[Edit]:
        """Sets columns of one key over a span of time, as a load that can be undone."""
        return self._mend(target, key, text_of(new_values), [valid_from, valid_to], run_id, dry_run, note)

    def retract(
        self,
        target: str,
        key: str | Mapping[str, object],
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        run_id: int | None = None,
        dry_run: bool = False,
        *,
        note: str | None = None,
    ) -> list[Edit]:
        """Says that one key did not exist over a span of time, as a load that can be undone."""
        return self._mend(target, key, False, [valid_from, valid_to], run_id, dry_run, note)

    def reinstate(
        self,
        target: str,
        key: str | Mapping[str, object],
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        run_id: int | None = None,
        dry_run: bool = False,
        *,
        note: str | None = None,
    ) -> list[Edit]:
        """Gives one key's gaps and tombstones in a span of time the values of the version before them."""
        return self._mend(target, key, True, [valid_from, valid_to], run_id, dry_run, note)

    def _mend(
        self,
        target: str,
        key: str | Mapping[str, object],
        claim: str | bool,
        span: list[Time | None],
        run_id: int | None,
        dry_run: bool,
        note: str | None,
    ) -> list[Edit]:
        """`claim` is the new values as JSON, or whether the key existed."""
        said, times = (text_of(key), claim), [time_text(time) for time in span]
        return [Edit(target, **row) for row in self._writer(note).mend(target, said, times, run_id, dry_run)]

    def join(self, view: str, spec: Spec) -> None:
        """Creates or replaces a view that joins histories."""
        self._native.join(job(view, None, spec, {}))

    def drop(self, target: str) -> list[str]:
        """Drops a dimension with its readers and companions, for good, and lists those."""
        return [row["name"] for row in self._native.drop(target)]

    def status(
        self, max_age: str | timedelta | None = None, *, source_db: str | None = None, raise_: bool = True
    ) -> list[Status]:
        """How fresh each dimension and follower is. If one is behind it raises, unless `raise_` is false."""
        if isinstance(max_age, timedelta):
            max_age = f"{max_age // timedelta(microseconds=1)} microseconds"
        rows = self._native.status(max_age, source_db, raise_)
        return [Status(**{**dated(row), "age": row["age"] and span_of(row["age"])}) for row in rows]

    def prune(
        self, target: str, before: Time, versions: bool = False, dry_run: bool = False, *, note: str | None = None
    ) -> Pruned:
        """Removes a change feed's old logged rows, and with `versions` the versions that had ended, for good."""
        return Pruned(**self._writer(note).prune(target, str(before), versions, dry_run))

    def check(self, target: str, spec: Spec | None = None) -> list[Fault]:
        """The faults in a history, and none for a sound one."""
        return [Fault(**row) for row in self._native.check(job(target, None, spec, {}))]

    def repair(
        self, target: str, spec: Spec | None = None, dry_run: bool = True, *, note: str | None = None
    ) -> list[Fix]:
        """Lists the fixes for a broken history, and makes them if `dry_run` is false."""
        return [Fix(**row) for row in self._writer(note).repair(job(target, None, spec, {}), dry_run)]

    def audit(self, raise_: bool = True) -> list[Audit]:
        """Checks all your dimensions. If one is broken it raises, unless `raise_` is false."""
        return [Audit(**row) for row in self._native.audit(raise_)]

    def loads(self, target: str | None = None) -> list[Load]:
        """The committed loads of one dimension, or of all yours."""
        return [Load(**timed(row)) for row in self._native.loads(target)]

    def dimensions(self) -> list[Dimension]:
        """Your dimensions, with what each remembers."""
        return [Dimension(**row) for row in self._native.dimensions()]
