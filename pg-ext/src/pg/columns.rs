//! The types of a binding's columns, and a row that is known to hold their values.

use std::rc::Rc;

use pgrx::pg_sys::{self, Datum};
use scd2_core::binding::Binding;
use scd2_core::data::row::Address;
use scd2_core::store::Scanned;
use scd2_core::{Error, Result, SqlType};
use scd2_pg_store::session::TypeId;

use super::cast::Cast;
use super::formats::ServerZone;
use super::scratch::Scratch;
use super::types::{Order, Type};

pub struct ColumnTypes {
    pub(super) binding: Rc<Binding>,
    pub(super) types: Vec<Type>,
    pub(super) zone: ServerZone,
    pub(super) orders: Vec<Option<Order>>,
    /// For surrogate keys that are made from text: key columns of types that core does not know, with their casts.
    pub(super) text_casts: Vec<(usize, Cast)>,
    pub(super) varchar: Type,
    /// Where all of the above lives, and any sort or bulk writer that holds on to it.
    pub(super) memory: Scratch,
}

impl ColumnTypes {
    pub(super) fn new(binding: &Rc<Binding>, ids: &[TypeId]) -> Result<Self> {
        let (zone, memory) = (
            ServerZone::named(binding.spec.zone_name())?,
            Scratch::lasting(),
        );
        let (types, orders, text_casts, varchar) = memory.hold(|| {
            let types: Vec<_> = ids.iter().copied().map(Type::of).collect();
            let varchar = Type::plain(pg_sys::VARCHAROID);
            // Text is ordered bytewise, but for a watermark, whose condition an index must be able to serve.
            let order = |(column, ty): (usize, &Type)| ty.order(Some(column) != binding.watermark);
            let spells_key = binding.marks.version_id.is_some() && binding.primary_key().is_none();
            let is_foreign = |&&it: &&usize| {
                spells_key
                    && matches!(
                        binding.columns[it].ty,
                        SqlType::Other(_) | SqlType::Array(_)
                    )
            };
            let cast = |&it: &usize| Some((it, Cast::explicit(&types[it], &varchar, zone)?));
            let text_casts = binding
                .key
                .iter()
                .filter(is_foreign)
                .filter_map(cast)
                .collect();
            let orders = types.iter().enumerate().map(order).collect();
            (types, orders, text_casts, varchar)
        });
        Ok(Self {
            binding: binding.clone(),
            types,
            zone,
            orders,
            text_casts,
            varchar,
            memory,
        })
    }

    pub(super) fn name(&self, column: usize) -> &str {
        &self.binding.columns[column].name
    }

    /// Appends the canonical bytes of a column's value.
    ///
    /// # Safety
    /// The datum is of the column's type.
    #[inline(always)]
    pub(super) unsafe fn encode(
        &self,
        column: usize,
        datum: Option<Datum>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let about = |error: Error| error.about(format_args!("column \"{}\"", self.name(column)));
        // SAFETY: as required.
        unsafe { self.types[column].encode(datum, out) }.map_err(about)
    }
}

/// A row as a statement gives it, with a value or none for each column.
pub struct Streamed<'r> {
    columns: &'r ColumnTypes,
    values: &'r [Option<Datum>],
    pub(super) address: Address,
}

impl<'r> Streamed<'r> {
    /// # Safety
    /// Each value is of its column's type, and outlives `'r`.
    #[inline(always)]
    pub(super) unsafe fn new(
        columns: &'r ColumnTypes,
        values: &'r [Option<Datum>],
        address: Address,
    ) -> Self {
        Self {
            columns,
            values,
            address,
        }
    }

    /// Its values, which are of these types.
    #[inline(always)]
    pub(super) fn values(&self, columns: &ColumnTypes) -> &[Option<Datum>] {
        assert!(
            std::ptr::eq(self.columns, columns),
            "a row of other columns"
        );
        self.values
    }
}

impl Scanned for Streamed<'_> {
    #[inline(always)]
    fn encode(&self, column: usize, out: &mut Vec<u8>) -> Result<()> {
        // SAFETY: the value is of its column's type.
        unsafe { self.columns.encode(column, self.values[column], out) }
    }
}
