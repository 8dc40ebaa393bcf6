//! The types of a binding's columns, and a row of their values as it passes by.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use scd2_core::binding::Binding;
use scd2_core::data::row::Address;
use scd2_core::data::time::Zone;
use scd2_core::store::Scanned;
use scd2_core::{Error, Result};
use scd2_pg_store::session::TypeId;

use crate::catalog::Type;
use crate::server::Server;
use crate::value::{self, Plain};

pub struct Columns {
    pub server: Rc<Server>,
    pub binding: Rc<Binding>,
    pub types: Vec<Type>,
    /// Whether only the server can order each one's values, or cast them to text, and may be asked to.
    pub is_foreign: Vec<bool>,
    /// What the server has made of a column's constants, which every batch parses again.
    pub constants: RefCell<HashMap<(usize, String), Vec<u8>>>,
}

impl Columns {
    pub fn new(server: &Rc<Server>, binding: &Rc<Binding>, ids: &[TypeId]) -> Result<Self> {
        let types: Vec<_> = ids
            .iter()
            .map(|&id| server.types.describe(id))
            .collect::<Result<_>>()?;
        let ordered = Vec::from_iter(
            binding
                .key
                .iter()
                .chain(&binding.order)
                .chain(&binding.watermark)
                .chain(&binding.marks.version_id),
        );
        let is_foreign = |(column, ty): (usize, &Type)| {
            // Text is ordered bytewise, but for a watermark, whose condition an index must be able to serve.
            let is_collated = ty.collation.as_ref().is_some_and(|(_, is_deterministic)| {
                !is_deterministic || !server.sorts_as_utf8 || Some(column) == binding.watermark
            });
            ordered.contains(&&column)
                && ty.facts.operators.is_some()
                && (is_collated || !ty.form.plain().is_some_and(Plain::has_sort_key))
        };
        Ok(Self {
            server: server.clone(),
            binding: binding.clone(),
            is_foreign: types.iter().enumerate().map(is_foreign).collect(),
            types,
            constants: RefCell::default(),
        })
    }

    /// The column's plain type, unless only the server can order its values.
    #[inline]
    pub fn sortable(&self, column: usize) -> Option<Plain> {
        self.types[column]
            .form
            .plain()
            .filter(|_| !self.is_foreign[column])
    }

    pub fn about(&self, column: usize, error: Error) -> Error {
        error.about(format_args!(
            "column \"{}\"",
            self.binding.columns[column].name
        ))
    }

    /// Appends the canonical bytes of a column's value.
    #[inline]
    pub fn encode(&self, column: usize, wire: Option<&[u8]>, out: &mut Vec<u8>) -> Result<()> {
        value::encode(&self.types[column].form, wire, out)
            .map_err(|error| self.about(column, error))
    }

    /// Its text, the same in every session.
    pub fn text(&self, column: usize, wire: &[u8]) -> String {
        match self.types[column].form.plain() {
            Some(plain) => plain.text(wire, &Zone::UTC),
            None => value::utf8(wire).into_owned(),
        }
    }

    /// Reads text as a value of a plain type. `None`, having written nothing, if only the server can.
    #[inline]
    pub fn parse(&self, column: usize, text: &str, out: &mut Vec<u8>) -> Option<Result<()>> {
        let ty = &self.types[column];
        match ty.form.plain()? {
            Plain::Label if !ty.labels.iter().any(|it| it == text) => None,
            plain @ (Plain::Money | Plain::Bytea) => plain
                .parse(text, &ty.sql, &self.binding.zone, out)
                .ok()
                .map(Ok),
            plain => Some(plain.parse(text, &ty.sql, &self.binding.zone, out)),
        }
    }
}

/// A value or none for each column.
pub struct Passing<'r> {
    pub(super) columns: &'r Columns,
    pub(super) wires: &'r [Option<&'r [u8]>],
    pub(super) address: Address,
}

impl Scanned for Passing<'_> {
    #[inline]
    fn encode(&self, column: usize, out: &mut Vec<u8>) -> Result<()> {
        self.columns.encode(column, self.wires[column], out)
    }
}
