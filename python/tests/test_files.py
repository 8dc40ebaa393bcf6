import pytest
import scd2


def test_init_writes_a_project_that_runs(db, sql, tmp_path):
    (tmp_path / "staff.csv").write_text("Staff No;Pay\n7;1.234,50\n9;20\n")
    assert "key: staff_no" in scd2.init(tmp_path / "staff.csv", tmp_path / "scd2.yaml")
    assert db.run(tmp_path / "scd2.yaml")[0].added == 2
    assert sql("SELECT sum(pay)::text FROM dim_staff") == [("1254.50",)]


def test_a_folder_loads_each_file_once(db, tmp_path):
    def load(month):
        (tmp_path / f"2024-0{month}.csv").write_text(f"id,v\n1,{month}\n")
        return db.apply("dim", tmp_path / "*.csv", "key: id", as_of_from_name=True)

    assert [counts.added for counts in load(1)] == [1]
    assert [counts.versioned for counts in load(2)] == [1]
    assert load(2) == []


def test_bad_rows_are_counted_and_listed(db, tmp_path):
    (tmp_path / "a.csv").write_text("id,born\n1,31/02/2024\n2,15/03/2024\n")
    with pytest.warns(scd2.LoadWarning, match=r"see rejects\(\)"):
        counts = db.apply("dim", tmp_path / "a.csv", {"key": "id", "max_rejects": 1}, types={"born": "date"})
    assert (counts.added, counts.rejected, db.loads("dim")[0].rejected) == (1, 1, 1)
    [reject] = db.rejects("dim")
    assert (reject.line, reject.key, reject.row["born"]) == (2, {"id": "1"}, "31/02/2024")


def test_a_hint_names_a_keyword(db, tmp_path):
    (tmp_path / "a.csv").write_text("id,born\n1,01/02/2024\n")
    with pytest.raises(scd2.Error) as refusal:
        db.apply("dim", tmp_path / "a.csv", "key: id", types={"born": "date"})
    assert 'date_format="%d/%m/%Y"' in refusal.value.hint
