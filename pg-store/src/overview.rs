//! All the dimensions that the caller owns: listing them and their loads, and auditing them.

use scd2_core::binding::state::Remembered;
use scd2_core::store::{Access, Ledger};
use scd2_core::{Code, Error, Result, engine};

use crate::companion::PgLedger;
use crate::session::{Db, Driver, Listing, Mode, Texts};
use crate::store::PgStore;
use crate::target;

/// Each named as `regclass` would name it, in order.
fn owned(db: &Db) -> Result<Vec<(String, Listing, PgLedger)>> {
    let named =
        |(target, ledger): (Listing, _)| Ok((db.as_regclass(&target.name)?, target, ledger));
    let mut all: Vec<_> = PgLedger::all(db)?
        .into_iter()
        .map(named)
        .collect::<Result<_>>()?;
    all.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(all)
}

/// Shows each dimension that remembers a spec.
pub fn dimensions(driver: &impl Driver, mut show: impl FnMut(&str, &Remembered)) -> Result<()> {
    for (name, _, ledger) in owned(&driver.session(Mode::ReadOnly))? {
        let mut remembered = ledger.head().remembered.clone();
        // Only a session that makes it again can load from it.
        remembered.source.take_if(|it| it.starts_with("pg_temp."));
        if remembered.spec.is_some() {
            show(&name, &remembered);
        }
    }
    Ok(())
}

/// Shows each row of `scd2_loads`, or `only` those of one target.
pub fn loads(driver: &impl Driver, only: Option<&str>, mut show: impl FnMut(Texts)) -> Result<()> {
    let db = driver.session(Mode::ReadOnly);
    let only = only
        .map(|name| target::find(&db, name, None, Access::Own))
        .transpose()?;
    if only
        .as_ref()
        .is_some_and(|(_, relation)| relation.is_none())
    {
        return Err(target::absent());
    }
    let mut dimensions = owned(&db)?;
    dimensions.retain(|(_, target, _)| only.as_ref().is_none_or(|(name, _)| *name == target.name));
    for (name, target, ledger) in dimensions {
        for load in db.reading_as(target.owner, || ledger.loads())? {
            show([vec![Some(name.clone())], load].concat());
        }
    }
    Ok(())
}

pub struct Audited {
    pub target: String,
    pub violations: u64,
    /// The first fault, or why the check failed. `None` if it is sound.
    pub detail: Option<String>,
}

/// Checks every dimension. No rows, or only sound ones, must not pass for all clear, so it may `warn`.
pub fn audit(driver: &(impl Driver + Clone), mut warn: impl FnMut(&str)) -> Result<Vec<Audited>> {
    const MOST_NAMED: usize = 5;
    let db = driver.session(Mode::ReadOnly);
    let mut dimensions = owned(&db)?;
    dimensions.retain(|(.., ledger)| ledger.head().remembered.spec.is_some());
    if dimensions.is_empty() {
        warn("the audit checked nothing, since the caller owns no dimension that it can read");
    }
    let left_out = PgLedger::left_out(&db)?;
    if !left_out.is_empty() {
        let more = match left_out.len().saturating_sub(MOST_NAMED) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let names = left_out[..left_out.len().min(MOST_NAMED)].join(", ");
        warn(&format!(
            "the audit left out the dimensions of {names}{more}; audit them as their owner, or call scd2_check for the reason"
        ));
    }
    let audit = |(target, found, _): (String, Listing, _)| {
        let (mut violations, mut first) = (0, None);
        // In full, since `$user` on `search_path` is about to mean the owner.
        let mut store = PgStore::new(driver.clone(), &found.name.sql());
        let checked = db.reading_as(found.owner, || {
            engine::check(&mut store, None, |cx, key, violation| {
                violations += 1;
                if first.is_none() {
                    first = Some(format!("key {}: {}", cx.key_json(key)?, violation.detail));
                }
                Ok(())
            })
        });
        checked.iter().flatten().for_each(|warning| warn(warning));
        Audited {
            target,
            violations,
            detail: checked.err().map(|error| error.message.clone()).or(first),
        }
    };
    Ok(dimensions.into_iter().map(audit).collect())
}

/// Fails unless every dimension is sound.
pub fn require_sound(audited: &[Audited]) -> Result<()> {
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
    .hint("See scd2_check for what is wrong, and scd2_repair to mend it."))
}
