//! A target's companions: plain tables beside it, private to its owner, that hold all its state.
//!
//! They share a stem, which is the target's name where that is free: `STEM__scd2_ledger`,
//! `STEM__scd2_journal`, and `STEM__scd2_events` or `STEM__scd2_notes`. The ledger names its target by `regclass`, which
//! survives a rename and a dump, and the next load moves them to follow it.

mod events;
mod journal;
mod ledger;
mod loads;

use scd2_core::{Code, Error, Result, Spec};

pub use journal::JournalWriter;
pub use ledger::Ledger;
pub use loads::{LoadKind, Record};

use crate::pg::{self, Kind, Name, Oid, Relation, Spi};
use crate::sql::{self, quote};

const LEDGER: &str = "__scd2_ledger";
const JOURNAL: &str = "__scd2_journal";
const EVENTS: &str = "__scd2_events";
const NOTES: &str = "__scd2_notes";

/// A schema and a stem.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Family(Name);

impl Family {
    /// The stems that a target's companions may take, best first.
    fn candidates(target: &Name) -> impl Iterator<Item = Self> {
        (1..).map(|attempt| {
            let number = if attempt == 1 {
                String::new()
            } else {
                format!("_{attempt}")
            };
            let longest = sql::fitted(&target.name, &format!("{number}{JOURNAL}"));
            Self(target.sibling(longest[..longest.len() - JOURNAL.len()].to_owned()))
        })
    }

    fn is_named_after(&self, target: &Name) -> bool {
        const PLAUSIBLE_STEMS: usize = 100;
        Self::candidates(target)
            .take(PLAUSIBLE_STEMS)
            .any(|family| family == *self)
    }

    fn exists(&self) -> bool {
        self.members().next().is_some()
    }

    fn member(&self, suffix: &str) -> Name {
        self.0.sibling(format!("{}{suffix}", self.0.name))
    }

    fn members(&self) -> impl Iterator<Item = (&'static str, Oid)> {
        [LEDGER, JOURNAL, EVENTS, NOTES]
            .into_iter()
            .filter_map(|suffix| Some((suffix, self.member(suffix).relation()?)))
    }

    /// A member, if it exists. It is trusted only as a plain table of the target's own owner.
    fn open(&self, suffix: &str, owner: Oid) -> Result<Option<Relation>> {
        let name = self.member(suffix);
        let Some((oid, (_, its_owner))) =
            name.relation().and_then(|oid| Some((oid, Name::of(oid)?)))
        else {
            return Ok(None);
        };
        if its_owner != owner {
            let statements = self.members().map(|(suffix, _)| {
                format!(
                    "ALTER TABLE {} OWNER TO {};",
                    self.member(suffix).display(),
                    pg::role_sql(owner)
                )
            });
            return Err(Error::new(
                Code::UntrustedCompanion,
                format!(
                    "companion {} belongs to {}, who does not own the target",
                    name.display(),
                    pg::role_sql(its_owner)
                ),
            )
            .hint(format!(
                "If the target changed owner, run: {} Otherwise have it dropped or renamed.",
                sql::join(statements, " ")
            )));
        }
        let relation = (Kind::of(oid) == Kind::Table)
            .then(|| Relation::open(oid))
            .flatten();
        relation
            .filter(|it| !it.has_hooks && !it.has_children)
            .map(Some)
            .ok_or_else(|| not_a_companion(&name))
    }

    /// Creates a member that nobody but `owner` has privileges on, whatever the default grants.
    fn create(&self, suffix: &str, columns: &str, owner: Oid, purpose: &str) -> Result<()> {
        let (spi, name) = (Spi::Writing, self.member(suffix).sql());
        spi.define(&format!("CREATE TABLE {name} ({columns}); ALTER TABLE {name} OWNER TO {}; COMMENT ON TABLE {name} IS 'scd2: {purpose}'", pg::role_sql(owner)))?;
        let holders = "SELECT string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ')
                       FROM pg_class, aclexplode(relacl) WHERE oid = $1::regclass AND grantee <> relowner";
        spi.value(holders, &[Some(&name)])?
            .map_or(Ok(()), |holders| {
                spi.define(&format!("REVOKE ALL ON {name} FROM {holders}"))
            })
    }

    fn drop(&self, owner: Oid) -> Result<()> {
        self.members().try_for_each(|(suffix, _)| {
            self.open(suffix, owner)?;
            Spi::Writing.define(&format!("DROP TABLE {}", self.member(suffix).sql()))
        })
    }

    fn move_to(&self, other: &Self) -> Result<()> {
        for (suffix, oid) in self.members().collect::<Vec<_>>() {
            let current = || {
                Name::of(oid)
                    .map(|(name, _)| name.sql())
                    .unwrap_or_default()
            };
            if self.0.name != other.0.name {
                Spi::Writing.define(&format!(
                    "ALTER TABLE {} RENAME TO {}",
                    current(),
                    quote(&other.member(suffix).name)
                ))?;
            }
            if self.0.schema != other.0.schema {
                Spi::Writing.define(&format!(
                    "ALTER TABLE {} SET SCHEMA {}",
                    current(),
                    other.0.schema_sql()
                ))?;
            }
        }
        Ok(())
    }
}

fn not_a_companion(name: &Name) -> Error {
    Error::new(Code::UntrustedCompanion, format!("{} has a companion's name, but is not one", name.display()))
        .hint("A companion is a plain table with the columns that it was given, and no triggers, rules or policies. Restore it, or rename it.")
}

/// The `layout.table_suffix` that a table was last loaded with, if the caller can tell.
pub fn remembered_suffix(spi: Spi, table: &Name) -> Option<String> {
    let table = table
        .relation()
        .filter(|&oid| Name::of(oid).is_some_and(|(_, owner)| pg::acts_as(owner)))?;
    let ledger = Ledger::find(spi, table).ok()??;
    Spec::parse(ledger.memory.spec.as_deref()?)
        .ok()?
        .layout
        .table_suffix
}
