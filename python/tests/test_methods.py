import pickle
import subprocess
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
import scd2

SPEC = {"key": "sku", "missing": "close"}


@pytest.fixture
def product(sql, db):
    sql("CREATE TABLE product (sku, price) AS VALUES ('kettle', 30.10), ('lamp', 45.00)")
    db.apply("dim", "product", SPEC, as_of=date(2024, 1, 1), run_id=41)


def test_a_plan_a_load_and_its_undo(product, db, sql):
    sql("UPDATE product SET price = 12345678901234567890.25 WHERE sku = 'kettle'")
    changes = {"price": [Decimal("30.10"), Decimal("12345678901234567890.25")]}
    edit = scd2.Edit("dim", {"sku": "kettle"}, "versioned", "2024-01-02 00:00:00+00", changes)
    assert db.plan("dim", as_of="2024-01-02") == [edit]

    counts = db.apply("dim", as_of=datetime(2024, 1, 2, 1, tzinfo=timezone(timedelta(hours=1))))
    assert (counts.load_id, counts.versioned, counts.unchanged) == (2, 1, 1)
    assert counts.duration > timedelta(0)
    assert sql("SELECT max(valid_from) FROM dim") == [(datetime(2024, 1, 2, tzinfo=timezone.utc),)]

    assert db.undo("dim").load_id == 2
    first, second = db.loads("dim")
    assert (first.run_id, first.added, first.undoable, first.undone_at) == (41, 2, True, None)
    assert first.started_at <= first.finished_at < second.undone_at
    assert db.dimensions() == [scd2.Dimension("dim", "public.product", '{"key": "sku", "missing": "close"}')]


@pytest.mark.parametrize("hours", [24, 26, 50])
def test_a_load_that_took_days_is_listed(product, db, sql, hours):
    sql(f"UPDATE dim__scd2_ledger SET started_at = finished_at - interval '{hours} hours' WHERE load_id = 1")
    assert [it.duration for it in db.loads()] == [timedelta(hours=hours)]


def test_a_history_is_corrected_compared_linked_and_pruned(product, db, sql):
    span = date(2024, 2, 1), date(2024, 3, 1)
    db.apply("dim", as_of=span[1])
    edits = db.correct("dim", {"sku": "lamp"}, {"price": Decimal("40.50")}, *span)
    assert [it.changes["price"][1] for it in edits] == [Decimal("40.50"), Decimal("45.00")]
    assert db.changes("dim") == edits
    changes = {"price": [Decimal("40.50"), Decimal("45.00")]}
    assert db.diff("dim", span[0]) == [scd2.Difference({"sku": "lamp"}, "changed", changes)]

    sql("CREATE TABLE sale (sku, sold_on) AS VALUES ('lamp', date '2024-02-10'), ('rug', '2024-02-10')")
    linked = db.link("sale", "dim", {"time": "sold_on", "column": "version"})
    assert (linked.linked, linked.unmatched) == (1, 1)
    assert sql("SELECT price FROM sale JOIN dim ON version = version_id") == [(Decimal("40.50"),)]

    assert db.prune("dim", span[0], versions=True) == scd2.Pruned(0, 1)
    assert db.erase("dim", {"sku": "lamp"}, suppress=True) == 2
    with pytest.warns(scd2.LoadWarning):
        assert db.apply("dim").late == 1


def test_check_repair_audit_and_erase(product, db, sql):
    assert db.check("dim") == []
    sql("UPDATE dim SET is_current = false WHERE sku = 'lamp'")
    (fault,) = db.check("dim")
    assert fault.key == {"sku": "lamp"}
    with pytest.raises(scd2.Error) as refusal:
        db.audit()
    assert refusal.value.code == "broken_history"
    assert [(it.ok, it.violations) for it in db.audit(raise_=False)] == [(False, 1)]
    assert [it.rule for it in db.repair("dim")] == [fault.rule]
    assert db.check("dim") == [fault]
    db.repair("dim", dry_run=False)
    assert db.audit() == [scd2.Audit("dim", True, 0, None)]
    assert db.erase("dim", {"sku": "lamp"}) == 1
    assert sql("SELECT sku FROM dim") == [("kettle",)]


def test_a_refusal_has_its_fields_and_leaves_the_connection_usable(product, db, sql):
    sql("INSERT INTO product VALUES ('lamp', 1)")
    with pytest.raises(scd2.Error) as refusal:
        db.apply("dim")
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.code, error.sqlstate) == ("duplicate_key", "23505")
    assert "lamp" in str(error)
    assert str(error).endswith(f"HINT: {error.hint}")
    assert len(db.loads()) == 1


def test_a_warning_points_at_the_caller(product, db, sql):
    sql("UPDATE product SET price = 1")
    with pytest.warns(scd2.LoadWarning, match="skipped 2 late") as caught:
        assert db.apply("dim", as_of="2023-01-01", override={"late": "skip"}).late == 2
    assert caught[0].filename == __file__


def test_specs_are_validated_with_and_without_columns(product, db, tmp_path):
    path = tmp_path / "spec.yaml"
    path.write_text("key: sku\ntrak: price\n", encoding="utf-16")
    message = 'line 2: unknown key "trak"; did you mean "track"?'
    assert scd2.validate(path) == [scd2.Mistake("trak", message, str(path), 2, 1)]
    assert scd2.validate("key: sku\ntrack: cost") == db.validate("key: sku\ntrack: cost") == []
    (misfit,) = db.validate("key: sku\ntrack: cost", source="product")
    assert (misfit.line, '"cost"' in misfit.message) == (2, True)
    assert db.validate(target="dim") == []
    assert scd2.import_spec("dataform", {"uniqueKey": "id", "timestamp": "at"}).startswith("key: id\n")


def test_a_project_is_planned_and_run(db, tmp_path):
    (tmp_path / "a.csv").write_text("id,city\n1,Oslo\n")
    project = tmp_path / "scd2.yaml"
    project.write_text("dimensions:\n- {target: a, file: a.csv, spec: {key: id}}")
    assert [(it.target, it.action) for it in db.run(project, plan=True)] == [("a", "added")]
    assert [(it.target, it.added) for it in db.run(project)] == [("a", 1)]


@pytest.mark.parametrize(
    ("source", "options"),
    [([{"id": 1}], {}), ("people.csv", {"delimiter": ";"}), (None, {"types": {}}), ("product", {"asof": 1})],
)
def test_arguments_of_the_wrong_kind_are_refused(db, source, options):
    with pytest.raises(TypeError, match="source"):
        db.apply("dim", source, SPEC, **options)


def test_a_switch_that_is_none_is_refused(product, db):
    for call in [
        lambda: db.prune("dim", "2025-01-01", versions=None),
        lambda: db.prune("dim", "2025-01-01", versions=True, dry_run=None),
        lambda: db.correct("dim", {"sku": "lamp"}, {"price": 1}, dry_run=None),
        lambda: db.repair("dim", dry_run=None),
        lambda: db.link("product", "dim", "column: version", rescan=None),
        lambda: db.run(plan=None),
    ]:
        with pytest.raises(TypeError, match="bool"):
            call()


def test_a_failed_connection_shows_no_password(url):
    with pytest.raises(scd2.Error) as refusal:
        scd2.connect(url.replace("@", "hunter2@"))
    assert refusal.value.code == "connection_failed"
    assert "hunter2" not in repr(refusal.value)


def test_the_wheel_has_the_command(product, url):
    def command(*words):
        return subprocess.run(["scd2", *words], capture_output=True, text=True)

    assert command("--version").stdout == f"scd2 {scd2.__version__}\n"
    assert command("plan", "dim", "--db", url).stdout == "Plan: no changes.\n"
    assert [command(*it).returncode for it in (["undo", "absent", "--db", url], ["undo"])] == [1, 2]


def test_an_auditor_is_answered(product, db, sql):
    [(before,)] = sql("SELECT clock_timestamp()")
    with db.transaction():
        db.correct("dim", {"sku": "lamp"}, {"price": 40}, note="Ticket 12")
        db.apply("dim", as_of="2024-02-01")
    db.undo("dim", note="Too soon")

    story = db.history("dim", {"sku": "lamp"})
    calls = list(dict.fromkeys((it.load_id, it.kind, it.note) for it in story))
    assert calls == [(1, "apply", None), (2, "correct", "Ticket 12"), (3, "apply", None), (3, "undo", "Too soon")]
    assert story[0].finished_at < before < story[1].finished_at
    assert [(it.source, it.note) for it in db.loads()][:2] == [("public.product", None), (None, "Ticket 12")]

    assert [row["price"] for row in db.show("dim", key={"sku": "lamp"})] == [40]
    then = db.show("dim", at=date(2024, 1, 15), known_at=before)
    assert [row["price"] for row in then] == [Decimal("30.10"), Decimal("45.00")]
    with pytest.raises(scd2.Error, match="NUL"):
        db.apply("dim", note="a\0b")


def test_a_span_is_mended_and_a_history_joined_watched_and_dropped(product, db, sql):
    db.apply("dim", as_of="2024-03-01")
    span = "2024-02-01", "2024-02-08"
    assert [edit.action for edit in db.retract("dim", {"sku": "lamp"}, *span)] == ["closed", "versioned"]
    db.join("prices", {"from": "dim", "columns": ["price"]})
    assert sql("SELECT count(*) FROM prices") == [(3,)]
    db.reinstate("dim", {"sku": "lamp"}, *span)
    assert sql("SELECT count(*) FROM prices") == [(2,)]

    (status,) = db.status(timedelta(hours=1))
    assert (status.name, status.state, status.age < timedelta(hours=1)) == ("dim", "ok", True)
    with pytest.raises(scd2.Error, match="not up to date: dim"):
        db.status(timedelta(microseconds=1))
    sql("DROP VIEW prices")
    assert db.drop("dim")[0] == "public.dim"
