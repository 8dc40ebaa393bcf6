//! Relations and their columns, read from the catalog caches, which no old snapshot can hide them from.

use pgrx::pg_sys::{self, Oid};
use scd2_core::{Field, Result};
use scd2_pg_store::session::{Attribute, Kind, Listing, Mode, Name, Relation, TypeId};

use super::encoding::to_server;
use super::lookup::{base_type, declaration, each_part, schema_name, sql_type};
use super::scope::with_catalog_path;
use super::spi;
use super::text::{from_c, text_datum};

fn parse(text: &str) -> *mut pg_sys::RangeVar {
    // SAFETY: the argument is a text datum.
    unsafe {
        pg_sys::makeRangeVarFromNameList(pg_sys::textToQualifiedNameList(
            text_datum(text).cast_mut_ptr(),
        ))
    }
}

pub(super) fn resolve(text: &str) -> Option<Listing> {
    let missing_ok = pg_sys::RVROption::RVR_MISSING_OK;
    // SAFETY: the lookup takes no lock, so it first catches up with other sessions' commits.
    listing(unsafe {
        pg_sys::AcceptInvalidationMessages();
        pg_sys::RangeVarGetRelidExtended(
            parse(text),
            pg_sys::NoLock as i32,
            missing_ok,
            None,
            std::ptr::null_mut(),
        )
    })
}

pub(super) fn place_for(text: &str) -> Name {
    let (parsed, mut locked) = (parse(text), Oid::INVALID);
    // SAFETY: a parsed name has a relation name, and any oid can be locked.
    unsafe {
        // The schema may have been dropped during the wait, so look again.
        loop {
            let schema = pg_sys::RangeVarGetCreationNamespace(parsed);
            if schema == locked {
                return Name {
                    schema: schema_name(schema),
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

pub(super) fn named(name: &Name) -> Option<Listing> {
    // SAFETY: both names are terminated strings. A schema that is gone has no oid, and so no relations.
    listing(unsafe {
        pg_sys::AcceptInvalidationMessages();
        pg_sys::get_relname_relid(
            to_server(&name.name),
            pg_sys::LookupNamespaceNoError(to_server(&name.schema)),
        )
    })
}

pub(super) fn listing(oid: Oid) -> Option<Listing> {
    // SAFETY: the cached row is read before it is released.
    unsafe {
        let row = pg_sys::SearchSysCache1(pg_sys::SysCacheIdentifier::RELOID as i32, oid.into());
        let class =
            pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_class>(row.as_mut()?).read();
        pg_sys::ReleaseSysCache(row);
        let schema = pg_sys::get_namespace_name_or_temp(class.relnamespace).as_ref()?;
        Some(Listing {
            oid: oid.to_u32(),
            name: Name {
                schema: from_c(schema),
                name: from_c(class.relname.data.as_ptr()),
            },
            owner: class.relowner.to_u32(),
            kind: Kind::of(class.relkind as u8),
        })
    }
}

pub(super) fn open(oid: Oid) -> Result<Option<Relation>> {
    // SAFETY: the relation is read while it is open, and its lock is kept.
    let (class, has_hooks, columns, row_security) = unsafe {
        let Some(relation) =
            pg_sys::try_relation_open(oid, pg_sys::AccessShareLock as i32).as_mut()
        else {
            return Ok(None);
        };
        let class = *relation.rd_rel;
        let columns: Vec<_> = pgrx::PgTupleDesc::from_pg_unchecked(relation.rd_att)
            .iter()
            .copied()
            .collect();
        let has_hooks = !relation.trigdesc.is_null() || !relation.rd_rules.is_null();
        pg_sys::relation_close(relation, pg_sys::NoLock as i32);
        (
            class,
            has_hooks,
            columns,
            pg_sys::check_enable_rls(oid, Oid::INVALID, true),
        )
    };
    let attributes = columns
        .iter()
        .filter(|it| !it.attisdropped)
        .map(attribute)
        .collect::<Result<_>>()?;
    Ok(listing(oid).map(
        |Listing {
             oid,
             name,
             owner,
             kind,
         }| Relation {
            oid,
            name,
            owner,
            kind,
            has_children: class.relhassubclass,
            has_hooks,
            has_row_security: class.relrowsecurity,
            hides_rows: row_security == pg_sys::CheckEnableRlsResult::RLS_ENABLED as i32,
            attributes,
        },
    ))
}

pub(super) fn type_id(oid: Oid, typmod: i32, collation: Oid) -> TypeId {
    let (oid, typmod) = base_type(oid, typmod);
    TypeId {
        oid: oid.to_u32(),
        typmod,
        collation: collation.to_u32(),
    }
}

fn attribute(column: &pg_sys::FormData_pg_attribute) -> Result<Attribute> {
    let ty = type_id(column.atttypid, column.atttypmod, column.attcollation);
    Ok(Attribute {
        field: Field {
            // SAFETY: a name is a terminated string.
            name: unsafe { from_c(column.attname.data.as_ptr()) },
            ty: sql_type(column.atttypid, column.atttypmod),
            generated: column.attgenerated != 0,
            has_default: column.atthasdef || column.attidentity != 0,
            labels: labels(column.atttypid)?,
            typing: scd2_core::Typing::Declared,
        },
        declaration: declaration(column.atttypid, column.atttypmod, column.attcollation),
        is_domain: ty.oid != column.atttypid.to_u32(),
        ty,
    })
}

/// The labels of every enum in a type, in order.
fn labels(ty: Oid) -> Result<Vec<String>> {
    let (mut enums, mut labels) = (Vec::new(), Vec::new());
    // SAFETY: a catalog lookup of a valid type.
    each_part(ty, &mut |part| {
        enums.extend(unsafe { pg_sys::type_is_enum(part) }.then_some(part.to_u32().to_string()))
    });
    for oid in enums {
        let rows = with_catalog_path(|| {
            spi::texts(
                Mode::ReadOnly,
                scd2_pg_store::sql::ENUM_LABELS,
                &[Some(&oid)],
            )
        })?;
        labels.extend(rows.into_iter().flatten().flatten());
    }
    Ok(labels)
}
