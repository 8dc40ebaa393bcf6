//! Catalog lookups, and statements whose parameters and results are a few pieces of text.

use std::rc::Rc;

use scd2_core::data::key_map::{HoldsKeyMap, KeyMap};
use scd2_core::rules::load::Sieve;
use scd2_core::store::Environment;
use scd2_core::{Code, Error, Result};

use super::catalog::{Listing, Name, Oid, Relation, TypeFacts, TypeId};
use crate::sql::quote;

/// A row of a small result.
pub type Texts = Vec<Option<String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Every statement sees one snapshot.
    ReadOnly,
    /// Every statement takes a new snapshot, where the isolation level allows.
    Writing,
}

/// A sift's map in shared memory.
pub trait Published: HoldsKeyMap {
    /// What `scd2_sift` finds it by.
    fn handle(&self) -> u32;
}

/// One transaction. Its lookups see all that has been committed, whatever its snapshot.
pub trait Session: Environment {
    /// The relation that SQL would take this text for.
    fn resolve(&self, text: &str) -> Result<Option<Listing>>;

    /// Where `CREATE TABLE` would put this text. The schema cannot be dropped until the transaction ends.
    fn place_for(&self, text: &str) -> Result<Name>;

    fn listing(&self, relation: Oid) -> Result<Option<Listing>>;

    fn named(&self, name: &Name) -> Result<Option<Listing>>;

    /// Takes `ACCESS SHARE`, and reads the definition. `None` if the relation is gone.
    fn open(&self, relation: Oid) -> Result<Option<Relation>>;

    /// Takes `SHARE ROW EXCLUSIVE`, and does not fail if the relation is dropped during the wait.
    fn lock_against_writers(&self, relation: Oid) -> Result<()>;

    /// The types that these names stand for in the system catalog.
    fn types_named(&self, names: &[String]) -> Result<Vec<TypeId>>;

    fn describe(&self, ty: TypeId) -> Result<TypeFacts>;

    /// Whether the caller has a role's privileges, as an owner must.
    fn acts_as(&self, role: Oid) -> Result<bool>;

    /// A role's name, quoted.
    fn role_sql(&self, role: Oid) -> Result<String>;

    /// A name, quoted only if it must be.
    fn identifier(&self, name: &str) -> String;

    /// Runs a statement that calls none of the user's code, with only the system catalog on `search_path`.
    fn query(&self, sql: &str, params: &[Option<&str>]) -> Result<Vec<Texts>>;

    /// Like [`Session::query`], for a write. It need not wait, and then a later statement gets any error.
    fn post(&self, sql: &str, params: &[Option<&str>]) -> Result<()> {
        self.query(sql, params).map(drop)
    }

    /// Runs a query of the user's tables under the caller's settings, so its names must be qualified.
    fn select(&self, sql: &str) -> Result<Vec<Texts>>;

    /// Runs DDL or `EXPLAIN` under the caller's `search_path`, which event triggers, constraints and the like
    /// may rely on. So every name in it must be qualified, those of types and functions too.
    fn command(&self, sql: &str) -> Result<Vec<Texts>>;

    /// A [`Session::command`] whose casts use ISO formats and this time zone.
    fn command_in_zone(&self, sql: &str, zone: &str) -> Result<Vec<Texts>>;

    /// Takes a query whose names are those of the system catalog unless qualified, and spells it so that it
    /// means the same under the caller's `search_path`. It may make a view for a moment, under the `free` name.
    fn respell(&self, query: &str, free: &str) -> Result<String>;

    /// Whether it is the extension's own, whose library may be newer than the version that the catalog shows.
    fn is_in_server(&self) -> bool;

    fn notice(&self, message: &str);

    /// Gives read-only statements a snapshot of this moment, where the isolation level allows.
    fn with_new_snapshot(&self, work: &mut dyn FnMut());

    /// Reads tables that the caller never named as their owner, whose privileges the caller has.
    /// Merely planning a query can run the owner's functions, from an index's expression for one.
    fn as_owner(&self, owner: Oid, work: &mut dyn FnMut());

    /// Whether this owner's functions could become a superuser under [`Session::as_owner`].
    fn would_empower(&self, owner: Oid) -> Result<bool>;

    /// The bytes of the smallest table that is worth parallel workers. `None` if none could share this
    /// process's memory.
    fn least_for_workers(&self) -> Option<u64> {
        None
    }

    /// `None` if there is no room.
    fn publish(&self, _sieve: &Sieve, _map: KeyMap<'_>) -> Option<Box<dyn Published>> {
        None
    }

    /// Lets the statements of `work` pass the writes that have been posted.
    fn ahead_of_writes(&self, work: &mut dyn FnMut()) {
        work();
    }

    /// Has the planner take it that rows cost nothing to gather. It cannot know how few its workers will send.
    fn with_free_gather(&self, work: &mut dyn FnMut()) {
        work();
    }
}

/// A session, with the conveniences that follow from it.
#[derive(Clone)]
pub struct Db(pub Rc<dyn Session>);

impl std::ops::Deref for Db {
    type Target = dyn Session;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Db {
    pub(crate) fn run(&self, sql: &str) -> Result<()> {
        self.query(sql, &[]).map(drop)
    }

    pub(crate) fn define(&self, sql: &str) -> Result<()> {
        self.command(sql).map(drop)
    }

    /// The first column of the first row of a [`Session::query`].
    pub(crate) fn value(&self, sql: &str, params: &[Option<&str>]) -> Result<Option<String>> {
        Ok(self
            .query(sql, params)?
            .into_iter()
            .flatten()
            .next()
            .flatten())
    }

    /// Such a value that is a boolean.
    pub(crate) fn answer(&self, sql: &str, params: &[Option<&str>]) -> Result<Option<bool>> {
        Ok(self.value(sql, params)?.map(|it| it == "t"))
    }

    /// Every value of a [`Session::query`] that gives numbers.
    pub(crate) fn numbers<N: std::str::FromStr>(
        &self,
        sql: &str,
        params: &[Option<&str>],
    ) -> Result<Vec<N>> {
        let values = self.query(sql, params)?.into_iter().flatten();
        Ok(values.filter_map(|value| value?.parse().ok()).collect())
    }

    pub(crate) fn open_named(&self, name: &Name) -> Result<Option<Relation>> {
        self.named(name)?
            .map_or(Ok(None), |found| self.open(found.oid))
    }

    /// Reads a definition that the call has just made or changed.
    pub(crate) fn reopen(&self, name: &Name) -> Result<Relation> {
        self.open_named(name)?.ok_or_else(|| {
            Error::new(
                Code::UnknownRelation,
                format!("{} was dropped as it was created", self.display(name)),
            )
        })
    }

    pub(crate) fn rename_column(&self, relation: &Relation, from: &str, to: &str) -> Result<()> {
        self.define(&format!(
            "ALTER TABLE {} RENAME {} TO {}",
            relation.name.sql(),
            quote(from),
            quote(to)
        ))
    }

    /// Gives an object another name and schema, where they differ. `object` spells it for `ALTER`.
    pub(crate) fn relocate(
        &self,
        object: impl Fn(&Name) -> String,
        from: &Name,
        to: &Name,
    ) -> Result<()> {
        if from.name != to.name {
            self.define(&format!(
                "ALTER {} RENAME TO {}",
                object(from),
                quote(&to.name)
            ))?;
        }
        if from.schema != to.schema {
            let renamed = object(&from.sibling(to.name.clone()));
            self.define(&format!("ALTER {renamed} SET SCHEMA {}", to.schema_sql()))?;
        }
        Ok(())
    }

    /// Takes back what default grants gave others on a new table.
    pub(crate) fn make_private(&self, table: &str) -> Result<()> {
        let holders = "SELECT string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ')
                       FROM pg_class, aclexplode(relacl) WHERE oid = $1::regclass AND grantee <> relowner";
        match self.value(holders, &[Some(table)])? {
            Some(holders) => self.define(&format!("REVOKE ALL ON {table} FROM {holders}")),
            None => Ok(()),
        }
    }

    /// Waits for any other transaction that means to create a relation of this name.
    pub(crate) fn reserve(&self, name: &Name) -> Result<()> {
        // The first key of the advisory lock is "scd2" in ASCII.
        let lock = format!(
            "SELECT pg_advisory_xact_lock({}, hashtext($1))",
            0x7363_6432
        );
        self.query(&lock, &[Some(&name.sql())]).map(drop)
    }

    /// Qualified, and quoted only where it must be.
    pub(crate) fn display(&self, name: &Name) -> String {
        format!(
            "{}.{}",
            self.identifier(&name.schema),
            self.identifier(&name.name)
        )
    }

    /// Qualified only where `search_path` would not find it.
    pub(crate) fn as_regclass(&self, name: &Name) -> Result<String> {
        let bare = self.identifier(&name.name);
        let is_visible = self
            .resolve(&bare)?
            .is_some_and(|found| found.name == *name);
        Ok(if is_visible { bare } else { self.display(name) })
    }

    pub(crate) fn at_one_moment<T>(&self, work: impl FnOnce() -> T) -> T {
        once(work, |work| self.with_new_snapshot(work))
    }

    pub(crate) fn reading_ahead<T>(&self, work: impl FnOnce() -> T) -> T {
        once(work, |work| self.ahead_of_writes(work))
    }

    pub(crate) fn gathering_freely<T>(&self, work: impl FnOnce() -> T) -> T {
        once(work, |work| self.with_free_gather(work))
    }

    /// For a table that [`crate::companion::visible`] gave, which is safe to read in the caller's own right too.
    pub(crate) fn reading_as_owner_if_allowed<T>(
        &self,
        owner: Oid,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.acts_as(owner)? {
            self.reading_as(owner, work)
        } else {
            work()
        }
    }

    pub(crate) fn reading_as<T>(&self, owner: Oid, work: impl FnOnce() -> T) -> T {
        once(work, |work| self.as_owner(owner, work))
    }
}

fn once<T>(work: impl FnOnce() -> T, scope: impl FnOnce(&mut dyn FnMut())) -> T {
    let (mut work, mut result) = (Some(work), None);
    scope(&mut || result = work.take().map(|work| work()));
    result.expect("a scope runs its work once")
}
