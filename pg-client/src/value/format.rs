//! What it takes to read a type's values.

use scd2_pg_store::session::Oid;

/// A type whose binary form is read and written here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryType {
    Bool,
    Int2,
    Int4,
    Int8,
    Money,
    Float4,
    Float8,
    Numeric,
    Text,
    /// `char(n)`.
    Padded,
    /// An enum.
    Label,
    Bytea,
    Date,
    Timestamp,
    Timestamptz,
    Uuid,
    Json,
    Jsonb,
}

/// How a type's values cross the connection. All but `Binary` are text.
#[derive(Clone, Debug)]
pub enum WireFormat {
    Binary(BinaryType),
    /// With the byte between its items.
    Array(Box<WireFormat>, u8),
    /// `int2vector` and `oidvector`: arrays that count from zero, and print with no braces.
    Vector(Box<WireFormat>),
    Composite(Vec<WireFormat>),
    Range(Box<WireFormat>),
    Multirange(Box<WireFormat>),
    /// Known only by what it prints.
    Printed(Oid),
}

impl BinaryType {
    pub fn of(oid: Oid) -> Option<Self> {
        Some(match oid {
            16 => Self::Bool,
            17 => Self::Bytea,
            20 => Self::Int8,
            21 => Self::Int2,
            23 => Self::Int4,
            25 | 1043 => Self::Text,
            114 => Self::Json,
            700 => Self::Float4,
            701 => Self::Float8,
            790 => Self::Money,
            1042 => Self::Padded,
            1082 => Self::Date,
            1114 => Self::Timestamp,
            1184 => Self::Timestamptz,
            1700 => Self::Numeric,
            2950 => Self::Uuid,
            3802 => Self::Jsonb,
            _ => return None,
        })
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int2 | Self::Int4 | Self::Int8)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Padded)
    }

    pub fn is_calendar(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp | Self::Timestamptz)
    }
}

impl WireFormat {
    pub fn binary(&self) -> Option<BinaryType> {
        match *self {
            Self::Binary(binary) => Some(binary),
            _ => None,
        }
    }

    /// The binary and printed types that its values are made of.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Array(inner, _)
            | Self::Vector(inner)
            | Self::Range(inner)
            | Self::Multirange(inner) => inner.leaves(),
            Self::Composite(fields) => fields.iter().flat_map(Self::leaves).collect(),
            Self::Binary(_) | Self::Printed(_) => vec![self],
        }
    }

    pub fn holds(&self, binary: BinaryType) -> bool {
        self.leaves().iter().any(|it| it.binary() == Some(binary))
    }
}
