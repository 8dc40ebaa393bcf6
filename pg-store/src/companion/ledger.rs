//! The ledger: finding it, creating it, and its head row, which holds what the dimension remembers.

use std::collections::HashSet;

use scd2_core::state::Memory;
use scd2_core::{Code, Error, Result};

use super::{Family, LEDGER, journal, not_a_companion};
use crate::pg::{self, Kind, Name, Oid, Relation, Spi};
use crate::sql;

/// The version of the companions' layout, and of the JSON in them.
const FORMAT: u32 = 1;

/// The row with `load_id` 0 is the head and fills the first group. Each load fills the second.
const COLUMNS: &[(&str, &str)] = &[
    ("load_id", "bigint"),
    ("format", "integer"),
    ("target", "regclass"),
    ("target_oid", "oid"),
    ("ledger_oid", "oid"),
    ("source", "text"),
    ("spec", "text"),
    ("state", "text"),
    ("has_erased", "boolean"),
    // Loads.
    ("kind", "text"),
    ("as_of", "text"),
    ("run_id", "bigint"),
    ("source_rows", "bigint"),
    ("added", "bigint"),
    ("versioned", "bigint"),
    ("updated", "bigint"),
    ("closed", "bigint"),
    ("removed", "bigint"),
    ("unchanged", "bigint"),
    ("late", "bigint"),
    ("loaded_by", "text"),
    ("started_at", "timestamptz"),
    ("finished_at", "timestamptz"),
    ("undone_at", "timestamptz"),
    ("instants", "bigint[]"),
    ("took_slot", "boolean"),
    ("slot", "text"),
    ("chunks", "integer"),
];

pub struct Ledger {
    pub(super) spi: Spi,
    pub(super) family: Family,
    pub owner: Oid,
    pub target: Oid,
    pub memory: Memory,
    /// A key has been erased, so an undo may restore a pointer to a parent that is gone.
    pub has_erased: bool,
}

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

impl Ledger {
    pub(super) fn table(&self) -> String {
        self.family.member(LEDGER).sql()
    }

    fn read(spi: Spi, family: Family, owner: Oid) -> Result<Option<Self>> {
        let Some(relation) = family.open(LEDGER, owner)? else {
            return Ok(None);
        };
        let has = |(name, ty): &(&str, &str)| {
            relation
                .attribute(name)
                .is_some_and(|it| !it.is_domain() && it.field.ty.to_string() == *ty)
        };
        if !COLUMNS.iter().all(has) {
            return Err(not_a_companion(&relation.name));
        }
        let oid = relation.oid.to_u32();
        let sql = format!(
            "SELECT format, target::oid, target::oid = target_oid AND ledger_oid <> {oid}, source, spec, state, has_erased
             FROM {} WHERE load_id = 0",
            relation.name.sql()
        );
        let head = <[_; 7]>::try_from(spi.query(&sql, &[])?.concat());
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
                spi.value(&format!("SELECT 1 FROM pg_class WHERE oid = {oid}"), &[])?;
            return Err(
                in_snapshot.map_or_else(concurrent_load, |_| not_a_companion(&relation.name))
            );
        };
        if format != FORMAT.to_string() {
            return Err(Error::new(
                Code::UntrustedCompanion,
                format!(
                    "{} has format {format}, and this scd2 reads format {FORMAT}",
                    relation.name.display()
                ),
            )
            .hint("Upgrade scd2."));
        }
        spec.as_deref()
            .inspect(|spec| pg::require_room_for_spec(spec));
        let state = serde_json::from_str(&state).map_err(|_| not_a_companion(&relation.name))?;
        let mut target = target.parse::<u32>().unwrap_or_default().into();
        // A dump spells a dropped target as its old number, which any table may have after a restore.
        // So a number that came through a restore unchanged counts only if the name agrees.
        if is_bare_number.as_deref() == Some("t")
            && !Name::of(target).is_some_and(|(name, _)| family.is_named_after(&name))
        {
            target = Oid::INVALID;
        }
        Ok(Some(Self {
            spi,
            family,
            owner,
            target,
            memory: Memory {
                source,
                spec,
                state,
            },
            has_erased: has_erased.as_deref() == Some("t"),
        }))
    }

    /// Every sound ledger that the caller can read, or only those of one owner.
    fn readable(spi: Spi, owner: Option<Oid>) -> Result<impl Iterator<Item = Self>> {
        let oids = spi
            .query(
                READABLE,
                &[
                    Some(LEDGER),
                    owner.map(|owner| owner.to_u32().to_string()).as_deref(),
                ],
            )?
            .concat();
        Ok(oids.into_iter().filter_map(move |oid| {
            let (name, owner) = Name::of(oid?.parse::<u32>().ok()?.into())?;
            let family = Family(name.sibling(name.name.strip_suffix(LEDGER)?.to_owned()));
            pg::as_owner(owner, || Self::read(spi, family, owner)).ok()?
        }))
    }

    /// The ledger of each dimension that the caller owns.
    pub fn all(spi: Spi) -> Result<Vec<Self>> {
        let mut ledgers = Vec::new();
        for ledger in Self::readable(spi, None)? {
            if let Some((name, _)) = ledger
                .target_name()
                .filter(|&(_, owner)| owner == ledger.owner)
            {
                ledgers.push((!ledger.family.is_named_after(&name), ledger));
            }
        }
        // Of two that claim one target, the one named after it is the one that loads use.
        ledgers.sort_by_key(|(is_astray, ledger)| (ledger.target.to_u32(), *is_astray));
        ledgers.dedup_by_key(|(_, ledger)| ledger.target);
        Ok(ledgers.into_iter().map(|(_, ledger)| ledger).collect())
    }

    /// The names of the ledgers that [`Ledger::all`] passes over, though their targets may exist.
    pub fn left_out(spi: Spi) -> Result<Vec<String>> {
        let known: HashSet<Oid> = Self::readable(spi, None)?
            .filter(|it| it.target_name().is_none_or(|(_, owner)| owner == it.owner))
            .filter_map(|it| it.family.member(LEDGER).relation())
            .collect();
        let unknown = |row: pg::Texts| {
            let [oid, name] = <[_; 2]>::try_from(row).ok()?;
            name.filter(|_| {
                oid.and_then(|oid| oid.parse::<u32>().ok())
                    .is_some_and(|oid| !known.contains(&oid.into()))
            })
        };
        Ok(spi
            .query(NAMED, &[Some(LEDGER)])?
            .into_iter()
            .filter_map(unknown)
            .collect())
    }

    fn target_name(&self) -> Option<(Name, Oid)> {
        Name::of(self.target)
            .filter(|_| matches!(Kind::of(self.target), Kind::Table | Kind::Partitioned))
    }

    /// The ledger of a target that the caller owns. It takes no lock on the target.
    pub fn find(spi: Spi, target: Oid) -> Result<Option<Self>> {
        let Some((name, owner)) = Name::of(target) else {
            return Ok(None);
        };
        let mut refusal = None;
        // Looking by name finds even a ledger that is newer than the transaction's snapshot.
        for (rank, family) in Family::candidates(&name)
            .take_while(Family::exists)
            .enumerate()
        {
            match Self::read(spi, family, owner) {
                Ok(Some(ledger)) if ledger.target == target => return Ok(Some(ledger)),
                Err(error) if rank == 0 || error.code == Code::ConcurrentLoad => {
                    refusal = Some(error)
                }
                _ => {}
            }
        }
        // The target has been renamed or moved.
        match Self::readable(spi, Some(owner))?.find(|ledger| ledger.target == target) {
            None => refusal.map_or(Ok(None), Err),
            found => Ok(found),
        }
    }

    /// Finds the ledger of a locked target, and writes to it before anything else, so that a
    /// transaction whose snapshot predates another load fails to serialize.
    pub fn claim(target: &Relation) -> Result<Option<Self>> {
        let Some(mut ledger) = Self::find(Spi::Writing, target.oid)? else {
            return Ok(None);
        };
        ledger.spi.run(&format!(
            "UPDATE {} SET format = format WHERE load_id = 0",
            ledger.table()
        ))?;
        let home = Self::home(target, Some(&ledger.family))?;
        if home != ledger.family {
            ledger.family.move_to(&home)?;
            ledger.family = home;
        }
        Ok(Some(ledger))
    }

    /// The first stem that is free, or already the target's. Companions whose target is gone make way.
    fn home(target: &Relation, own: Option<&Family>) -> Result<Family> {
        let is_vacant = |family: &Family| {
            let other = || Self::read(Spi::Writing, family.clone(), target.owner);
            !family.exists()
                || other().is_ok_and(|other| other.is_some_and(|it| it.target_name().is_none()))
        };
        for family in Family::candidates(&target.name) {
            if Some(&family) == own {
                return Ok(family);
            }
            // Targets whose long names begin alike compete for the same stems.
            if is_vacant(&family)
                && family
                    .member(LEDGER)
                    .reserve()
                    .map(|()| is_vacant(&family))?
            {
                family.drop(target.owner)?;
                return Ok(family);
            }
        }
        unreachable!("there is no end of stems")
    }

    pub fn create(target: &Relation) -> Result<Self> {
        let (spi, family) = (Spi::Writing, Self::home(target, None)?);
        let columns = sql::list(COLUMNS.iter().map(|&(name, ty)| match ty {
            // SQL's own words take no schema, and need none.
            "bigint" | "bigint[]" | "boolean" | "integer" => format!("{name} {ty}"),
            _ => format!("{name} pg_catalog.{ty}"),
        }));
        family.create(
            LEDGER,
            &format!("{columns}, PRIMARY KEY (load_id)"),
            target.owner,
            "the source, spec and loads of a dimension",
        )?;
        journal::create(&family, target.owner)?;
        let ledger = Self {
            spi,
            family,
            owner: target.owner,
            target: target.oid,
            memory: Memory::default(),
            has_erased: false,
        };
        spi.run(&format!(
            "INSERT INTO {} (load_id, format, target) VALUES (0, {FORMAT}, {})",
            ledger.table(),
            target.oid.to_u32()
        ))?;
        ledger.save()?;
        Ok(ledger)
    }

    /// Writes the head row.
    pub fn save(&self) -> Result<()> {
        let Memory {
            source,
            spec,
            state,
        } = &self.memory;
        let sql = format!(
            "UPDATE {} SET source = $1, spec = $2, state = $3, has_erased = {},
                           target_oid = target, ledger_oid = tableoid WHERE load_id = 0",
            self.table(),
            self.has_erased
        );
        self.spi
            .query(
                &sql,
                &[source.as_deref(), spec.as_deref(), Some(&to_json(state))],
            )
            .map(drop)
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
