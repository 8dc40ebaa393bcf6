import os
import signal
import threading
import time

import pyarrow as pa
import pytest
import scd2

SPEC = {"key": "id"}
TARGETS = "SELECT tablename FROM pg_tables WHERE tablename ~ '^dim_.$' ORDER BY 1"


@pytest.fixture(autouse=True)
def sources(sql):
    sql("CREATE TABLE good (id) AS VALUES (1); CREATE TABLE bad (id) AS VALUES (NULL::int)")
    sql("CREATE VIEW slow AS SELECT id FROM good, pg_sleep(120)")


def test_loads_commit_together(db, sql):
    with db.transaction():
        db.apply("dim_a", "good", SPEC)
        db.apply("dim_b", "dim_a", {"key": "id", "track": [], "others": "ignore"})
        assert sql(TARGETS) == []
    assert sql(TARGETS) == [("dim_a",), ("dim_b",)]


def test_an_exception_takes_back_its_own_block(db, sql):
    def load_both():
        with db.transaction():
            db.apply("dim_b", "good", SPEC)
            db.apply("dim_c", "bad", SPEC)

    with pytest.raises(scd2.Error, match="NULL"):
        load_both()
    assert sql(TARGETS) == []
    with db.transaction():
        db.apply("dim_a", "good", SPEC)
        with pytest.raises(scd2.Error, match="NULL"):
            load_both()
        db.apply("dim_d", "good", SPEC)
    assert sql(TARGETS) == [("dim_a",), ("dim_d",)]


def sleepers(sql):
    return sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()")


def once_asleep(sql, act):
    def watch():
        while not sleepers(sql):
            time.sleep(0.01)
        act()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    return thread


def test_ctrl_c_cancels_on_the_server_while_other_threads_run(db, sql):
    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    refusals = []

    def meddle():
        with pytest.raises(scd2.Error) as refusal:
            db.loads()
        refusals.append(refusal.value.message)
        os.kill(os.getpid(), signal.SIGINT)

    thread = once_asleep(sql, meddle)
    with pytest.raises(KeyboardInterrupt):
        db.apply("dim_a", "slow", SPEC)
    thread.join()
    assert refusals == ["the connection is busy with another call"]
    assert (sleepers(sql), sql(TARGETS)) == ([], [])
    assert db.apply("dim_a", "good", SPEC).added == 1


def test_a_transaction_whose_connection_was_lost_cannot_commit(db, sql):
    def carry_on():
        with db.transaction():
            db.apply("dim_a", "good", SPEC)
            with pytest.raises(scd2.Error, match="lost"):
                db.apply("dim_b", "slow", SPEC)

    thread = once_asleep(sql, lambda: sql(f"SELECT pg_terminate_backend({sleepers(sql)[0][0]})"))
    with pytest.raises(scd2.Error) as refusal:
        carry_on()
    thread.join()
    assert (refusal.value.code, sql(TARGETS)) == ("connection_failed", [])


def test_a_second_ctrl_c_abandons_a_connection_that_ignores_the_cancel(db, sql):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sql(
        """CREATE FUNCTION stubborn() RETURNS integer LANGUAGE plpgsql AS $$ BEGIN LOOP
             BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN NULL; END;
           END LOOP; END $$;
           CREATE VIEW deaf AS SELECT stubborn() AS id"""
    )

    def insist():
        for _ in range(2):
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.5)

    thread = once_asleep(sql, insist)
    with pytest.raises(KeyboardInterrupt):
        db.apply("dim_a", "deaf", SPEC)
    thread.join()
    with pytest.raises(scd2.Error, match="closed"):
        db.loads()


def test_a_slow_source_outlasts_an_idle_timeout(url):
    def batches():
        for number in range(2):
            yield pa.record_batch({"id": [number]})
            time.sleep(0.6)

    reader = pa.RecordBatchReader.from_batches(pa.schema([("id", pa.int64())]), batches())
    with scd2.connect(url + "?options=-cidle_in_transaction_session_timeout%3D500") as db:
        assert db.apply("dim", reader, SPEC).added == 2
