//! The Postgres types of a binding's columns.

use std::rc::Rc;

use scd2_core::binding::{Binding, Column};
use scd2_core::data::caller::CAST;
use scd2_core::{Code, Error, Result};

use crate::session::{Attribute, Db, Relation, TypeFacts, TypeId};
use crate::sql::{self, quote};

pub struct Columns {
    pub binding: Rc<Binding>,
    pub types: Vec<TypeFacts>,
}

/// A session, with all that it takes to read and write one binding's values.
pub struct Typed<C> {
    pub db: Db,
    pub columns: Rc<Columns>,
    pub codec: Rc<C>,
}

impl Columns {
    /// A column has the type that the target stores, else the one that the source brings, else the binding's.
    pub fn new(
        db: &Db,
        binding: &Rc<Binding>,
        target: Option<&Relation>,
        source: Option<&Relation>,
    ) -> Result<Self> {
        let known = |(position, column): (usize, &Column)| {
            let replaced = target
                .filter(|_| position < binding.width)
                .and_then(|it| it.attribute(binding.stored_name(position)?));
            let stored = replaced.filter(|_| column.change.is_none());
            let mut followers = binding.previous.iter().chain(&binding.latest);
            let followed = followers
                .find(|it| it.column == position)
                .map_or(position, |it| it.of);
            let brought = || {
                source?
                    .attribute(binding.source_name(0, followed)?)
                    .filter(|it| it.field.ty == column.ty)
            };
            stored
                .or_else(brought)
                .map(|it| replaced.map_or(it.ty, |old| replacing(it, old)))
        };
        let known: Vec<Option<TypeId>> = binding.columns.iter().enumerate().map(known).collect();
        let unknown = binding
            .columns
            .iter()
            .zip(&known)
            .filter(|(_, ty)| ty.is_none());
        let names: Vec<_> = unknown.map(|(column, _)| column.ty.to_string()).collect();
        let mut named = if names.is_empty() {
            Vec::new()
        } else {
            db.types_named(&names)?
        }
        .into_iter();
        let types = known
            .into_iter()
            .filter_map(|ty| ty.or_else(|| named.next()));
        let columns = Self {
            binding: binding.clone(),
            types: types.map(|ty| db.describe(ty)).collect::<Result<_>>()?,
        };
        // Refused now, since comparing cannot fail.
        for &column in binding
            .key
            .iter()
            .chain(&binding.order)
            .chain(&binding.watermark)
        {
            columns.operator(column, "<")?;
        }
        Ok(columns)
    }

    pub fn ids(&self) -> Vec<TypeId> {
        self.types.iter().map(|ty| ty.id).collect()
    }

    /// One of the column's own B-tree operators.
    pub fn operator(&self, column: usize, symbol: &str) -> Result<String> {
        let schema = self.types[column].operators.as_ref().ok_or_else(|| {
            let Column { name, ty, .. } = &self.binding.columns[column];
            Error::new(
                Code::TypeMismatch,
                format!("column \"{name}\" must be sortable, which {ty} is not"),
            )
            .hint(format!("Give it another type with {CAST}."))
        })?;
        Ok(sql::operator(schema, symbol))
    }

    pub fn definition(&self, column: usize) -> String {
        format!(
            "{} {}",
            quote(&self.binding.columns[column].name),
            self.types[column].declaration
        )
    }
}

/// A column that is widened keeps its collation, on which keys' equality rests.
fn replacing(new: &Attribute, stored: &Attribute) -> TypeId {
    let keeps = new.ty.collation != 0 && stored.ty.collation != 0;
    TypeId {
        collation: if keeps {
            stored.ty.collation
        } else {
            new.ty.collation
        },
        ..new.ty
    }
}

pub fn column_list(binding: &Binding, columns: &[usize]) -> String {
    sql::list(binding.names(columns).iter().map(|name| quote(name)))
}
