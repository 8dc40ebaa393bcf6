from datetime import date, datetime, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scd2

SPEC = {"key": "id"}
SEEN = datetime(2024, 7, 1, 12, tzinfo=ZoneInfo("Europe/Oslo"))
TABLE = pa.table(
    {
        "id": [1, 2],
        "zip": pa.array(["00501", None]).dictionary_encode(),
        "note": ["", None],
        "price": pa.array([Decimal("12345678901234567890.10"), None], pa.decimal128(30, 2)),
        "seen": pa.array([SEEN, None], pa.timestamp("ns", "Europe/Oslo")),
        "born": [date(1, 1, 1), None],
        "tags": [["a,b", None, "NULL"], []],
    }
)


def parquet(table, folder):
    pq.write_table(table, folder / "rows.parquet")
    return folder / "rows.parquet"


LIBRARIES = {
    "pyarrow": lambda table, _: table,
    "pandas": lambda table, _: table.to_pandas(),
    "polars": lambda table, _: pl.from_arrow(table),
    "duckdb": lambda table, _: duckdb.from_arrow(table),
    "parquet": parquet,
}


@pytest.mark.parametrize("first", LIBRARIES)
def test_every_library_gives_the_same_rows(db, sql, tmp_path, first):
    db.apply("dim", LIBRARIES[first](TABLE, tmp_path), SPEC)
    assert sql(f"SELECT {', '.join(TABLE.column_names)} FROM dim ORDER BY id") == [
        (1, "00501", "", Decimal("12345678901234567890.10"), SEEN, date(1, 1, 1), ["a,b", None, "NULL"]),
        (2, None, None, None, None, None, []),
    ]
    for convert in LIBRARIES.values():
        assert db.apply("dim", convert(TABLE, tmp_path)).unchanged == 2


@pytest.mark.parametrize("stored", ["bigint", "numeric", "text"])
def test_integers_that_a_nan_made_floats_open_no_version(db, stored):
    db.apply("dim", pd.DataFrame({"id": [1], "boss": [7]}), SPEC, types={"boss": stored})
    floats = pd.DataFrame({"id": [1, 2], "boss": [7, None]})
    assert floats["boss"].dtype == "float64"
    counts = db.apply("dim", floats)
    assert (counts.unchanged, counts.added, counts.versioned) == (1, 1, 0)


def test_only_a_named_index_is_a_column(db, sql):
    frame = pd.DataFrame({"id": [1, 2, 3, 4], "city": list("abcd")})
    db.apply("dim", frame[frame.id != 2], SPEC)
    assert db.apply("dim", frame.set_index("id").iloc[[3, 0, 2]]).unchanged == 3
    assert sql("SELECT attname FROM pg_attribute WHERE attrelid = 'dim'::regclass AND attname ~ 'index'") == []


def test_an_evenly_spaced_index_is_not_lost(db, sql, tmp_path):
    frame = pd.DataFrame({"v": ["a", "b"]}, index=pd.RangeIndex(2020, 2022, name="year"))
    db.apply("dim", frame, "key: v")
    assert sql("SELECT year FROM dim ORDER BY v") == [(2020,), (2021,)]
    frame.to_parquet(tmp_path / "rows.parquet")
    with pytest.raises(scd2.Error, match="reset_index"):
        db.apply("other", tmp_path / "rows.parquet", "key: v")


def test_a_period_is_not_taken_for_its_number(db):
    with pytest.raises(scd2.Error, match="to_timestamp"):
        db.apply("dim", pd.DataFrame({"id": [1], "month": pd.period_range("2024-01", periods=1, freq="M")}), SPEC)


def test_a_column_that_is_too_narrow_is_refused_until_it_is_widened(db, sql):
    db.apply("dim", pd.DataFrame({"id": [1], "price": [Decimal("1.5")]}), SPEC, types={"price": "numeric(2,1)"})
    finer = pd.DataFrame({"id": [1], "price": [Decimal("1.54")]})
    with pytest.raises(scd2.Error, match=r'row 1: column "price": "1.54" becomes 1.5') as refusal:
        db.apply("dim", finer)
    assert 'types={"price": "numeric(2,1)"}' in refusal.value.hint
    db.apply("dim", finer, types={"price": "numeric"})
    assert sql("SELECT price FROM dim ORDER BY valid_from") == [(Decimal("1.5"),), (Decimal("1.54"),)]


def test_a_time_may_come_as_text(db, sql):
    db.apply("dim", pa.table({"id": [1], "at": ["2024-01-02"]}), {**SPEC, "input": "changes", "time": "at"})
    assert sql("SELECT valid_from FROM dim") == [(datetime(2024, 1, 2, tzinfo=timezone.utc),)]


def test_nanoseconds_are_dropped_only_on_request(db, sql):
    frame = pd.DataFrame({"id": [1], "at": [pd.Timestamp("2024-01-01 00:00:00.123456789Z")]})
    with pytest.raises(scd2.Error, match=r"truncate.nanoseconds"):
        db.apply("dim", frame, SPEC)
    db.apply("dim", frame, SPEC, truncate_nanoseconds=True)
    assert sql("SELECT at FROM dim") == [(datetime(2024, 1, 1, 0, 0, 0, 123456, timezone.utc),)]


def test_a_stream_that_fails_half_way_closes_no_key(db, sql):
    def batches():
        yield pa.record_batch({"id": [1]})
        raise OSError("the extract was cut off")

    db.apply("dim", pa.table({"id": [1, 2]}), {"key": "id", "missing": "close"})
    with pytest.raises(scd2.Error, match="the extract was cut off"):
        db.apply("dim", pa.RecordBatchReader.from_batches(pa.schema({"id": pa.int64()}), batches()))
    assert sql("SELECT count(*) FROM dim WHERE is_current") == [(2,)]


def test_a_column_alone_is_no_table(db):
    with pytest.raises(scd2.Error, match="as a table"):
        db.apply("dim", pl.Series("id", [1]), SPEC)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    ("first", "later", "stored"),
    [
        (Decimal("9.5"), Decimal("10.54"), Decimal("10.54")),
        (None, "leaks", "leaks"),
        (None, date(2024, 1, 2), date(2024, 1, 2)),
    ],
)
def test_a_frames_types_say_no_more_than_its_values_did(db, sql, library, first, later, stored):
    for value in first, later:
        db.apply("dim", library.DataFrame({"id": [1], "v": [value]}), SPEC)
    assert sql("SELECT v FROM dim ORDER BY valid_from") == [(first,), (stored,)]


def test_another_rows_new_field_opens_no_version(db):
    db.apply("dim", pd.DataFrame({"id": [1], "v": [{"a": 1}]}), SPEC)
    counts = db.apply("dim", pd.DataFrame({"id": [1, 2], "v": [{"a": 1}, {"b": 2}]}))
    assert (counts.unchanged, counts.added) == (1, 1)


def test_objects_that_polars_cannot_export_are_refused(db):
    with pytest.raises(scd2.Error, match="Python objects"):
        db.apply("dim", pl.DataFrame({"id": [1], "v": [object()]}), SPEC)
