//! Finding a target's ledger, or a home for a new one.

use std::collections::HashSet;

use scd2_core::store::Head;
use scd2_core::{Code, Result};

use super::family::{Family, LEDGER, stems};
use super::format::FORMAT;
use super::head::PgLedger;
use crate::session::{Db, Listing, Name, Oid, Relation};

/// Tables with a ledger's name that both the caller and their owner may read.
const READABLE: &str = "
    SELECT oid FROM pg_class
    WHERE relkind = 'r' AND right(relname, length($1)) = $1 AND pg_has_role(relowner, 'USAGE')
      AND has_schema_privilege(relnamespace, 'USAGE') AND NOT pg_is_other_temp_schema(relnamespace)
      AND has_schema_privilege(relowner, relnamespace, 'USAGE') AND has_table_privilege(relowner, oid, 'SELECT')
      AND ($2 IS NULL OR relowner = $2::oid)
    ORDER BY oid";

/// All tables with a ledger's name, which any role can see in the catalog.
const NAMED: &str = "
    SELECT oid, oid::regclass AS name FROM pg_class
    WHERE relkind = 'r' AND right(relname, length($1)) = $1 AND NOT pg_is_other_temp_schema(relnamespace)
    ORDER BY oid";

/// Tables whose names end so, that the caller may read. So may their owner, if the caller acts as that.
const VISIBLE: &str = "
    SELECT oid FROM pg_class
    WHERE relkind = 'r' AND right(relname, length($1)) = $1 AND has_schema_privilege(relnamespace, 'USAGE')
      AND NOT pg_is_other_temp_schema(relnamespace) AND has_table_privilege(oid, 'SELECT')
      AND (NOT pg_has_role(relowner, 'USAGE')
           OR has_schema_privilege(relowner, relnamespace, 'USAGE') AND has_table_privilege(relowner, oid, 'SELECT'))
    ORDER BY oid";

/// Whether reading a table can run no code of its owner's.
const IS_INERT: &str = "
    SELECT NOT (relhasrules OR relhassubclass OR relforcerowsecurity OR row_security_active(oid)) AND relchecks = 0
       AND NOT EXISTS (SELECT FROM pg_statistic_ext WHERE stxrelid = c.oid)
       AND NOT EXISTS (
           SELECT FROM pg_index, pg_depend WHERE indrelid = c.oid AND (classid, objid) = (c.tableoid, indexrelid)
           AND refclassid NOT IN (c.tableoid, 'pg_constraint'::regclass))
       AND NOT EXISTS (
           SELECT FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
           WHERE attrelid = c.oid AND (attgenerated <> '' OR typnamespace <> 'pg_catalog'::regnamespace))
    FROM pg_class c WHERE oid = $1::oid";

fn listings(db: &Db, oids: Vec<Oid>) -> Result<Vec<Listing>> {
    let found = oids.into_iter().filter_map(|it| db.listing(it).transpose());
    found.collect()
}

/// Those of the tables that can give their owner's code no rights but its own.
fn harmless(db: &Db, oids: Vec<Oid>) -> Result<Vec<Listing>> {
    let mut harmless = Vec::new();
    for table in listings(db, oids)? {
        if (db.acts_as(table.owner)? && !db.would_empower(table.owner)?)
            || db.answer(IS_INERT, &[Some(&table.oid.to_string())])? == Some(true)
        {
            harmless.push(table);
        }
    }
    Ok(harmless)
}

/// Each is to be read through [`Db::reading_as_owner_if_allowed`].
pub fn visible(db: &Db, ending: &str) -> Result<Vec<Listing>> {
    harmless(db, db.numbers(VISIBLE, &[Some(ending)])?)
}

impl PgLedger {
    fn of_table(db: &Db, Listing { name, owner, .. }: Listing) -> Option<Self> {
        let stem = name.sibling(name.name.strip_suffix(LEDGER)?.to_owned());
        db.reading_as_owner_if_allowed(owner, || Self::read(Family::new(db, stem, owner)))
            .ok()?
    }

    /// Every sound ledger that the caller may read, whoever owns it. Its target may be gone.
    pub(crate) fn visible(db: &Db) -> Result<Vec<Self>> {
        let ledgers = Vec::from_iter(
            visible(db, LEDGER)?
                .into_iter()
                .filter_map(|it| Self::of_table(db, it)),
        );
        let mut orphans = Vec::new();
        for ledger in &ledgers {
            orphans.extend(ledger.listing()?.is_none().then(|| ledger.clone()));
        }
        Ok(Self::with_targets(ledgers)?
            .into_iter()
            .map(|it| it.1)
            .chain(orphans)
            .collect())
    }

    /// The caller's companions that a table of this name left when it was dropped.
    pub(crate) fn left_behind(db: &Db, table: &Name) -> Result<Vec<Family>> {
        let mut left = Vec::new();
        for stem in stems(table) {
            let Some((_, member)) = Family::new(db, stem.clone(), 0)
                .members()?
                .into_iter()
                .next()
            else {
                break;
            };
            let family = Family::new(db, stem, member.owner);
            if db.acts_as(member.owner)? {
                let ledger = db.reading_as(member.owner, || Self::read(family.clone()))?;
                let target = ledger.map(|it| it.listing()).transpose()?.flatten();
                left.extend(target.is_none().then_some(family));
            }
        }
        Ok(left)
    }

    /// Every sound ledger that the caller can read, or only those of one owner.
    fn readable(db: &Db, owner: Option<Oid>) -> Result<impl Iterator<Item = Self>> {
        let oids = db.numbers(
            READABLE,
            &[
                Some(LEDGER),
                owner.map(|owner| owner.to_string()).as_deref(),
            ],
        )?;
        let tables = match owner {
            // The caller has named a table of this owner's, and so trusts it.
            Some(_) => listings(db, oids)?,
            None => harmless(db, oids)?,
        };
        Ok((tables.into_iter()).filter_map(move |it| Self::of_table(db, it)))
    }

    /// Each dimension that the caller owns, with its ledger.
    pub(crate) fn all(db: &Db) -> Result<Vec<(Listing, Self)>> {
        Self::with_targets(Self::readable(db, None)?)
    }

    pub(crate) fn with_targets(
        ledgers: impl IntoIterator<Item = Self>,
    ) -> Result<Vec<(Listing, Self)>> {
        let mut all = Vec::new();
        for ledger in ledgers {
            let target = ledger
                .listing()?
                .filter(|it| it.owner == ledger.family.owner);
            all.extend(target.map(|target| (target, ledger)));
        }
        // Of two that claim one target, the one named after it is the one that loads use.
        all.sort_by_key(|(target, ledger)| {
            (target.oid, !ledger.family.is_named_after(&target.name))
        });
        all.dedup_by_key(|(target, _)| target.oid);
        Ok(all)
    }

    /// The names of the ledgers that [`PgLedger::all`] passes over, though their targets may exist.
    pub(crate) fn left_out(db: &Db) -> Result<Vec<String>> {
        let mut known = Vec::new();
        for ledger in Self::readable(db, None)? {
            let is_sound = ledger
                .listing()?
                .is_none_or(|it| it.owner == ledger.family.owner);
            known.extend(is_sound.then_some(ledger));
        }
        Self::other_than(db, &known)
    }

    /// The names of all other tables that seem to be ledgers.
    pub(crate) fn other_than(db: &Db, ledgers: &[Self]) -> Result<Vec<String>> {
        let mut known = HashSet::new();
        for ledger in ledgers {
            known.extend(
                db.named(&ledger.family.member(LEDGER))?
                    .map(|it| it.oid.to_string()),
            );
        }
        let named = db.query(NAMED, &[Some(LEDGER)])?.into_iter();
        let unknown = named.filter(|row| row[0].as_ref().is_some_and(|oid| !known.contains(oid)));
        Ok(unknown.filter_map(|mut row| row.pop()?).collect())
    }

    /// The ledger of a target that the caller owns. It takes no lock on the target.
    pub(crate) fn find(db: &Db, target: Oid) -> Result<Option<Self>> {
        let Some(Listing { name, owner, .. }) = db.listing(target)? else {
            return Ok(None);
        };
        let mut refusal = None;
        // Looking by name finds even a ledger that is newer than the transaction's snapshot.
        for (rank, stem) in stems(&name).enumerate() {
            let family = Family::new(db, stem, owner);
            if family.members()?.is_empty() {
                break;
            }
            match Self::read(family) {
                Ok(Some(ledger)) if ledger.target == target => return Ok(Some(ledger)),
                Err(error) if rank == 0 || error.code == Code::ConcurrentLoad => {
                    refusal = Some(error)
                }
                _ => {}
            }
        }
        // The target has been renamed or moved.
        match Self::readable(db, Some(owner))?.find(|ledger| ledger.target == target) {
            None => refusal.map_or(Ok(None), Err),
            found => Ok(found),
        }
    }

    /// Finds the ledger of a locked target, and writes to it before anything else, so that a
    /// transaction whose snapshot predates another load fails to serialize.
    pub(crate) fn claim(db: &Db, target: &Relation) -> Result<Option<Self>> {
        let Some(mut ledger) = Self::find(db, target.oid)? else {
            return Ok(None);
        };
        db.run(&format!(
            "UPDATE {} SET format = {FORMAT} WHERE load_id = 0",
            ledger.table()
        ))?;
        if let Some(old) = Self::predecessor(db, &target.name, Some(target.owner), Some(&ledger))? {
            ledger.inherit(old.give_way()?)?;
        }
        let home = Self::home(db, target, Some(&ledger.family.stem))?;
        if home.stem != ledger.family.stem {
            ledger.family.move_to(&home)?;
            ledger.family = home;
        }
        ledger.family.secure_like(target)?;
        Ok(Some(ledger))
    }

    /// The first stem that is free, or already the target's. Companions whose target is gone make way.
    fn home(db: &Db, target: &Relation, own: Option<&Name>) -> Result<Family> {
        let is_vacant = |family: &Family| match Self::read(family.clone()) {
            Ok(Some(other)) => other.listing().map(|target| target.is_none()),
            _ => family.members().map(|members| members.is_empty()),
        };
        for stem in stems(&target.name) {
            let family = Family::new(db, stem, target.owner);
            if Some(&family.stem) == own {
                return Ok(family);
            }
            // Targets whose long names begin alike compete for the same stems.
            if is_vacant(&family)?
                && db
                    .reserve(&family.member(LEDGER))
                    .and_then(|()| is_vacant(&family))?
            {
                family.drop_members()?;
                return Ok(family);
            }
        }
        unreachable!("there is no end of stems")
    }

    pub(crate) fn create(db: &Db, target: &Relation) -> Result<Self> {
        let old = Self::predecessor(db, &target.name, Some(target.owner), None)?;
        let inheritance = old.map(Self::give_way).transpose()?;
        let mut ledger = Self {
            family: Self::home(db, target, None)?,
            target: target.oid,
            head: Head::default(),
            has_journal: false,
        };
        ledger.family.secure_like(target)?;
        ledger.family.create_ledger()?;
        db.run(&format!(
            "INSERT INTO {} (load_id, format, target) VALUES (0, {FORMAT}, {})",
            ledger.table(),
            target.oid
        ))?;
        match inheritance {
            Some(inheritance) => ledger.inherit(inheritance)?,
            None => ledger.write_head(&ledger.head)?,
        }
        Ok(ledger)
    }
}
