//! Suppressed keys pass from a dropped target to the next table of its name.

use scd2_core::binding::state::State;
use scd2_core::rules::suppression;
use scd2_core::store::SuppressedKeys;
use scd2_core::{Code, Error, Result};

use super::family::{ERASED, Family, stems};
use super::head::PgLedger;
use crate::session::{Db, Name, Oid};

/// What is kept of a dropped target's companions.
pub(super) struct Inheritance {
    state: State,
    hashes: Vec<String>,
}

impl PgLedger {
    /// See [`scd2_core::store::Store::predecessor`]. A target that is absent has no `owner`, and will be the caller's.
    pub(crate) fn predecessor(
        db: &Db,
        target: &Name,
        owner: Option<Oid>,
        own: Option<&Self>,
    ) -> Result<Option<Self>> {
        let caller = || db.numbers("SELECT oid FROM pg_roles WHERE rolname = current_user", &[]);
        let owner = match owner {
            Some(owner) => owner,
            None => caller()?.pop().unwrap_or_default(),
        };
        for stem in stems(target) {
            let family = Family::new(db, stem, owner);
            if own.is_some_and(|it| it.family.stem == family.stem) || family.members()?.is_empty() {
                break;
            }
            if db.named(&family.member(ERASED))?.is_none() {
                continue;
            }
            let list = db.display(&family.member(ERASED));
            match Self::read(family.clone()) {
                Ok(Some(ledger)) if ledger.listing()?.is_none() && family.suppresses()? => {
                    own.map_or(Ok(()), |own| own.require_fit_to_inherit(&ledger, &list))?;
                    return Ok(Some(ledger));
                }
                Err(error) if error.code == Code::ConcurrentLoad => return Err(error),
                // A stem that was cut or numbered may well be another table's.
                Ok(None) | Err(_) if family.stem == *target => return Err(unusable_list(&list)),
                _ => {}
            }
        }
        Ok(None)
    }

    fn require_fit_to_inherit(&self, old: &Self, list: &str) -> Result<()> {
        if self.family.suppresses()? {
            return Err(two_lists(list, &self.family));
        }
        suppression::require_same_loaded_key(
            &self.head.remembered.state,
            &old.head.remembered.state,
        )
    }

    /// Drops a predecessor's companions.
    pub(super) fn give_way(self) -> Result<Inheritance> {
        let hashes = self.suppressed()?;
        self.family.drop_members()?;
        Ok(Inheritance {
            state: self.head.remembered.state,
            hashes,
        })
    }

    pub(super) fn inherit(&mut self, Inheritance { state, hashes }: Inheritance) -> Result<()> {
        let (db, list) = (&self.family.db, self.family.provide_list()?);
        let insert = format!("INSERT INTO {list} SELECT unnest(string_to_array($1, ' '))");
        db.query(&insert, &[Some(&hashes.join(" "))])?;
        db.notice(&format!(
            "{} keeps the suppressed keys of the table that was dropped; erase again any that the new table already holds",
            db.display(&self.family.member(ERASED))
        ));
        suppression::inherit(&mut self.head.remembered.state, &state);
        self.write_head(&self.head)
    }
}

fn two_lists(list: &str, own: &Family) -> Error {
    let own = own.db.display(&own.member(ERASED));
    let message = format!(
        "{list} has the suppressed keys of a dropped table of this name, and {own} has others"
    );
    Error::new(Code::UntrustedCompanion, message)
        .detail("Each list has its own salt, so they cannot be merged.")
        .hint("Empty one of them with TRUNCATE, and then suppress each of its keys again.")
}

fn unusable_list(list: &str) -> Error {
    let message = format!(
        "{list} has the suppressed keys of an earlier table of this name, but its ledger is gone, damaged or another role's"
    );
    Error::new(Code::UntrustedCompanion, message).hint(
        "Restore that ledger, or work as its owner. To let those keys in again, drop the list.",
    )
}
