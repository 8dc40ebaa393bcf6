//! Statements whose parameters and results are a binding's values, in bulk.

use std::ops::ControlFlow;
use std::rc::Rc;

use scd2_core::binding::Binding;
use scd2_core::data::convention::Usage;
use scd2_core::data::hash::Hash;
use scd2_core::rules::load::Condition;
use scd2_core::store::Carrier;
use scd2_core::{Code, Error, Result};

use super::catalog::{Oid, Relation, TypeId};
use super::statements::{Db, Mode};

/// Cells come with their column. A list becomes an array.
pub enum Param<'r, C> {
    Cell(usize, &'r C),
    /// Of text, where [`super::TypeFacts::travels_as_text`].
    Cells(usize, Vec<&'r C>),
    Bigints(Vec<i64>),
    /// The [`scd2_core::data::row::Address::row`] of each, as a `tid`.
    Tids(Vec<u64>),
    Oids(Vec<Oid>),
    Uuid(Hash),
}

/// What a place in a select list is read as.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// A binding's column, in its own type.
    Column(usize),
    /// A value of this type, to be cast for a column as an assignment would.
    Assigned(usize, TypeId),
    /// A bigint, which is given beside the row.
    Number,
    /// The two parts of the row's address.
    TableOid,
    Tid,
}

/// A source's field, and the binding's column that it feeds.
#[derive(Clone, Copy, Debug)]
pub struct Feed {
    pub column: usize,
    pub field: usize,
    /// The field's type, if its values are to be cast for the column as an assignment would.
    pub cast_from: Option<TypeId>,
}

/// A lock keeps other sessions from altering a table, but not a function that our own queries call.
pub fn changed_type() -> Error {
    Error::new(
        Code::TypeMismatch,
        "a column changed its type during the call",
    )
    .hint("A function that the source or a trigger calls must not alter the tables.")
}

/// A statement with its parameters.
pub struct Query<'a, C> {
    pub sql: &'a str,
    pub params: &'a [Param<'a, C>],
    /// Other servers run it too, and must read the parameters alike.
    pub is_forwarded: bool,
}

/// An insert of many rows.
#[derive(Clone, Copy)]
pub struct BulkInsert<'a> {
    pub table: &'a Relation,
    pub columns: &'a [usize],
    /// Each row gets a [`crate::ROW_NUMBER`] too.
    pub is_numbered: bool,
    /// This load has created the table.
    pub is_new_table: bool,
}

/// Moves a binding's values between statements and the engine. Only [`Codec::stream`] is needed for any call:
/// the other ways to read and write are faster ones, for the store to try first.
pub trait Codec: Carrier {
    type Bulk;

    fn can_assign(&self, from: TypeId, column: usize) -> bool;

    /// Runs a statement under the caller's settings, and returns its row count. Each row is handed over as
    /// it comes, read as `items` say of each place.
    fn stream(
        &self,
        query: Query<'_, Self::Cell<'_>>,
        items: &[(usize, Item)],
        each: impl FnMut(i64, &Self::Scanned<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<u64>;

    /// Runs a query whose rows are what `scd2_bundle` makes of these columns. `sql` is given that function's
    /// handle. Returns false, having read nothing, if there is no shared memory for it.
    fn stream_bundled(
        &self,
        _sql: &dyn Fn(u32) -> String,
        _params: &[Param<'_, Self::Cell<'_>>],
        _columns: &[usize],
        _each: impl FnMut(&Self::Scanned<'_>) -> Result<()>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// How many rows a statement gives, if their keys rise from each to the next, and none has a NULL in its key
    /// or a compressed value. It may stop at the first that shows otherwise.
    fn count_in_order(&self, _sql: &str, _items: &[(usize, Item)]) -> Result<Option<u64>> {
        Ok(None)
    }

    /// Runs a write that is to meet so many rows, and returns how many it did. It need not wait: see
    /// [`scd2_core::store::Tables::delete`].
    fn post(&self, query: Query<'_, Self::Cell<'_>>, _rows: u64) -> Result<u64> {
        self.stream(query, &[], |_, _| Ok(ControlFlow::Continue(())))
    }

    /// A guess at how many rows [`Codec::read_outside`] will give for these feeds.
    fn estimate_outside(&self, _feeds: &[Feed]) -> Result<f64> {
        Ok(f64::INFINITY)
    }

    /// Reads the rows of [`crate::PgStore::with_outside`], or only those that are `unread`. Gives the conventions
    /// that they were read by.
    fn read_outside(
        &self,
        _feeds: &[Feed],
        _unread: Option<&Condition<Self::Cell<'_>>>,
        _each: impl FnMut(&Self::Scanned<'_>) -> Result<()>,
    ) -> Result<Vec<Usage>> {
        Err(Error::new(
            Code::UnsupportedRelation,
            "this session reads only relations",
        ))
    }

    /// Begins an insert that [`Codec::fill`] then gives rows to. `None` if something must be run for each row.
    fn bulk(&self, insert: BulkInsert<'_>) -> Option<Self::Bulk>;

    /// Keeps a passing row for the next [`Codec::fill`] to begin with. Its NULLs give way to the cells of `others`.
    /// Only a codec that has a [`Codec::count_in_order`] needs this.
    fn stage(&self, _bulk: &mut Self::Bulk, _row: &Self::Scanned<'_>, _others: &[Self::Cell<'_>]) {}

    /// Rows are numbered from `first`.
    fn fill(&self, bulk: &mut Self::Bulk, rows: &[&[Self::Cell<'_>]], first: i64) -> Result<()>;
}

/// A way to reach Postgres.
pub trait Driver {
    type Codec: Codec;

    fn session(&self, mode: Mode) -> Db;

    /// `types` has one for each of the binding's columns. Those of its key, order and watermark are sortable.
    fn codec(&self, mode: Mode, binding: &Rc<Binding>, types: &[TypeId]) -> Result<Self::Codec>;
}
