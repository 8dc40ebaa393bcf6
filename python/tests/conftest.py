import os
import secrets
import signal

import psycopg
import pytest
import scd2

# A shell starts a background job with SIGINT ignored, and a test that waits for one would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def url():
    """A fresh database with no extension, for its owner, who is no superuser."""
    server, name = os.environ["SCD2_TEST_URL"], f"python_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{name}'")
        admin.execute(f"CREATE DATABASE {name} OWNER {name}")
        yield f"postgresql://{name}:{name}@{admin.info.host}:{admin.info.port}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
        admin.execute(f"DROP ROLE {name}")


@pytest.fixture
def db(url):
    with scd2.connect(url) as connection:
        yield connection


@pytest.fixture
def sql(url):
    """Runs a statement in another session, and gives its rows."""
    with psycopg.connect(url, autocommit=True) as connection:

        def run(statement):
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

        yield run
