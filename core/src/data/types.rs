//! SQL types, as far as the rules need to tell them apart.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A type without its domain. It prints and parses as SQL.
///
/// ```
/// use scd2_core::SqlType;
///
/// assert_eq!(SqlType::parse("int8"), SqlType::BigInt);
/// assert_eq!(SqlType::BigInt.to_string(), "bigint");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum SqlType {
    Boolean,
    SmallInt,
    Integer,
    BigInt,
    /// Precision and scale.
    Numeric(Option<(i32, i32)>),
    Real,
    Double,
    Text,
    Varchar(Option<i32>),
    Char(Option<i32>),
    Bytea,
    Date,
    /// Digits after the second.
    Timestamp(Option<i32>),
    Timestamptz(Option<i32>),
    Uuid,
    Json,
    Jsonb,
    Array(Box<SqlType>),
    /// Known by name alone.
    Other(String),
}

impl SqlType {
    pub fn is_json(&self) -> bool {
        matches!(self, Self::Json | Self::Jsonb)
    }

    /// Reads a type's name. One that is not known is [`SqlType::Other`].
    pub fn parse(name: &str) -> Self {
        let name = name.trim();
        if name.ends_with("[]") {
            // All at once, so that no run of them can overflow the stack.
            let mut element = name;
            while let Some(rest) = element.strip_suffix("[]") {
                element = rest.trim_end();
            }
            return Self::Array(Box::new(Self::parse(element)));
        }
        Self::parse_known(&name.to_ascii_lowercase())
            .unwrap_or_else(|| Self::Other(name.to_owned()))
    }

    fn parse_known(name: &str) -> Option<Self> {
        let (head, rest) = name.split_once('(').unwrap_or((name, ")"));
        let (sizes, tail) = rest.split_once(')')?;
        let sizes = sizes
            .split_terminator(',')
            .map(|size| size.trim().parse().ok());
        let sizes: Vec<i32> = sizes.collect::<Option<_>>()?;
        let size = sizes.first().copied();
        let words: Vec<_> = head
            .split_whitespace()
            .chain(tail.split_whitespace())
            .collect();
        Some(match words.join(" ").as_str() {
            "boolean" | "bool" => Self::Boolean,
            "smallint" | "int2" => Self::SmallInt,
            "integer" | "int" | "int4" => Self::Integer,
            "bigint" | "int8" => Self::BigInt,
            "numeric" | "decimal" => {
                let scale = sizes.get(1).copied().unwrap_or(0);
                let in_range = size.is_none_or(|size| (1..=1000).contains(&size))
                    && (-1000..=1000).contains(&scale);
                in_range.then_some(Self::Numeric(size.map(|size| (size, scale))))?
            }
            "real" | "float4" => Self::Real,
            "double precision" | "float8" | "float" => Self::Double,
            "text" => Self::Text,
            "character varying" | "varchar" => Self::Varchar(size),
            "character" | "char" => Self::Char(size.or(Some(1))),
            "bpchar" => Self::Char(size),
            "bytea" => Self::Bytea,
            "date" => Self::Date,
            "timestamp" | "timestamp without time zone" => Self::Timestamp(size),
            "timestamptz" | "timestamp with time zone" => Self::Timestamptz(size),
            "uuid" => Self::Uuid,
            "json" => Self::Json,
            "jsonb" => Self::Jsonb,
            _ => return None,
        })
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::SmallInt | Self::Integer | Self::BigInt)
    }

    pub fn is_number(&self) -> bool {
        self.is_integer() || matches!(self, Self::Numeric(_) | Self::Real | Self::Double)
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text | Self::Varchar(_) | Self::Char(_))
    }

    /// Its name may carry a schema.
    pub fn is_citext(&self) -> bool {
        matches!(self, Self::Other(name) if name.ends_with("citext"))
    }

    pub fn is_calendar(&self) -> bool {
        matches!(self, Self::Date | Self::Timestamp(_) | Self::Timestamptz(_))
    }

    /// Digits before and after the point, for exact numbers of limited size.
    fn digits(&self) -> Option<(i32, i32)> {
        match *self {
            Self::SmallInt => Some((5, 0)),
            Self::Integer => Some((10, 0)),
            Self::BigInt => Some((19, 0)),
            Self::Numeric(size) => size.map(|(precision, scale)| (precision - scale, scale)),
            _ => None,
        }
    }

    /// Whether every value of `other` can be stored in this type with nothing lost.
    pub fn holds(&self, other: &Self) -> bool {
        use SqlType::*;
        let digits = self.digits().zip(other.digits());
        match (self, other) {
            _ if self == other => true,
            (Text | Varchar(None), _) => true,
            (Varchar(Some(wide)), Varchar(Some(narrow)) | Char(Some(narrow)))
            | (Char(Some(wide)), Char(Some(narrow))) => wide >= narrow,
            (Numeric(None), _) => other.is_integer() || matches!(other, Numeric(_)),
            (Numeric(_), _) => digits.is_some_and(|(a, b)| a.0 >= b.0 && a.1 >= b.1),
            (SmallInt | Integer | BigInt, _) => digits.is_some_and(|(a, b)| a.0 > b.0 && b.1 <= 0),
            (Double, Real | SmallInt | Integer) | (Real, SmallInt) => true,
            (Timestamp(_) | Timestamptz(_), Date) | (Json, Jsonb) | (Jsonb, Json) => true,
            (Timestamp(wide) | Timestamptz(wide), Timestamp(narrow))
            | (Timestamptz(wide), Timestamptz(narrow)) => wide.unwrap_or(6) >= narrow.unwrap_or(6),
            (Array(wide), Array(narrow)) => wide.holds(narrow),
            _ => false,
        }
    }
}

impl fmt::Display for SqlType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, size) = match self {
            Self::Numeric(Some((precision, scale))) => {
                return write!(f, "numeric({precision},{scale})");
            }
            Self::Array(element) => return write!(f, "{element}[]"),
            Self::Boolean => ("boolean", None),
            Self::SmallInt => ("smallint", None),
            Self::Integer => ("integer", None),
            Self::BigInt => ("bigint", None),
            Self::Numeric(None) => ("numeric", None),
            Self::Real => ("real", None),
            Self::Double => ("double precision", None),
            Self::Text => ("text", None),
            Self::Varchar(size) => ("varchar", *size),
            Self::Char(None) => ("bpchar", None),
            Self::Char(size) => ("char", *size),
            Self::Bytea => ("bytea", None),
            Self::Date => ("date", None),
            Self::Timestamp(size) => ("timestamp", *size),
            Self::Timestamptz(size) => ("timestamptz", *size),
            Self::Uuid => ("uuid", None),
            Self::Json => ("json", None),
            Self::Jsonb => ("jsonb", None),
            Self::Other(name) => (name.as_str(), None),
        };
        f.write_str(name)?;
        size.map_or(Ok(()), |size| write!(f, "({size})"))
    }
}

impl From<String> for SqlType {
    fn from(name: String) -> Self {
        Self::parse(&name)
    }
}

impl From<SqlType> for String {
    fn from(ty: SqlType) -> Self {
        ty.to_string()
    }
}

/// A column of a source or of an existing target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub ty: SqlType,
    /// The database computes it, so nothing can be written to it.
    pub generated: bool,
    /// It has a default, or is an identity.
    pub has_default: bool,
    /// The labels of the enums in its type, in order. Renaming one changes hashes, but no row.
    pub labels: Vec<String>,
    pub typing: Typing,
}

/// Where a field's type comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// From a table's definition.
    Declared,
    /// From the caller, for a file's column. The target's column is to have that type too.
    Chosen,
    /// From a file, or from the column's job. It gives way for as long as the column has no values.
    Guessed,
}

impl Field {
    pub fn new(name: impl Into<String>, ty: SqlType) -> Self {
        Self {
            name: name.into(),
            ty,
            generated: false,
            has_default: false,
            labels: Vec::new(),
            typing: Typing::Declared,
        }
    }
}
