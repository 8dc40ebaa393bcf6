//! Types and schemas in the catalog caches.

use pgrx::pg_sys::{self, Oid};
use scd2_core::SqlType;
use scd2_pg_store::sql::qualified;

use super::error::dropped;
use super::text::from_c;

/// Visits a type without its domains, and then each type that its values can hold.
pub(super) fn each_part(ty: Oid, visit: &mut dyn FnMut(Oid)) {
    // SAFETY: catalog lookups, which raise an error or give no oid for a type that is gone.
    unsafe {
        pg_sys::check_stack_depth();
        let ty = pg_sys::getBaseType(ty);
        visit(ty);
        if pg_sys::get_typ_typrelid(ty) != Oid::INVALID {
            let fields = pg_sys::lookup_rowtype_tupdesc_copy(ty, -1);
            let fields = pgrx::PgTupleDesc::from_pg_unchecked(fields);
            let kept = fields.iter().filter(|it| !it.attisdropped);
            return kept.for_each(|it| each_part(it.atttypid, visit));
        }
        let inner = [
            pg_sys::get_element_type(ty),
            pg_sys::get_range_subtype(ty),
            pg_sys::get_multirange_range(ty),
        ];
        let inner = inner.into_iter().filter(|&inner| inner != Oid::INVALID);
        inner.for_each(|inner| each_part(inner, visit));
    }
}

/// The name of a type, in full unless it is one of SQL's own words.
pub(super) fn type_name(oid: Oid, typmod: i32) -> String {
    let flags = pg_sys::FORMAT_TYPE_TYPEMOD_GIVEN | pg_sys::FORMAT_TYPE_FORCE_QUALIFY;
    // SAFETY: a catalog lookup of a valid type.
    unsafe { from_c(pg_sys::format_type_extended(oid, typmod, flags as u16)) }
}

pub(super) fn base_type(oid: Oid, mut typmod: i32) -> (Oid, i32) {
    // SAFETY: a catalog lookup of a valid type.
    (
        unsafe { pg_sys::getBaseTypeAndTypmod(oid, &raw mut typmod) },
        typmod,
    )
}

pub(super) fn sql_type(oid: Oid, typmod: i32) -> SqlType {
    let (oid, typmod) = base_type(oid, typmod);
    let name = type_name(oid, typmod);
    SqlType::parse(name.strip_prefix("pg_catalog.").unwrap_or(&name))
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

/// The type's default B-tree `<`, if it has one.
pub(super) fn less_than(ty: Oid) -> Option<Oid> {
    // SAFETY: a catalog lookup, which raises an error for a type that is gone.
    let less = unsafe { (*pg_sys::lookup_type_cache(ty, pg_sys::TYPECACHE_LT_OPR as i32)).lt_opr };
    (less != Oid::INVALID).then_some(less)
}

pub(super) fn schema_of_operator(operator: Oid) -> String {
    // SAFETY: the cached row is read before it is released.
    unsafe {
        let row =
            pg_sys::SearchSysCache1(pg_sys::SysCacheIdentifier::OPEROID as i32, operator.into());
        if row.is_null() {
            dropped("an operator");
        }
        let schema =
            (*pg_sys::heap_tuple_get_struct::<pg_sys::FormData_pg_operator>(row)).oprnamespace;
        pg_sys::ReleaseSysCache(row);
        schema_name(schema)
    }
}
