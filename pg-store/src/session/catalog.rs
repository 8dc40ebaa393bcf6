//! What the catalog says of relations and types.

use scd2_core::{Code, Error, Field};

use crate::sql::{qualified, quote};

pub type Oid = u32;

/// A place in a schema, which may be free.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub schema: String,
    pub name: String,
}

impl Name {
    pub fn sibling(&self, name: String) -> Self {
        Self {
            schema: self.schema.clone(),
            name,
        }
    }

    pub fn schema_sql(&self) -> String {
        quote(&self.schema)
    }

    /// Qualified and quoted.
    pub fn sql(&self) -> String {
        qualified(&self.schema, &self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Table,
    Partitioned,
    View,
    /// A materialized view or a foreign table.
    Readable,
    Sequence,
    Other,
}

impl Kind {
    pub fn of(relkind: u8) -> Self {
        match relkind {
            b'r' => Self::Table,
            b'p' => Self::Partitioned,
            b'v' => Self::View,
            b'm' | b'f' => Self::Readable,
            b'S' => Self::Sequence,
            _ => Self::Other,
        }
    }
}

/// What can be known of a relation without a lock, and so may not hold for long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub oid: Oid,
    pub name: Name,
    pub owner: Oid,
    pub kind: Kind,
}

/// A type with its domains stripped. A collation of zero is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeId {
    pub oid: Oid,
    pub typmod: i32,
    pub collation: Oid,
}

impl TypeId {
    /// Whether its values can be stored as `other` with no cast.
    pub fn fits(self, other: Self) -> bool {
        self.oid == other.oid && (other.typmod < 0 || self.typmod == other.typmod)
    }
}

/// How SQL text speaks of a type.
#[derive(Clone, Debug)]
pub struct TypeFacts {
    pub id: TypeId,
    /// For a column definition.
    pub declaration: String,
    /// For a cast, which must not cut a value to a length.
    pub cast_name: String,
    /// It has no array type, so a list of its values is sent as text.
    pub travels_as_text: bool,
    /// The schema of its B-tree operators, which need not be on `search_path`. `None` if it has no order.
    pub operators: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub field: Field,
    pub ty: TypeId,
    /// Its type and collation, domain included, for a column definition.
    pub declaration: String,
    pub is_domain: bool,
}

/// A relation's definition, which a lock holds until the transaction ends.
#[derive(Clone, Debug)]
pub struct Relation {
    pub oid: Oid,
    pub name: Name,
    pub owner: Oid,
    pub kind: Kind,
    pub has_children: bool,
    /// Triggers or rules: something that could run when it is read or written.
    pub has_hooks: bool,
    pub has_row_security: bool,
    /// Row security would filter what the caller sees.
    pub hides_rows: bool,
    pub attributes: Vec<Attribute>,
}

impl Relation {
    pub fn fields(&self) -> Vec<Field> {
        self.attributes.iter().map(|it| it.field.clone()).collect()
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|it| it.field.name == name)
    }
}

/// For a lookup that found nothing, since no lock kept another session from dropping the object.
pub fn dropped(what: &str) -> Error {
    let message = format!("{what} that the call needs was dropped while it ran");
    Error::new(Code::UnknownRelation, message).hint("Make it again, and retry the call.")
}
