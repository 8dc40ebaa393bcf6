import logging
import os
import signal
import subprocess
from pathlib import Path

import psycopg
import pytest
import scd2

SERVER = Path(__file__).parents[2] / "scripts/server"


@pytest.fixture
def app():
    """The URL of a server that can be followed, and has one table."""
    name = os.environ["SCD2_TEST_SERVER"] + "_logical"
    url = subprocess.check_output([SERVER, "start", name, "wal_level=logical", "fsync=off"], text=True).strip()
    execute(url, "CREATE TABLE customer (id integer PRIMARY KEY, city text); INSERT INTO customer VALUES (1, 'Oslo')")
    yield url
    subprocess.check_call([SERVER, "remove", name])


def execute(url, statement):
    with psycopg.connect(url) as connection:
        connection.execute(statement)


def test_a_table_is_followed_until_an_interrupt(app, db, sql, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "scd2")
    db.follow("customer", into="history", source_db=app, once=True)
    assert caplog.records[0].event["added"] == 1

    def interrupt_at_changes(record):
        if record.event["event"] == "changes":
            os.kill(os.getpid(), signal.SIGINT)
        return True

    execute(app, "UPDATE customer SET city = 'Riga'")
    monkeypatch.setattr(logging.getLogger("scd2"), "filters", [interrupt_at_changes])
    with pytest.raises(KeyboardInterrupt):
        db.follow(into="history", source_db=app)
    assert sql("SELECT city FROM history.customer ORDER BY valid_from") == [("Oslo",), ("Riga",)]
    assert [load.kind for load in db.loads("history.customer")] == ["apply", "follow"]

    with pytest.raises(scd2.Error, match="outside transaction"), db.transaction():
        db.unfollow(into="history", source_db=app)
    db.unfollow(into="history", source_db=app)
    with pytest.raises(scd2.Error, match="nothing follows into history") as refusal:
        db.follow(into="history", source_db=app)
    assert "--" not in refusal.value.hint
