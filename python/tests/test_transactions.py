import os
import signal
import threading
import time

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
