//! The sequence behind a target's surrogate keys.

use std::cell::{Cell, OnceCell};

use scd2_core::binding::Binding;
use scd2_core::{Code, Error, Result};

use crate::session::{Db, Kind, Name, Oid, Relation};
use crate::sql::{self, quote};

pub struct Sequence {
    db: Db,
    oid: Oid,
    name: Name,
    /// The query for the greatest key in the target.
    greatest: String,
    /// Only this column draws from it, one at a time. Then the load counts for itself and sets the
    /// sequence at the end, which is faster and spends no values on a load that is refused.
    is_private: bool,
    /// The last value in use before the load, once a value is needed.
    start: OnceCell<i64>,
    taken: Cell<i64>,
}

const OF_COLUMN: &str = "
    SELECT coalesce(pg_get_serial_sequence($1, $2)::regclass::oid, (
        SELECT min(refobjid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
        JOIN pg_depend ON (classid, objid) = (pg_attrdef.tableoid, pg_attrdef.oid) JOIN pg_sequence ON seqrelid = refobjid
        WHERE adrelid = $1::regclass AND attname = $2))";

const IS_PRIVATE: &str = "
    SELECT seqincrement = 1 AND seqcache = 1 AND seqrelid = pg_get_serial_sequence($2, $3)::regclass
    FROM pg_sequence WHERE seqrelid = $1::oid";

impl Sequence {
    /// Finds the sequence that the spec names or the column uses, or else creates one.
    pub fn open(
        db: &Db,
        binding: &Binding,
        target: &Relation,
        has_triggers: bool,
    ) -> Result<Option<Self>> {
        let Some(column) = binding.sequence_column().map(|column| {
            let stored = binding
                .stored_name(column)
                .filter(|it| target.attribute(it).is_some());
            stored.unwrap_or(&binding.columns[column].name)
        }) else {
            return Ok(None);
        };
        let table = target.name.sql();
        let named = binding
            .spec
            .layout
            .sequence()
            .map(|name| named(db, name, &target.name))
            .transpose()?;
        let name = match &named {
            Some(name) => name.clone(),
            None => {
                let own = db.numbers(OF_COLUMN, &[Some(&table), Some(column)])?.pop();
                let own = own.map(|oid| db.listing(oid)).transpose()?.flatten();
                own.map_or_else(|| free_name(db, &target.name, column), |it| Ok(it.name))?
            }
        };
        // Another target's first load may be creating the same one.
        if db.named(&name)?.is_none() && db.reserve(&name).and_then(|()| db.named(&name))?.is_none()
        {
            db.define(&format!(
                "CREATE SEQUENCE {0}; ALTER SEQUENCE {0} OWNER TO {1}",
                name.sql(),
                db.role_sql(target.owner)?
            ))?;
            if named.is_none() {
                db.define(&format!(
                    "ALTER SEQUENCE {} OWNED BY {table}.{}",
                    name.sql(),
                    quote(column)
                ))?;
            }
        }
        // The lock keeps it from being dropped or renamed.
        let sequence = db.named(&name)?.filter(|it| it.kind == Kind::Sequence);
        let sequence = sequence.map(|it| db.open(it.oid)).transpose()?.flatten();
        let Relation { oid, name, .. } = sequence.ok_or_else(|| {
            Error::new(
                Code::UnsupportedRelation,
                format!("{} is not a sequence", db.display(&name)),
            )
            .hint("Correct layout.version_id.sequence.")
        })?;
        let is_private = db.answer(
            IS_PRIVATE,
            &[Some(&oid.to_string()), Some(&table), Some(column)],
        )?;
        let greatest = format!(
            "SELECT pg_catalog.max({})::bigint FROM {table}",
            quote(column)
        );
        Ok(Some(Self {
            db: db.clone(),
            oid,
            name,
            greatest,
            is_private: is_private == Some(true) && !has_triggers,
            start: OnceCell::new(),
            taken: Cell::new(0),
        }))
    }

    /// Keeps the keys of rows that are about to be deleted from being handed out again.
    pub fn retire_keys(db: &Db, binding: &Binding, target: &Relation) -> Result<()> {
        Self::open(db, binding, target, false)?
            .map_or(Ok(()), |sequence| sequence.begin().map(drop))
    }

    /// The default for a new target's column.
    pub fn default_sql(&self) -> String {
        format!("pg_catalog.nextval('{}'::pg_catalog.regclass)", self.oid)
    }

    pub fn next(&self, count: usize) -> Result<Vec<i64>> {
        let start = match self.start.get() {
            Some(&start) => start,
            None => self.begin()?,
        };
        if !self.is_private {
            let draw = format!(
                "SELECT nextval({}) FROM generate_series(1, {count})",
                self.oid
            );
            return self.db.numbers(&draw, &[]);
        }
        let before = self.taken.replace(self.taken.get() + count as i64);
        let taken = before + 1..=self.taken.get();
        Ok(taken.map(|it| start.saturating_add(it)).collect())
    }

    /// Moves the sequence past the target's keys, which another tool may have handed out.
    #[cold]
    fn begin(&self) -> Result<i64> {
        let number = |sql: &str| Ok::<i64, Error>(self.db.numbers(sql, &[])?.pop().unwrap_or(0));
        // A shared sequence may have been granted for USAGE alone.
        let oid = self.oid;
        let last = match number(&format!(
            "SELECT has_sequence_privilege({oid}::oid, 'SELECT')::int"
        ))? {
            0 => number(&format!("SELECT pg_sequence_last_value({oid}::oid)"))?,
            _ => number(&format!(
                "SELECT last_value - (NOT is_called)::int FROM {}",
                self.name.sql()
            ))?,
        };
        // Planning a query of the target can run its owner's functions, which need the caller's `search_path`.
        let greatest = self.db.select(&self.greatest)?.concat().pop().flatten();
        let start = last
            .max(greatest.and_then(|text| text.parse().ok()).unwrap_or(0))
            .max(0);
        if start > last && start > 0 {
            self.set(start)?;
        }
        Ok(*self.start.get_or_init(|| start))
    }

    fn set(&self, value: i64) -> Result<()> {
        self.db
            .run(&format!("SELECT setval({}, {value})", self.oid))
    }

    pub fn finish(&self) -> Result<()> {
        self.start
            .get()
            .filter(|_| self.is_private)
            .map_or(Ok(()), |start| {
                self.set(start.saturating_add(self.taken.get()))
            })
    }
}

/// A name with `{table}` in it is in the target's schema, unless it names another.
fn named(db: &Db, text: &str, target: &Name) -> Result<Name> {
    let Some((before, after)) = text.split_once("{table}") else {
        return db
            .resolve(text)?
            .map_or_else(|| db.place_for(text), |it| Ok(it.name));
    };
    let (sibling, prefix) = match before.rsplit_once('.') {
        Some((schema, prefix)) => (db.place_for(&format!("{schema}.x"))?, prefix),
        None => (target.clone(), before),
    };
    Ok(sibling.sibling(sql::fitted(&format!("{prefix}{}", target.name), after)))
}

fn free_name(db: &Db, target: &Name, column: &str) -> Result<Name> {
    let name =
        |suffix: &str| target.sibling(sql::fitted(&format!("{}_{column}", target.name), suffix));
    let (mut free, mut attempt) = (name("_seq"), 0);
    while db.named(&free)?.is_some() {
        attempt += 1;
        free = name(&format!("_seq{attempt}"));
    }
    Ok(free)
}
