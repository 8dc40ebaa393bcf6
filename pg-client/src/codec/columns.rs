//! The types of a binding's columns, and a row of their values as it passes by.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use scd2_core::binding::Binding;
use scd2_core::data::page::Unreadable;
use scd2_core::data::row::Address;
use scd2_core::data::time::Zone;
use scd2_core::store::Scanned;
use scd2_core::{Error, Result};
use scd2_pg_store::session::TypeId;

use super::params;
use crate::catalog::Type;
use crate::server::Server;
use crate::value::{self, BinaryType};

pub struct Columns {
    pub server: Rc<Server>,
    pub binding: Rc<Binding>,
    pub types: Vec<Type>,
    /// Whether only the server can order each one's values, or cast them to text, and may be asked to.
    pub is_server_ordered: Vec<bool>,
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
        let is_server_ordered = |(column, ty): (usize, &Type)| {
            // Text is ordered bytewise, but for a watermark, whose condition an index must be able to serve.
            let is_collated = ty.collation.as_ref().is_some_and(|collation| {
                !collation.is_deterministic
                    || !server.sorts_as_utf8
                    || Some(column) == binding.watermark
            });
            ordered.contains(&&column)
                && ty.facts.operators.is_some()
                && (is_collated || !ty.format.binary().is_some_and(BinaryType::has_sort_key))
        };
        Ok(Self {
            server: server.clone(),
            binding: binding.clone(),
            is_server_ordered: types.iter().enumerate().map(is_server_ordered).collect(),
            types,
            constants: RefCell::default(),
        })
    }

    /// The column's type, unless only the server can order its values.
    #[inline]
    pub fn sortable(&self, column: usize) -> Option<BinaryType> {
        self.types[column]
            .format
            .binary()
            .filter(|_| !self.is_server_ordered[column])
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
        value::encode(&self.types[column].format, wire, out)
            .map_err(|error| self.about(column, error))
    }

    /// Its text, the same in every session.
    pub fn text(&self, column: usize, wire: &[u8]) -> String {
        match self.types[column].format.binary() {
            Some(binary) => binary.text(wire, &Zone::UTC),
            None => value::utf8(wire).into_owned(),
        }
    }

    /// Reads text as a value of the column, and appends it as it travels.
    #[inline]
    pub fn parse(&self, column: usize, text: &str, out: &mut Vec<u8>) -> Parse {
        let ty = &self.types[column];
        let binary = match ty.format.binary() {
            Some(BinaryType::Label) if !ty.labels.iter().any(|it| it == text) => {
                return Parse::NeedsServer;
            }
            Some(binary) => binary,
            None => return Parse::NeedsServer,
        };
        match binary.parse(text, &ty.sql, &self.binding.zone, out) {
            Ok(()) => Parse::Done,
            // These have spellings that only the server knows.
            Err(_) if matches!(binary, BinaryType::Money | BinaryType::Bytea) => Parse::NeedsServer,
            Err(error) => Parse::Invalid(error),
        }
    }

    /// Has the server read texts as values of the column.
    pub fn parse_on_server<'t>(
        &self,
        column: usize,
        texts: impl ExactSizeIterator<Item = &'t str>,
    ) -> Result<Vec<Vec<u8>>> {
        let zone = self.binding.spec.zone_name();
        params::parse(&self.server.executor, &self.types[column], zone, texts)
    }
}

/// What [`Columns::parse`] made of a text. Only `Done` has written anything.
pub enum Parse {
    Done,
    Invalid(Error),
    NeedsServer,
}

/// A value or none for each column, which lasts only until the next row.
pub struct ScannedRow<'r> {
    pub(super) columns: &'r Columns,
    pub(super) wires: &'r [Option<&'r [u8]>],
    pub(super) address: Address,
    pub(super) unreadable: Option<&'r Unreadable>,
}

impl Scanned for ScannedRow<'_> {
    #[inline]
    fn encode(&self, column: usize, out: &mut Vec<u8>) -> Result<()> {
        self.columns.encode(column, self.wires[column], out)
    }

    #[inline]
    fn number(&self) -> u64 {
        self.address.row
    }

    #[inline]
    fn unreadable(&self) -> Option<&Unreadable> {
        self.unreadable
    }
}
