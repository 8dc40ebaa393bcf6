//! Casts as an assignment makes them, so that a value is compared as its column would store it.

use std::ptr::null_mut;

use pgrx::pg_sys::{self, Datum};

use super::error::catching;
use super::formats::{PinnedFormats, ServerZone};
use super::types::Type;

/// It lives no longer than the memory context that it was made in.
pub(super) struct Cast {
    expression: *mut pg_sys::ExprState,
    context: *mut pg_sys::ExprContext,
    zone: ServerZone,
}

impl Cast {
    /// `None` if Postgres has no assignment cast between the types.
    pub fn new(from: &Type, to: &Type, zone: ServerZone) -> Option<Self> {
        Self::within(pg_sys::CoercionContext::COERCION_ASSIGNMENT, from, to, zone)
    }

    /// The cast that `CAST` makes.
    pub fn explicit(from: &Type, to: &Type, zone: ServerZone) -> Option<Self> {
        Self::within(pg_sys::CoercionContext::COERCION_EXPLICIT, from, to, zone)
    }

    fn within(
        context: pg_sys::CoercionContext::Type,
        from: &Type,
        to: &Type,
        zone: ServerZone,
    ) -> Option<Self> {
        // SAFETY: as in PL/pgSQL's assignments, a CaseTestExpr stands for the value to be cast.
        unsafe {
            let value =
                pg_sys::palloc0(size_of::<pg_sys::CaseTestExpr>()).cast::<pg_sys::CaseTestExpr>();
            value.write(pg_sys::CaseTestExpr {
                xpr: pg_sys::Expr {
                    type_: pg_sys::NodeTag::T_CaseTestExpr,
                },
                typeId: from.oid,
                typeMod: from.typmod,
                collation: from.collation,
            });
            let cast = pg_sys::coerce_to_target_type(
                null_mut(),
                value.cast(),
                from.oid,
                to.oid,
                to.typmod,
                context,
                pg_sys::CoercionForm::COERCE_IMPLICIT_CAST,
                -1,
            );
            (!cast.is_null()).then(|| Self {
                expression: pg_sys::ExecInitExpr(
                    pg_sys::expression_planner(cast.cast()),
                    null_mut(),
                ),
                context: pg_sys::CreateStandaloneExprContext(),
                zone,
            })
        }
    }

    /// The result is in the current memory context. An error is said to be about `column`.
    ///
    /// # Safety
    /// The datum is of the type cast from.
    pub unsafe fn apply(&self, datum: Datum, column: &str) -> Option<Datum> {
        let _pinned = PinnedFormats::new(self.zone);
        let mut null = false;
        // SAFETY: the datum is of the type cast from, and the closure only borrows.
        let result = unsafe {
            (
                (*self.context).caseValue_datum,
                (*self.context).caseValue_isNull,
            ) = (datum, false);
            catching(|| {
                (*self.expression)
                    .evalfunc
                    .map(|evaluate| evaluate(self.expression, self.context, &raw mut null))
            })
        };
        result
            .unwrap_or_else(|caught| caught.about(&format!("column \"{column}\"")).throw())
            .filter(|_| !null)
    }
}
