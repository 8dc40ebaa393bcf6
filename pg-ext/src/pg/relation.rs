//! Relations and their columns, read from the catalog caches, which no old snapshot can hide them from.

use pgrx::pg_sys::{self, Oid};
use scd2_core::{Field, Result};

use super::error::dropped;
use super::spi::Spi;
use super::text::{from_c, text_datum, to_server};
use super::types::{Type, base_type, labels, sql_type, type_name};
use crate::sql::{qualified, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Table,
    Partitioned,
    View,
    /// A materialized view or a foreign table.
    Readable,
    Sequence,
    Other,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub field: Field,
    ty: Oid,
    typmod: i32,
    collation: Oid,
}

pub(super) fn declaration(ty: Oid, typmod: i32, collation: Oid) -> String {
    let name = type_name(ty, typmod);
    // SAFETY: catalog lookups of a valid type. The cached row is read before it is released.
    unsafe {
        if collation == Oid::INVALID || collation == pg_sys::get_typcollation(ty) {
            return name;
        }
        let row =
            pg_sys::SearchSysCache1(pg_sys::SysCacheIdentifier::COLLOID as i32, collation.into());
        if row.is_null() {
            dropped("a collation");
        }
        let form = &*pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_collation>(row);
        let collation = qualified(
            &schema_name(form.collnamespace),
            &from_c(form.collname.data.as_ptr()),
        );
        pg_sys::ReleaseSysCache(row);
        format!("{name} COLLATE {collation}")
    }
}

pub(super) fn schema_name(schema: Oid) -> String {
    // SAFETY: a catalog lookup, which gives null or a terminated string.
    unsafe {
        let name = pg_sys::get_namespace_name_or_temp(schema);
        if name.is_null() {
            dropped("a schema");
        }
        from_c(name)
    }
}

impl Attribute {
    pub fn ty(&self) -> Type {
        Type::new(self.ty, self.typmod, self.collation)
    }

    /// Its type, for a `stored` column that is widened to it. That keeps its collation, on which keys' equality rests.
    pub fn ty_replacing(&self, stored: &Self) -> Type {
        let keeps = self.collation != Oid::INVALID && stored.collation != Oid::INVALID;
        Type::new(
            self.ty,
            self.typmod,
            if keeps {
                stored.collation
            } else {
                self.collation
            },
        )
    }

    /// Its type and collation, domain included, for a column definition.
    pub fn declaration(&self) -> String {
        declaration(self.ty, self.typmod, self.collation)
    }

    pub fn is_domain(&self) -> bool {
        base_type(self.ty, self.typmod).0 != self.ty
    }
}

/// A place in a schema, which may be free.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub schema: Oid,
    pub name: String,
}

impl Name {
    pub const MAX_BYTES: usize = pg_sys::NAMEDATALEN as usize - 1;

    fn parse(text: &str) -> *mut pg_sys::RangeVar {
        // SAFETY: the argument is a text datum.
        unsafe {
            pg_sys::makeRangeVarFromNameList(pg_sys::textToQualifiedNameList(
                text_datum(text).cast_mut_ptr(),
            ))
        }
    }

    /// The relation that SQL would take this name for.
    pub fn resolve(text: &str) -> Option<Oid> {
        let missing_ok = pg_sys::RVROption::RVR_MISSING_OK;
        // SAFETY: the lookup takes no lock, so it first catches up with other sessions' commits.
        let oid = unsafe {
            pg_sys::AcceptInvalidationMessages();
            pg_sys::RangeVarGetRelidExtended(
                Self::parse(text),
                pg_sys::NoLock as i32,
                missing_ok,
                None,
                std::ptr::null_mut(),
            )
        };
        (oid != Oid::INVALID).then_some(oid)
    }

    /// Where `CREATE TABLE` would put this name. The schema cannot be dropped until the transaction ends.
    pub fn for_creation(text: &str) -> Self {
        let parsed = Self::parse(text);
        let mut locked = Oid::INVALID;
        // SAFETY: a parsed name has a relation name, and any oid can be locked.
        unsafe {
            // The schema may have been dropped during the wait, so look again.
            loop {
                let schema = pg_sys::RangeVarGetCreationNamespace(parsed);
                if schema == locked {
                    return Self {
                        schema,
                        name: from_c((*parsed).relname),
                    };
                }
                pg_sys::LockDatabaseObject(
                    pg_sys::NamespaceRelationId,
                    schema,
                    0,
                    pg_sys::AccessShareLock as i32,
                );
                locked = schema;
            }
        }
    }

    /// The name and owner of a relation, with no lock taken. `None` if it is gone.
    pub fn of(relation: Oid) -> Option<(Self, Oid)> {
        // SAFETY: the cached row is read before it is released.
        unsafe {
            let row =
                pg_sys::SearchSysCache1(pg_sys::SysCacheIdentifier::RELOID as i32, relation.into());
            let class =
                pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_class>(row.as_mut()?).read();
            pg_sys::ReleaseSysCache(row);
            Some((
                Self {
                    schema: class.relnamespace,
                    name: from_c(class.relname.data.as_ptr()),
                },
                class.relowner,
            ))
        }
    }

    /// Waits for any other transaction that means to create a relation here, and sees what it made.
    pub fn reserve(&self) -> Result<()> {
        // The first key of the advisory lock is "scd2" in ASCII.
        let lock = format!(
            "SELECT pg_advisory_xact_lock({}, hashtext($1))",
            0x7363_6432
        );
        Spi::Writing.query(&lock, &[Some(&self.sql())])?;
        // SAFETY: it only refreshes the catalog caches.
        unsafe { pg_sys::AcceptInvalidationMessages() };
        Ok(())
    }

    pub fn sibling(&self, name: String) -> Self {
        Self {
            schema: self.schema,
            name,
        }
    }

    pub fn relation(&self) -> Option<Oid> {
        // SAFETY: the name is a terminated string.
        let oid = unsafe { pg_sys::get_relname_relid(to_server(&self.name), self.schema) };
        (oid != Oid::INVALID).then_some(oid)
    }

    pub fn schema_sql(&self) -> String {
        quote(&schema_name(self.schema))
    }

    /// Qualified and quoted.
    pub fn sql(&self) -> String {
        qualified(&schema_name(self.schema), &self.name)
    }

    /// Qualified only where `search_path` would not find it.
    pub fn as_regclass(&self) -> String {
        // SAFETY: the name is a terminated string.
        unsafe {
            match self.relation() {
                Some(oid) if pg_sys::RelnameGetRelid(to_server(&self.name)) == oid => {
                    from_c(pg_sys::quote_identifier(to_server(&self.name)))
                }
                _ => self.display(),
            }
        }
    }

    /// Qualified, and quoted only where it must be.
    pub fn display(&self) -> String {
        // SAFETY: both are terminated strings.
        unsafe {
            from_c(pg_sys::quote_qualified_identifier(
                to_server(&schema_name(self.schema)),
                to_server(&self.name),
            ))
        }
    }
}

impl Kind {
    pub fn of(relation: Oid) -> Self {
        // SAFETY: a catalog lookup, which gives zero for a relation that is gone.
        match unsafe { pg_sys::get_rel_relkind(relation) } as u8 {
            pg_sys::RELKIND_RELATION => Self::Table,
            pg_sys::RELKIND_PARTITIONED_TABLE => Self::Partitioned,
            pg_sys::RELKIND_VIEW => Self::View,
            pg_sys::RELKIND_MATVIEW | pg_sys::RELKIND_FOREIGN_TABLE => Self::Readable,
            pg_sys::RELKIND_SEQUENCE => Self::Sequence,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub oid: Oid,
    pub name: Name,
    pub owner: Oid,
    pub kind: Kind,
    pub has_children: bool,
    /// Triggers, rules or row security: something that could run when it is read or written.
    pub has_hooks: bool,
    pub attributes: Vec<Attribute>,
}

impl Relation {
    /// Reads a relation's definition, which then holds until the transaction ends. `None` if it is gone.
    pub fn open(oid: Oid) -> Option<Self> {
        // SAFETY: the relation is read while it is open, and its lock is kept.
        unsafe {
            let relation =
                pg_sys::try_relation_open(oid, pg_sys::AccessShareLock as i32).as_mut()?;
            let class = *relation.rd_rel;
            let attribute = |it: &pg_sys::FormData_pg_attribute| Attribute {
                field: Field {
                    name: from_c(it.attname.data.as_ptr()),
                    ty: sql_type(it.atttypid, it.atttypmod),
                    generated: it.attgenerated != 0,
                    labels: labels(it.atttypid),
                },
                ty: it.atttypid,
                typmod: it.atttypmod,
                collation: it.attcollation,
            };
            let attributes = pgrx::PgTupleDesc::from_pg_unchecked(relation.rd_att)
                .iter()
                .filter(|it| !it.attisdropped)
                .map(attribute)
                .collect();
            let has_hooks = !relation.trigdesc.is_null()
                || !relation.rd_rules.is_null()
                || class.relrowsecurity;
            pg_sys::relation_close(relation, pg_sys::NoLock as i32);
            let name = Name {
                schema: class.relnamespace,
                name: from_c(class.relname.data.as_ptr()),
            };
            Some(Self {
                oid,
                name,
                owner: class.relowner,
                kind: Kind::of(oid),
                has_children: class.relhassubclass,
                has_hooks,
                attributes,
            })
        }
    }

    pub fn fields(&self) -> Vec<Field> {
        self.attributes
            .iter()
            .map(|attribute| attribute.field.clone())
            .collect()
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes
            .iter()
            .find(|attribute| attribute.field.name == name)
    }

    /// Whether row security would filter what the caller sees.
    pub fn hides_rows(&self) -> bool {
        // SAFETY: a catalog lookup of an open relation.
        unsafe {
            pg_sys::check_enable_rls(self.oid, Oid::INVALID, true)
                == pg_sys::CheckEnableRlsResult::RLS_ENABLED as i32
        }
    }
}

/// Takes SHARE ROW EXCLUSIVE on a relation, even one that is dropped during the wait.
pub fn lock_against_writers(relation: Oid) {
    // SAFETY: any oid can be locked.
    unsafe { pg_sys::LockRelationOid(relation, pg_sys::ShareRowExclusiveLock as i32) }
}

/// Whether the caller has a role's privileges, as an owner must.
pub fn acts_as(role: Oid) -> bool {
    // SAFETY: a catalog lookup.
    unsafe { pg_sys::has_privs_of_role(pg_sys::GetUserId(), role) }
}

/// A role's name, quoted.
pub fn role_sql(role: Oid) -> String {
    // SAFETY: a catalog lookup, which raises an error for a role that is gone.
    quote(&unsafe { from_c(pg_sys::GetUserNameFromId(role, false)) })
}
