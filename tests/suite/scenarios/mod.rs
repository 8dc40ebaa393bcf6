//! Runs the files in `tests/scenarios`. `SCD2_SCENARIO=text` picks those whose path holds it.

mod file;

use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, bail, ensure};

use crate::hosts::{Counts, Done, Load, Outcome, Refusal, Rig};
use crate::support::{Database, Session, Way, root};
use file::{Columns, ExpectedError, Scenario, Step};

const GALLERIES: [&str; 5] = [
    "Origin systems",
    "SCD types",
    "Late data",
    "Keeping a history",
    "Classic mistakes",
];

#[test]
fn on_core() {
    run_all(|| None);
}

#[test]
fn on_postgres_beside_core() {
    run_all(|| Some(Database::create()));
}

#[test]
fn over_a_connection_beside_core() {
    run_all(|| Some(Database::reached_by(Way::Connection)));
}

/// Each thread has a database of its own.
fn run_all(database: fn() -> Option<Database>) {
    let wanted = std::env::var("SCD2_SCENARIO").unwrap_or_default();
    let mut paths = file::all();
    paths.retain(|path| path.to_string_lossy().contains(&wanted));
    assert!(!paths.is_empty(), "no scenario matches {wanted:?}");
    let (next, failed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let mut database = database();
        while let Some(path) = paths.get(next.fetch_add(1, Relaxed)) {
            if let Err(error) = run(path, database.as_deref_mut()) {
                let name = path.strip_prefix(root()).unwrap().display();
                eprintln!("{name}: {error:#}\n");
                failed.fetch_add(1, Relaxed);
            }
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, |it| it.get().min(8));
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    let failed = failed.into_inner();
    assert!(failed == 0, "{failed} of {} scenarios failed", paths.len());
}

fn run(path: &Path, session: Option<&mut Session>) -> Result<()> {
    let scenario = Scenario::read(path)?;
    ensure!(!scenario.title.is_empty() && !scenario.about.is_empty());
    if let Some(gallery) = &scenario.gallery {
        ensure!(GALLERIES.contains(&gallery.as_str()), "unknown gallery");
    }
    let spec = match (scenario.spec, scenario.import) {
        (Some(spec), None) => spec,
        (None, Some(import)) => scd2_import::import_spec(&import.tool, &import.config)?,
        _ => bail!("give either spec or import"),
    };
    let existing = scenario.existing.map(|it| it.read()).transpose()?;
    let mut rig = Rig::new(session, &spec, existing.as_ref());
    let mut columns = &scenario.columns;
    for (index, step) in scenario.steps.iter().enumerate() {
        columns = step.columns.as_ref().unwrap_or(columns);
        act(&mut rig, step, columns)
            .and_then(|outcome| judge(&mut rig, step, outcome))
            .with_context(|| format!("step {}", index + 1))?;
    }
    rig.must_know_its_past()
}

fn act(rig: &mut Rig, step: &Step, columns: &Columns) -> Result<Outcome<Done>> {
    let counted = |counts| Done {
        counts,
        ..Done::default()
    };
    let listed = |plan| Done {
        plan,
        ..Done::default()
    };
    if let Some(load) = load_of(step, columns)? {
        rig.load(&load)
    } else if let Some(which) = &step.undo {
        let load_id = (which != "true").then(|| which.parse()).transpose()?;
        Ok(rig.undo(load_id)?.map(counted))
    } else if let Some(key) = &step.erase {
        let removed = |rows| Counts::from([("removed".to_owned(), rows)]);
        Ok(rig.erase(key, step.suppress)?.map(removed).map(counted))
    } else if let Some(correction) = &step.correct {
        Ok(rig.correct(correction)?.map(listed))
    } else if let Some(pruning) = &step.prune {
        Ok(rig.prune(pruning)?.map(counted))
    } else if let Some(span) = &step.diff {
        Ok(rig.diff(&span.from, span.to.as_deref())?.map(listed))
    } else if step.repair {
        Ok(rig.repair()?.map(|_| Done::default()))
    } else {
        Ok(Ok(Done::default()))
    }
}

fn load_of(step: &Step, columns: &Columns) -> Result<Option<Load>> {
    let mut load = match (&step.rows, &step.sources) {
        (Some(rows), _) => Load::of(columns.read(rows)?),
        (None, Some(_)) => Load::default(),
        (None, None) => return Ok(None),
    };
    for (name, rows) in step.sources.iter().flatten() {
        load.sources.push((name.clone(), rows.read()?));
    }
    Ok(Some(Load {
        spec: step.spec.clone(),
        as_of: step.as_of.clone(),
        run_id: step.run_id,
        overrides: step.overrides.clone(),
        ..load
    }))
}

fn judge(rig: &mut Rig, step: &Step, outcome: Outcome<Done>) -> Result<()> {
    match (outcome, &step.error) {
        (Ok(done), None) => judge_report(&done, step)?,
        (Err(refusal), Some(expected)) => judge_refusal(&refusal, expected)?,
        (Err(refusal), None) => bail!("{refusal}"),
        (Ok(_), Some(expected)) => bail!("expected {}, but got\n{}", expected.code, rig.table()),
    }
    let table = rig.table();
    if let Some(names) = &step.column_order {
        ensure!(
            table.names() == *names,
            "the columns are {:?}",
            table.names()
        );
    }
    if let Some(expected) = &step.table {
        let expected = table.read(expected)?;
        table.select(&expected.names())?.must_equal(&expected)?;
    }
    if table.columns.is_empty() {
        return Ok(());
    }
    match rig.check()? {
        Ok(broken) => ensure!(broken == step.check, "the check reports {broken:?}"),
        // A spec that does not fit the table cannot check it either.
        Err(_) if step.error.is_some() && step.check.is_empty() => {}
        Err(refusal) => bail!("the check was {refusal}"),
    }
    Ok(())
}

fn judge_report(done: &Done, step: &Step) -> Result<()> {
    for (name, expected) in &step.counts {
        ensure!(
            done.counts.get(name) == Some(expected),
            "expected {name} = {expected} in {:?}",
            done.counts
        );
    }
    if let Some(expected) = &step.plan {
        let expected = done.plan.read(expected)?;
        let plan = done.plan.select(&expected.names())?;
        plan.must_hold(&expected).context("in the preview")?;
    }
    if let Some(expected) = &step.rejects {
        let expected = done.rejects.read(expected)?;
        let rejects = done.rejects.select(&expected.names())?;
        rejects.must_hold(&expected).context("in the rejects")?;
    }
    if let Some(text) = &step.warning {
        ensure!(
            done.warnings.iter().any(|warning| warning.contains(text)),
            "no warning mentions {text:?}: {:?}",
            done.warnings
        );
    }
    Ok(())
}

fn judge_refusal(refusal: &Refusal, expected: &ExpectedError) -> Result<()> {
    ensure!(
        refusal.code == Some(&expected.code),
        "expected {}, but as {:?} it was {refusal}",
        expected.code,
        refusal.code
    );
    for text in &refusal.texts {
        for mention in &expected.mentions {
            ensure!(text.contains(mention), "no {mention:?} in:\n{text}");
        }
    }
    Ok(())
}
