//! What `scd2 status` shows: each dimension and follower that the caller can see, and companions whose target is gone.

use std::collections::HashMap;

use scd2_core::Result;
use scd2_core::results::status::{Freshness, Health, StatusRow, Subject};

use crate::companion::{PgLedger, visible};
use crate::follower::{FOLLOWER, FollowerTable};
use crate::session::{Db, Driver, Mode};

/// By slot, the bytes of WAL that it holds.
pub type Slots = HashMap<String, u64>;

pub fn slots(driver: &impl Driver) -> Result<Slots> {
    let sql = "SELECT slot_name, greatest(pg_current_wal_lsn() - restart_lsn, 0)::int8 FROM pg_replication_slots WHERE NOT pg_is_in_recovery()";
    let rows = driver.session(Mode::ReadOnly).query(sql, &[])?.into_iter();
    Ok(rows
        .filter_map(|row| Some((row[0].clone()?, row[1].as_ref()?.parse().ok()?)))
        .collect())
}

/// `slots` are those of the followers' source, as far as the caller could look. `warn` hears of what is left out.
pub fn status(
    driver: &impl Driver,
    max_age: Option<&str>,
    slots: &Slots,
    mut warn: impl FnMut(&str),
) -> Result<Vec<StatusRow>> {
    let db = driver.session(Mode::ReadOnly);
    let (freshness, mut rows, mut followers) = (
        Freshness::new(db.clock(), max_age)?,
        Vec::new(),
        HashMap::new(),
    );
    for table in visible(&db, FOLLOWER)?
        .into_iter()
        .filter(|it| it.name.name == FOLLOWER)
    {
        let schema = db.identifier(&table.name.schema);
        let follower = db.reading_as_owner_if_allowed(table.owner, || {
            FollowerTable::new(db.clone(), &schema)?.peek()
        })?;
        let complete_at = follower
            .progress
            .position
            .map(|_| follower.progress.complete_at);
        let mut row = freshness.row(Subject::Follower, schema, complete_at);
        row.wal_held = slots
            .get(&follower.slot)
            .copied()
            .or(Some(follower.progress.wal_held));
        if follower.problem.is_some() {
            (row.state, row.detail) = (Health::Failing, follower.problem);
        }
        followers.insert(table.name.schema, complete_at);
        rows.push(row);
    }
    let ledgers = PgLedger::visible(&db)?;
    for ledger in &ledgers {
        let Some(target) = ledger.listing()? else {
            rows.push(orphan(&db, freshness, ledger));
            continue;
        };
        let loads = db.reading_as_owner_if_allowed(target.owner, || ledger.loads())?;
        let last = loads
            .into_iter()
            .rfind(|it| it.undone_at.is_none() && Freshness::counts(it.record.kind));
        // A quiet table has no loads, and is as fresh as its follower.
        let followed_to = followers
            .get(&target.name.schema)
            .filter(|_| ledger.is_followed());
        let loaded_at = followed_to
            .copied()
            .unwrap_or(last.as_ref().map(|it| it.record.finished_at));
        let row = freshness.row(Subject::Dimension, db.as_regclass(&target.name)?, loaded_at);
        rows.push(StatusRow {
            rejected: last.map(|it| it.record.rejected),
            ..row
        });
    }
    let unseen = PgLedger::other_than(&db, &ledgers)?;
    if !unseen.is_empty() {
        warn(&format!(
            "these ledgers cannot be read, so their dimensions are left out: {}",
            crate::overview::some_of(&unseen)
        ));
    }
    rows.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(rows)
}

fn orphan(db: &Db, freshness: Freshness, ledger: &PgLedger) -> StatusRow {
    let detail = Some("its target is gone, and scd2 drop removes what is left".to_owned());
    StatusRow {
        detail,
        ..freshness.row(Subject::Companions, db.display(ledger.family.stem()), None)
    }
}
