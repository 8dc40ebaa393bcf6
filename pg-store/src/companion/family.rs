//! The companions of one stem, and when a table of such a name can be trusted.

use scd2_core::{Code, Error, Result};

use crate::session::{Db, Kind, Listing, Name, Oid, Relation};
use crate::sql;

pub const LEDGER: &str = "__scd2_ledger";
pub(super) const REVISIONS: &str = "__scd2_revisions";
pub(super) const LOG_REVISIONS: &str = "__scd2_undo";
/// Only a family that is yet to be converted has one. Every stem leaves room for this suffix.
pub(super) const JOURNAL: &str = "__scd2_journal";
pub(super) const EVENTS: &str = "__scd2_events";
pub(super) const NOTES: &str = "__scd2_notes";
pub(super) const REJECTS: &str = "__scd2_rejects";
pub(super) const ERASED: &str = "__scd2_erased";

#[derive(Clone)]
pub struct Family {
    pub(super) db: Db,
    pub(super) stem: Name,
    /// The role that its members must belong to.
    pub owner: Oid,
    /// Its target has, so those that it creates get it too.
    has_row_security: bool,
}

/// The stems that a target's companions may take, best first.
pub(super) fn stems(target: &Name) -> impl Iterator<Item = Name> {
    (1..).map(|attempt| {
        let number = if attempt == 1 {
            String::new()
        } else {
            format!("_{attempt}")
        };
        let longest = sql::fitted(&target.name, &format!("{number}{JOURNAL}"));
        target.sibling(longest[..longest.len() - JOURNAL.len()].to_owned())
    })
}

impl Family {
    pub(super) fn new(db: &Db, stem: Name, owner: Oid) -> Self {
        Self {
            db: db.clone(),
            stem,
            owner,
            has_row_security: false,
        }
    }

    pub fn stem(&self) -> &Name {
        &self.stem
    }

    /// Where the target has row security, so does every member that can hold its rows. With no policy, only the
    /// owner then sees those.
    pub(super) fn secure_like(&mut self, target: &Relation) -> Result<()> {
        self.has_row_security = target.has_row_security;
        if !self.has_row_security {
            return Ok(());
        }
        for (suffix, _) in self.members()? {
            if self.open(suffix)?.is_some_and(|it| !it.has_row_security) {
                self.secure(suffix)?;
            }
        }
        Ok(())
    }

    fn secure(&self, suffix: &str) -> Result<()> {
        if !self.has_row_security || suffix == LEDGER {
            return Ok(());
        }
        self.db.define(&format!(
            "ALTER TABLE {} ENABLE ROW LEVEL SECURITY",
            self.member(suffix).sql()
        ))
    }

    pub(super) fn is_named_after(&self, target: &Name) -> bool {
        const PLAUSIBLE_STEMS: usize = 100;
        stems(target)
            .take(PLAUSIBLE_STEMS)
            .any(|stem| stem == self.stem)
    }

    /// After the longest stems, the suffix is cut to fit.
    pub(super) fn member(&self, suffix: &str) -> Name {
        let name = format!("{}{suffix}", self.stem.name);
        self.stem.sibling(sql::fitted(&name, ""))
    }

    pub(super) fn members(&self) -> Result<Vec<(&'static str, Listing)>> {
        let member = |suffix| Ok(self.db.named(&self.member(suffix))?.map(|it| (suffix, it)));
        [
            LEDGER,
            REVISIONS,
            EVENTS,
            NOTES,
            LOG_REVISIONS,
            REJECTS,
            ERASED,
            JOURNAL,
        ]
        .into_iter()
        .filter_map(|suffix| member(suffix).transpose())
        .collect()
    }

    /// A member, if it exists. It is trusted only as a plain table of the target's own owner.
    pub(super) fn open(&self, suffix: &str) -> Result<Option<Relation>> {
        let db = &self.db;
        let Some(found) = db.named(&self.member(suffix))? else {
            return Ok(None);
        };
        if found.owner != self.owner {
            let (owner, members) = (db.role_sql(self.owner)?, self.members()?);
            let statements = members
                .iter()
                .map(|(_, it)| format!("ALTER TABLE {} OWNER TO {owner};", db.display(&it.name)));
            let message = format!(
                "companion {} belongs to {}, who does not own the target",
                db.display(&found.name),
                db.role_sql(found.owner)?
            );
            return Err(Error::new(Code::UntrustedCompanion, message).hint(format!(
                "If the target changed owner, run: {} Otherwise have it dropped or renamed.",
                sql::join(statements, " ")
            )));
        }
        let relation = if found.kind == Kind::Table {
            db.open(found.oid)?
        } else {
            None
        };
        relation
            .filter(|it| !it.has_hooks && !it.hides_rows && !it.has_children)
            .map(Some)
            .ok_or_else(|| self.impostor(suffix))
    }

    pub(super) fn impostor(&self, suffix: &str) -> Error {
        Error::new(Code::UntrustedCompanion, format!("{} has a companion's name, but is not one", self.db.display(&self.member(suffix))))
            .hint("A companion is a plain table with the columns that it was given, no triggers or rules, and no row security that is forced on its owner. Restore it, or rename it.")
    }

    /// Creates a member that nobody but the owner has privileges on, whatever the default grants.
    pub(super) fn create(&self, suffix: &str, columns: &str, purpose: &str) -> Result<()> {
        let (db, name) = (&self.db, self.member(suffix).sql());
        db.define(&format!("CREATE TABLE {name} ({columns}); ALTER TABLE {name} OWNER TO {}; COMMENT ON TABLE {name} IS 'scd2: {purpose}'", db.role_sql(self.owner)?))?;
        self.secure(suffix)?;
        db.make_private(&name)
    }

    /// The name of the list of suppressed keys, which is made if need be.
    pub(super) fn provide_list(&self) -> Result<String> {
        if self.open(ERASED)?.is_none() {
            let purpose = "salted hashes of the keys that no load may bring back";
            self.create(ERASED, "hash pg_catalog.text PRIMARY KEY", purpose)?;
        }
        Ok(self.member(ERASED).sql())
    }

    /// Whether it has a list with any key in it.
    pub(super) fn suppresses(&self) -> Result<bool> {
        let Some(list) = self.open(ERASED)? else {
            return Ok(false);
        };
        let any = format!("SELECT 1 FROM {} LIMIT 1", list.name.sql());
        Ok(self.db.value(&any, &[])?.is_some())
    }

    /// Gives their names.
    pub fn drop_members(&self) -> Result<Vec<Name>> {
        let drop = |(suffix, member): (&str, Listing)| {
            self.open(suffix)?;
            self.db
                .define(&format!("DROP TABLE {}", member.name.sql()))
                .map(|()| member.name)
        };
        self.members()?.into_iter().map(drop).collect()
    }

    pub(super) fn move_to(&self, other: &Self) -> Result<()> {
        let table = |name: &Name| format!("TABLE {}", name.sql());
        for (suffix, member) in self.members()? {
            self.db
                .relocate(table, &member.name, &other.member(suffix))?;
        }
        Ok(())
    }
}
