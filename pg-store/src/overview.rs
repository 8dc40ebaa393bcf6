//! All the dimensions that the caller owns: listing them and their loads, and auditing them.

use scd2_core::results::{AsJson, LoadRow};
use scd2_core::store::{Access, Ledger};
use scd2_core::{Code, Error, Result, engine};
use serde::Serialize;

use crate::companion::PgLedger;
use crate::session::{Db, Driver, Listing, Mode};
use crate::store::PgStore;
use crate::target;

struct Listed {
    /// As `regclass` would name it.
    name: String,
    target: Listing,
    ledger: PgLedger,
}

/// In order of name.
fn listed(db: &Db, dimensions: Vec<(Listing, PgLedger)>) -> Result<Vec<Listed>> {
    let mut all = Vec::new();
    for (target, ledger) in dimensions {
        let name = db.as_regclass(&target.name)?;
        all.push(Listed {
            name,
            target,
            ledger,
        });
    }
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

/// A row of `scd2_dimensions`.
#[derive(Serialize)]
pub struct DimensionRow {
    pub target: String,
    pub source: Option<String>,
    pub spec: String,
}

/// Each dimension that remembers a spec.
pub fn dimensions(driver: &impl Driver) -> Result<Vec<DimensionRow>> {
    let row = |it: Listed| {
        let remembered = it.ledger.head().remembered.clone();
        Some(DimensionRow {
            target: it.name,
            // Only a session that makes it again can load from it.
            source: remembered.source.filter(|it| !it.starts_with("pg_temp.")),
            spec: remembered.spec?,
        })
    };
    let db = driver.session(Mode::ReadOnly);
    let all = listed(&db, PgLedger::all(&db)?)?;
    Ok(all.into_iter().filter_map(row).collect())
}

/// A row of `scd2_loads`.
#[derive(Serialize)]
pub struct TargetLoad<'a> {
    pub target: &'a str,
    #[serde(flatten)]
    pub load: LoadRow,
}

/// Shows the loads of every dimension whose ledger the caller may read, or `only` those of one target.
pub fn loads(
    driver: &impl Driver,
    only: Option<&str>,
    mut show: impl FnMut(TargetLoad<'_>),
) -> Result<()> {
    let db = driver.session(Mode::ReadOnly);
    let mut all = listed(&db, PgLedger::with_targets(PgLedger::visible(&db)?)?)?;
    if let Some(name) = only {
        let place = target::place(&db, name, None)?;
        all.retain(|it| it.target.name == place);
        if all.is_empty() {
            // This says why, if the caller may not see it.
            let (_, found) =
                target::find(&db, name, None, Access::Own, target::Lock::AgainstWriters)?;
            found.ok_or_else(target::absent)?;
        }
    }
    for it in all {
        for load in db.reading_as_owner_if_allowed(it.target.owner, || it.ledger.loads())? {
            show(TargetLoad {
                target: &it.name,
                load: LoadRow::new(load, AsJson::clock),
            });
        }
    }
    Ok(())
}

/// A row of `scd2_audit`.
#[derive(Serialize)]
pub struct Audited {
    pub target: String,
    pub ok: bool,
    pub violations: u64,
    /// The first fault, or why the check failed.
    pub detail: Option<String>,
}

/// Checks every dimension. No rows, or only sound ones, must not pass for all clear, so it may `warn`.
pub fn audit(driver: &(impl Driver + Clone), mut warn: impl FnMut(&str)) -> Result<Vec<Audited>> {
    let db = driver.session(Mode::ReadOnly);
    let mut dimensions = listed(&db, PgLedger::all(&db)?)?;
    dimensions.retain(|it| it.ledger.head().remembered.spec.is_some());
    let dimensions = without_empowered(&db, dimensions, &mut warn)?;
    if dimensions.is_empty() {
        warn("the audit checked nothing, since the caller owns no dimension that it can read");
    }
    let left_out = PgLedger::left_out(&db)?;
    if !left_out.is_empty() {
        warn(&format!(
            "the audit left out the dimensions of {}; audit them as their owner, or see `scd2 check` for the reason",
            some_of(&left_out)
        ));
    }
    let audit = |Listed { name, target, .. }| {
        let (mut violations, mut first) = (0, None);
        // In full, since `$user` on `search_path` is about to mean the owner.
        let mut store = PgStore::new(driver.clone(), &target.name.sql());
        let checked = db.reading_as(target.owner, || {
            engine::check(&mut store, None, |cx, key, violation| {
                violations += 1;
                if first.is_none() {
                    first = Some(format!("key {}: {}", cx.key_json(key)?, violation.detail));
                }
                Ok(())
            })
        });
        checked.iter().flatten().for_each(|warning| warn(warning));
        let detail = checked.err().map(|error| error.message.clone()).or(first);
        Audited {
            target: name,
            ok: detail.is_none(),
            violations,
            detail,
        }
    };
    Ok(dimensions.into_iter().map(audit).collect())
}

/// Unlike a ledger, a target may well have functions of its owner's, in its indexes or its columns' types.
fn without_empowered(
    db: &Db,
    dimensions: Vec<Listed>,
    mut warn: impl FnMut(&str),
) -> Result<Vec<Listed>> {
    let (mut kept, mut left_out) = (Vec::new(), Vec::new());
    for it in dimensions {
        match db.would_empower(it.target.owner)? {
            true => left_out.push(it.name),
            false => kept.push(it),
        }
    }
    if !left_out.is_empty() {
        warn(&format!(
            "the audit left out {}, whose owner's functions could act as this superuser; connect as the owner",
            some_of(&left_out)
        ));
    }
    Ok(kept)
}

pub(crate) fn some_of(names: &[String]) -> String {
    const MOST_NAMED: usize = 5;
    match names.len().saturating_sub(MOST_NAMED) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..MOST_NAMED].join(", ")),
    }
}

/// Fails unless there are dimensions, and every one is sound.
pub fn require_sound(audited: &[Audited]) -> Result<()> {
    if audited.is_empty() {
        return Err(
            Error::new(Code::NotRegistered, "the audit found no dimension to check")
                .hint("Work as the dimensions' owner."),
        );
    }
    let failure = |it: &Audited| {
        Some((
            it.target.clone(),
            format!("{}: {}.", it.target, it.detail.as_ref()?),
        ))
    };
    let (targets, details): (Vec<_>, Vec<_>) = audited.iter().filter_map(failure).unzip();
    if targets.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        Code::BrokenHistory,
        format!("the audit failed for {}", targets.join(", ")),
    )
    .detail(details.join("\n"))
    .hint("See `scd2 check` for what is wrong, and `scd2 repair` to mend it."))
}
