"""DuckDB's side of the benchmark: its own SQL, comparing a file with its own table.

by_duckdb.py load DATABASE FILE DATE    prints the seconds, without Python's start and the import
by_duckdb.py count DATABASE             prints the number of versions
"""

import sys
import time
from pathlib import Path

import duckdb

TRACKED = "first_name, last_name, email, phone, street, city, country, segment, credit_limit, birth_date, active"
TYPES = "{id: 'bigint', segment: 'integer', credit_limit: 'decimal(12,2)', phone: 'text', active: 'boolean'}"


def values(alias):
    return "(" + ", ".join(f"{alias}.{column}" for column in TRACKED.split(", ")) + ")"


def first(connection, source, date):
    connection.execute(f"""
        CREATE TABLE dim AS
        SELECT row_number() OVER () AS sk, *, timestamp '{date}' AS valid_from, NULL::timestamp AS valid_to
        FROM {source}""")


def later(connection, source, date):
    connection.execute(f"""
        CREATE TEMP TABLE delta AS
        SELECT d.sk AS old, s.* FROM {source} s FULL JOIN (FROM dim WHERE valid_to IS NULL) d ON d.id = s.id
        WHERE d.id IS NULL OR s.id IS NULL OR {values("s")} IS DISTINCT FROM {values("d")};
        UPDATE dim SET valid_to = '{date}' WHERE sk IN (SELECT old FROM delta);
        INSERT INTO dim
        SELECT (SELECT max(sk) FROM dim) + row_number() OVER (), * EXCLUDE old, '{date}', NULL
        FROM delta WHERE id IS NOT NULL""")


def load(database, file, date):
    step = later if Path(database).exists() else first
    source = f"read_csv('{file}', types = {TYPES})" if file.endswith(".csv") else f"read_parquet('{file}')"
    start = time.perf_counter()
    with duckdb.connect(database) as connection:
        connection.begin()
        step(connection, source, date)
        connection.commit()
    print(time.perf_counter() - start)


def count(database):
    with duckdb.connect(database) as connection:
        print(connection.execute("SELECT count(*) FROM dim").fetchone()[0])


{"load": load, "count": count}[sys.argv[1]](*sys.argv[2:])
