//! Finding relations, locking them, and reading their columns.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use scd2_core::{Code, Error, Field, Result};
use scd2_pg_store::session::{Attribute, Kind, Listing, Name, Oid, Relation, TypeId};
use scd2_pg_store::sql::{self, quote};
use serde::Deserialize;

use super::names::split;
use super::types::Types;
use crate::executor::settings::{CATALOG, PinnedSetting};
use crate::executor::{Attempt, Executor, text_argument};
use crate::pq::{ColumnType, Statement};

/// It is spelled so that `search_path` has no say in it. A condition follows.
const LISTING: &str = "
    SELECT c.oid, nspname, relname, relowner, relkind, pg_catalog.pg_has_role(relowner, 'USAGE')
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid OPERATOR(pg_catalog.=) relnamespace WHERE";

const DEFINITION: &str = "
    SELECT json_build_object(
        'schema', nspname, 'name', relname, 'owner', relowner::int8, 'has_children', relhassubclass,
        'has_row_security', relrowsecurity,
        'has_hooks', EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid) OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid),
        'hides_rows', row_security_active(c.oid),
        'can_be_locked', relkind IN ('r', 'p') AND has_table_privilege(c.oid, 'SELECT'),
        'columns', ARRAY(
            SELECT json_build_object(
                'name', attname, 'oid', atttypid::int8, 'typmod', atttypmod, 'collation', attcollation::int8,
                'generated', attgenerated <> '', 'has_default', atthasdef OR attidentity <> '')
            FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum))
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1::oid";

#[derive(Deserialize)]
struct Definition {
    schema: String,
    name: String,
    owner: Oid,
    has_children: bool,
    has_hooks: bool,
    has_row_security: bool,
    hides_rows: bool,
    can_be_locked: bool,
    columns: Vec<ColumnInfo>,
}

#[derive(Deserialize)]
struct ColumnInfo {
    name: String,
    /// Of its type, which may be a domain.
    oid: Oid,
    typmod: i32,
    collation: Oid,
    generated: bool,
    has_default: bool,
}

impl ColumnInfo {
    fn declared(&self) -> ColumnType {
        ColumnType {
            oid: self.oid,
            typmod: self.typmod,
        }
    }

    fn into_attribute(self, types: &Types) -> Result<Attribute> {
        let declared = self.declared();
        let ColumnType { oid, typmod } = types.base(declared)?;
        Ok(Attribute {
            field: Field {
                name: self.name,
                ty: types.sql_type(declared)?,
                generated: self.generated,
                has_default: self.has_default,
                labels: types.labels(oid)?,
                typing: scd2_core::Typing::Declared,
            },
            ty: TypeId {
                oid,
                typmod,
                collation: self.collation,
            },
            declaration: types.declaration(declared, self.collation)?,
            is_domain: oid != declared.oid,
        })
    }
}

/// A lock is asked for by name, which may be free by the time that the lock is.
fn is_gone(error: &Error) -> bool {
    matches!(&*error.sqlstate, "42P01" | "3F000")
}

pub struct Relations {
    executor: Rc<Executor>,
    types: Rc<Types>,
    /// As each was last seen.
    last_listed: RefCell<HashMap<Oid, Listing>>,
    /// Those that are locked, and so change only if the call changes them.
    opened: RefCell<HashMap<Oid, Relation>>,
    /// The names of those that `LOCK TABLE` can lock again.
    lockable: RefCell<Vec<String>>,
    acts_as: RefCell<HashMap<Oid, bool>>,
}

impl Relations {
    pub fn new(executor: Rc<Executor>, types: Rc<Types>) -> Self {
        Self {
            executor,
            types,
            last_listed: RefCell::default(),
            opened: RefCell::default(),
            lockable: RefCell::default(),
            acts_as: RefCell::default(),
        }
    }

    /// After DDL, or a change of role or transaction.
    pub fn forget(&self) {
        self.opened.take();
        self.acts_as.take();
    }

    pub fn take_lockable(&self) -> Vec<String> {
        self.lockable.take()
    }

    fn list(
        &self,
        pins: &[PinnedSetting],
        condition: &str,
        params: &[Option<&str>],
    ) -> Result<Option<Listing>> {
        let row = self
            .executor
            .texts(pins, &format!("{LISTING} {condition}"), params)?
            .into_iter()
            .flatten()
            .flatten();
        let Ok([oid, schema, name, owner, letter, acts_as]) =
            <[_; 6]>::try_from(Vec::from_iter(row))
        else {
            return Ok(None);
        };
        let [oid, owner] = [oid, owner].map(|it| it.parse().unwrap_or_default());
        let listing = Listing {
            oid,
            name: Name { schema, name },
            owner,
            kind: letter.bytes().next().map_or(Kind::Other, Kind::of),
        };
        self.acts_as.borrow_mut().insert(owner, acts_as == "t");
        self.last_listed.borrow_mut().insert(oid, listing.clone());
        Ok(Some(listing))
    }

    fn locked(&self, is_it: impl Fn(&Relation) -> bool) -> Option<Listing> {
        let opened = self.opened.borrow();
        let found = opened.values().find(|it| is_it(it))?;
        Some(Listing {
            oid: found.oid,
            name: found.name.clone(),
            owner: found.owner,
            kind: found.kind,
        })
    }

    pub fn resolve(&self, text: &str) -> Result<Option<Listing>> {
        let name = sql::join(split(text)?.iter().map(|it| quote(it)), ".");
        self.list(
            &[],
            "c.oid OPERATOR(pg_catalog.=) pg_catalog.to_regclass($1)::pg_catalog.oid",
            &[Some(&name)],
        )
    }

    pub fn place_for(&self, text: &str) -> Result<Name> {
        let mut parts = split(text)?;
        let name = parts.pop().unwrap_or_default();
        let (query, given) = match parts.pop() {
            Some(schema) => (
                "SELECT $2::pg_catalog.name, $3::pg_catalog.name WHERE $1::pg_catalog.regnamespace IS NOT NULL",
                schema,
            ),
            None => (
                "SELECT pg_catalog.current_schema(), $3::pg_catalog.name",
                String::new(),
            ),
        };
        let found = self
            .executor
            .texts(
                &[],
                query,
                &[Some(&quote(&given)), Some(&given), Some(&name)],
            )?
            .concat();
        let none = || {
            Error::new(
                Code::DatabaseError,
                "no schema has been selected to create in",
            )
            .sqlstate("3F000".to_owned())
        };
        match <[_; 2]>::try_from(found) {
            Ok([Some(schema), Some(name)]) => Ok(Name { schema, name }),
            _ => Err(none()),
        }
    }

    pub fn listing(&self, oid: Oid) -> Result<Option<Listing>> {
        let ask = || self.list(CATALOG, "c.oid = $1::oid", &[Some(&oid.to_string())]);
        self.locked(|it| it.oid == oid)
            .map_or_else(ask, |it| Ok(Some(it)))
    }

    pub fn named(&self, name: &Name) -> Result<Option<Listing>> {
        let ask = || {
            self.list(
                CATALOG,
                "nspname = $1::name AND relname = $2::name",
                &[Some(&name.schema), Some(&name.name)],
            )
        };
        self.locked(|it| it.name == *name)
            .map_or_else(ask, |it| Ok(Some(it)))
    }

    pub fn acts_as(&self, role: Oid) -> Result<bool> {
        let known = self.acts_as.borrow().get(&role).copied();
        let ask = || {
            self.executor.texts(
                CATALOG,
                &format!("SELECT WHERE pg_has_role({role}::oid, 'USAGE')"),
                &[],
            )
        };
        known.map_or_else(|| Ok(!ask()?.is_empty()), Ok)
    }

    fn last_seen(&self, oid: Oid) -> Result<Option<Listing>> {
        let listed = self.last_listed.borrow_mut().remove(&oid);
        listed.map_or_else(|| self.listing(oid), |it| Ok(Some(it)))
    }

    pub fn lock_against_writers(&self, oid: Oid) -> Result<()> {
        let Some(Listing { name, .. }) = self.last_seen(oid)? else {
            return Ok(());
        };
        self.forget();
        let lock = format!("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE", name.sql());
        self.executor
            .attempt(CATALOG, vec![Statement::Text(&lock, &[])], is_gone)
            .map(drop)
    }

    pub fn open(&self, oid: Oid) -> Result<Option<Relation>> {
        if let Some(relation) = self.opened.borrow().get(&oid) {
            return Ok(Some(relation.clone()));
        }
        let mut seen = self.last_seen(oid)?;
        while let Some(listing) = seen {
            if let Some(definition) = self.lock_and_read(&listing)? {
                return self.remember(listing, definition).map(Some);
            }
            // It was renamed or dropped, unless only the transaction's snapshot still shows it.
            seen = self.listing(oid)?.filter(|now| now.name != listing.name);
        }
        Ok(None)
    }

    /// `None` if the relation no longer has that name.
    fn lock_and_read(&self, listing: &Listing) -> Result<Option<Definition>> {
        let select = format!("SELECT FROM {}", listing.name.sql());
        let oid = [text_argument(Some(&listing.oid.to_string()))];
        let lock = (listing.kind != Kind::Other).then_some(Statement::Parsed(&select));
        let statements = lock.into_iter().chain([Statement::Text(DEFINITION, &oid)]);
        let reply = match self
            .executor
            .attempt(CATALOG, statements.collect(), is_gone)?
        {
            Attempt::Done(reply) if reply.rows() > 0 => reply,
            _ => return Ok(None),
        };
        let definition = reply
            .get(0, 0)
            .and_then(|json| serde_json::from_slice::<Definition>(json).ok());
        Ok(
            definition
                .filter(|it| it.schema == listing.name.schema && it.name == listing.name.name),
        )
    }

    fn remember(&self, listing: Listing, definition: Definition) -> Result<Relation> {
        let Listing {
            oid, name, kind, ..
        } = listing;
        let declared = definition.columns.iter().map(ColumnInfo::declared);
        self.types.learn(&Vec::from_iter(declared))?;
        self.lockable
            .borrow_mut()
            .extend(definition.can_be_locked.then(|| name.sql()));
        let relation = Relation {
            oid,
            name,
            owner: definition.owner,
            kind,
            has_children: definition.has_children,
            has_hooks: definition.has_hooks,
            has_row_security: definition.has_row_security,
            hides_rows: definition.hides_rows,
            attributes: definition
                .columns
                .into_iter()
                .map(|column| column.into_attribute(&self.types))
                .collect::<Result<_>>()?,
        };
        self.opened.borrow_mut().insert(oid, relation.clone());
        Ok(relation)
    }
}
