//! The symbols that Postgres looks for in the library.

pgrx::pg_module_magic!();

/// Exports each of [`crate::functions`] under its own name.
macro_rules! export {
    ($($name:ident $info:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $info() -> &'static pgrx::pg_sys::Pg_finfo_record {
            &pgrx::pg_sys::Pg_finfo_record { api_version: 1 }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name(fcinfo: pgrx::pg_sys::FunctionCallInfo) -> pgrx::pg_sys::Datum {
            // SAFETY: Postgres passes a valid `fcinfo` that matches the function's declaration.
            unsafe { crate::pg::enter(fcinfo, crate::functions::$name) }
        }
    )*};
}

export! {
    scd2_row_hash pg_finfo_scd2_row_hash
    scd2_sift pg_finfo_scd2_sift
    scd2_bundle pg_finfo_scd2_bundle
    scd2_apply pg_finfo_scd2_apply
    scd2_plan pg_finfo_scd2_plan
    scd2_register pg_finfo_scd2_register
    scd2_check pg_finfo_scd2_check
    scd2_audit pg_finfo_scd2_audit
    scd2_repair pg_finfo_scd2_repair
    scd2_undo pg_finfo_scd2_undo
    scd2_erase pg_finfo_scd2_erase
    scd2_diff pg_finfo_scd2_diff
    scd2_changes pg_finfo_scd2_changes
    scd2_history pg_finfo_scd2_history
    scd2_rejects pg_finfo_scd2_rejects
    scd2_link pg_finfo_scd2_link
    scd2_correct pg_finfo_scd2_correct
    scd2_retract pg_finfo_scd2_retract
    scd2_reinstate pg_finfo_scd2_reinstate
    scd2_join pg_finfo_scd2_join
    scd2_drop pg_finfo_scd2_drop
    scd2_prune pg_finfo_scd2_prune
    scd2_validate_spec pg_finfo_scd2_validate_spec
    scd2_import_spec pg_finfo_scd2_import_spec
    scd2_dimensions pg_finfo_scd2_dimensions
    scd2_loads pg_finfo_scd2_loads
    scd2_load_rows pg_finfo_scd2_load_rows
}
