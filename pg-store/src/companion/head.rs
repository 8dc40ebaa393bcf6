//! A ledger's head row, which names its target and holds what the dimension remembers.

use scd2_core::binding::state::Remembered;
use scd2_core::engine::convert_state;
use scd2_core::store::{Head, Ledger};
use scd2_core::{Code, Error, Result};

use super::family::{Family, LEDGER};
use super::format::{EXTENT, FORMAT, is_ledger};
use crate::session::{Kind, Listing, Oid};

#[derive(Clone)]
pub struct PgLedger {
    pub(crate) family: Family,
    /// Zero if it names none.
    pub(crate) target: Oid,
    pub(super) head: Head,
    /// It is of an older format, and its first write will convert it.
    pub(crate) has_journal: bool,
}

impl PgLedger {
    pub(super) fn table(&self) -> String {
        self.family.member(LEDGER).sql()
    }

    pub(super) fn read(family: Family) -> Result<Option<Self>> {
        let Some(relation) = family.open(LEDGER)? else {
            return Ok(None);
        };
        if !is_ledger(&relation) {
            return Err(family.impostor(LEDGER));
        }
        let (db, oid) = (&family.db, relation.oid);
        let sql = format!(
            "SELECT format, target::oid, target::oid = target_oid AND ledger_oid <> {oid}, source, spec, state, has_erased
             FROM {} WHERE load_id = 0",
            relation.name.sql()
        );
        let head = <[_; 7]>::try_from(db.query(&sql, &[])?.concat());
        let Ok(
            [
                Some(format),
                Some(target),
                is_bare_number,
                source,
                spec,
                Some(state),
                has_erased,
            ],
        ) = head
        else {
            let in_snapshot =
                db.value(&format!("SELECT 1 FROM pg_class WHERE oid = {oid}"), &[])?;
            return Err(in_snapshot.map_or_else(concurrent_load, |_| family.impostor(LEDGER)));
        };
        if !format
            .parse()
            .is_ok_and(|format| (1..=FORMAT).contains(&format))
        {
            let message = format!(
                "{} has format {format}, and this scd2 reads up to format {FORMAT}",
                db.display(&relation.name)
            );
            return Err(Error::new(Code::UntrustedCompanion, message).hint("Upgrade scd2."));
        }
        db.require_room(
            spec.as_deref()
                .map_or(0, scd2_core::spec::document::bytes_to_read),
        )?;
        let has_journal = relation.attribute(EXTENT).is_none();
        let state = serde_json::from_str(&state).and_then(|mut json| {
            if has_journal {
                convert_state(&mut json)?;
            }
            serde_json::from_value(json)
        });
        let state = state.map_err(|_| family.impostor(LEDGER))?;
        let mut target = target.parse().unwrap_or_default();
        // A dump spells a dropped target as its old number, which any table may have after a restore.
        // So a number that came through a restore unchanged counts only if the name agrees.
        if is_bare_number.as_deref() == Some("t")
            && !db
                .listing(target)?
                .is_some_and(|it| family.is_named_after(&it.name))
        {
            target = 0;
        }
        let head = Head {
            remembered: Remembered {
                source,
                spec,
                state,
            },
            has_erased: has_erased.as_deref() == Some("t"),
        };
        Ok(Some(Self {
            family,
            target,
            head,
            has_journal,
        }))
    }

    /// For a call that only reads, and so cannot convert it.
    pub(super) fn require_converted(&self) -> Result<()> {
        if !self.has_journal {
            return Ok(());
        }
        let message = "it has no revisions yet, since an older release was the last to write to it";
        Err(Error::new(Code::RevisionsGone, message)
            .hint("Load it, or register it again: any write converts its journal into revisions."))
    }

    pub(crate) fn is_followed(&self) -> bool {
        self.head.remembered.state.is_followed
    }

    /// Its target, if that still exists.
    pub(crate) fn listing(&self) -> Result<Option<Listing>> {
        Ok(self
            .family
            .db
            .listing(self.target)?
            .filter(|it| matches!(it.kind, Kind::Table | Kind::Partitioned)))
    }

    pub(super) fn write_head(&self, head: &Head) -> Result<()> {
        let Remembered {
            source,
            spec,
            state,
        } = &head.remembered;
        let sql = format!(
            "UPDATE {} SET source = $1, spec = $2, state = $3, has_erased = {},
                           target_oid = target, ledger_oid = tableoid WHERE load_id = 0",
            self.table(),
            head.has_erased
        );
        self.family
            .db
            .query(
                &sql,
                &[source.as_deref(), spec.as_deref(), Some(&to_json(state))],
            )
            .map(drop)
    }
}

impl Ledger for PgLedger {
    fn head(&self) -> &Head {
        &self.head
    }

    fn save(&self, head: &Head) -> Result<()> {
        self.write_head(head)
    }
}

pub(super) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("stored state has only text for keys")
}

fn concurrent_load() -> Error {
    Error::new(
        Code::ConcurrentLoad,
        "could not serialize access due to a concurrent load",
    )
    .hint("Retry the transaction.")
}
