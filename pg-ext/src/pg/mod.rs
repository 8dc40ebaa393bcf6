//! Postgres's C API, behind the calls that the rest of the crate needs. All unsafe code is here.
//!
//! Two things hold throughout. A [`Datum`] is only ever passed with the [`Type`] that it was read or
//! made as, and a by-reference one is used only while its tuple or arena lives. Errors unwind as
//! Rust panics up to [`error::boundary`], which raises them again.

mod bulk;
mod call;
mod cast;
mod encode;
mod error;
mod expect;
mod heap;
mod packed;
mod relation;
mod scope;
mod session;
mod sorter;
mod spi;
mod text;
mod types;

pub use bulk::BulkWriter;
pub use call::{Call, Reply};
pub use cast::Cast;
pub use error::{check_for_interrupts, notice, warn};
pub use expect::expecting;
pub use heap::{check_memory, require_room, require_room_for_json, require_room_for_spec};
pub use packed::{Packer, unpack};
pub use pgrx::pg_sys::{Datum, Oid};
pub use relation::{Kind, Name, Relation, acts_as, lock_against_writers, role_sql};
pub use scope::{as_owner, with_faithful_input, with_new_snapshot, with_portable_formats};
pub use session::{
    Progress, Zone, clock, memory_budget, next_value, with_pinned_formats, with_scratch,
};
pub use sorter::Sorter;
pub use spi::{Param, Spi, Texts, Tuple, respelled};
pub use text::{is_jsonb, spelled_within};
pub use types::{Order, Type};

pgrx::pg_module_magic!();

/// Exports each of [`crate::functions`] under its own name.
macro_rules! export {
    ($($name:ident $info:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $info() -> &'static pgrx::pg_sys::Pg_finfo_record {
            &pgrx::pg_sys::Pg_finfo_record { api_version: 1 }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name(fcinfo: pgrx::pg_sys::FunctionCallInfo) -> Datum {
            // SAFETY: Postgres passes a valid `fcinfo` that matches the function's declaration.
            unsafe { call::enter(fcinfo, crate::functions::$name) }
        }
    )*};
}

export! {
    scd2_row_hash pg_finfo_scd2_row_hash
    scd2_apply pg_finfo_scd2_apply
    scd2_plan pg_finfo_scd2_plan
    scd2_register pg_finfo_scd2_register
    scd2_check pg_finfo_scd2_check
    scd2_audit pg_finfo_scd2_audit
    scd2_repair pg_finfo_scd2_repair
    scd2_undo pg_finfo_scd2_undo
    scd2_erase pg_finfo_scd2_erase
    scd2_validate_spec pg_finfo_scd2_validate_spec
    scd2_import_spec pg_finfo_scd2_import_spec
    scd2_dimensions pg_finfo_scd2_dimensions
    scd2_loads pg_finfo_scd2_loads
}
