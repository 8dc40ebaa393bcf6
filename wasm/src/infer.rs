//! SQL types for values that come with none.

use scd2_core::SqlType;
use serde::{Deserialize, Serialize};

use crate::cell::Cell;

/// Postgres's limit.
const MAX_DIMENSIONS: usize = 6;

/// What a column's cells have been so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Only NULLs.
    #[default]
    Unknown,
    Boolean,
    /// Whole numbers that a float would also hold.
    Whole,
    /// Whole numbers of up to 64 bits.
    Long,
    Float,
    Decimal,
    Text,
    Date,
    Instant,
    Uuid,
    Bytes,
    Json,
}

impl Kind {
    pub fn of(cell: &Cell) -> Self {
        match cell {
            Cell::Null => Self::Unknown,
            Cell::Boolean(_) => Self::Boolean,
            Cell::Whole(_) => Self::Whole,
            Cell::Big(digits) if digits.parse::<i64>().is_ok() => Self::Long,
            Cell::Big(_) => Self::Decimal,
            Cell::Float(_) => Self::Float,
            Cell::Text(_) => Self::Text,
            Cell::Instant(_) => Self::Instant,
            Cell::Bytes(_) => Self::Bytes,
            Cell::Array(_) | Cell::Object(_) => Self::Json,
        }
    }

    /// The narrowest kind that holds all these cells, or else two kinds that clash.
    pub fn of_all(cells: &[Cell]) -> Result<Self, (Self, Self)> {
        let mut kinds = cells.iter().map(Self::of);
        if kinds.clone().any(|kind| kind == Self::Json) {
            return Ok(Self::Json);
        }
        kinds.try_fold(Self::Unknown, |all, kind| match (all, kind) {
            (Self::Text, Self::Instant) => Ok(Self::Instant),
            _ => all.widen(kind).ok_or((all, kind)),
        })
    }

    /// The kind that holds this one's stored values and another's new ones, with nothing lost.
    pub fn widen(self, new: Self) -> Option<Self> {
        use Kind::*;
        Some(match (self, new) {
            _ if self == new => self,
            (Unknown, kind) | (kind, Unknown) => kind,
            (Json, _) | (Text | Date, Instant) | (Date | Instant | Uuid, Text) => self,
            (Whole, kind @ (Long | Float)) | (kind @ (Long | Float), Whole) => kind,
            (Whole | Long | Float | Decimal, Whole | Long | Float | Decimal) => Decimal,
            _ if self.is_spelled() && new.is_spelled() => Text,
            _ => return None,
        })
    }

    /// Whether its values are the same thing when written as text.
    fn is_spelled(self) -> bool {
        use Kind::*;
        matches!(self, Boolean | Whole | Long | Float | Decimal | Text)
    }

    pub fn sql_type(self) -> SqlType {
        match self {
            Self::Unknown | Self::Text => SqlType::Text,
            Self::Boolean => SqlType::Boolean,
            Self::Whole | Self::Long => SqlType::BigInt,
            Self::Float => SqlType::Double,
            Self::Decimal => SqlType::Numeric(None),
            Self::Date => SqlType::Date,
            Self::Instant => SqlType::Timestamptz(None),
            Self::Uuid => SqlType::Uuid,
            Self::Bytes => SqlType::Bytea,
            Self::Json => SqlType::Jsonb,
        }
    }
}

/// The type of a lone value. An array is a SQL array if `ARRAY[...]` could spell it.
pub fn literal_type(cell: &Cell) -> SqlType {
    match cell {
        Cell::Array(items) => element_kind(items).map_or(SqlType::Jsonb, |kind| {
            SqlType::Array(kind.sql_type().into())
        }),
        _ => Kind::of(cell).sql_type(),
    }
}

fn element_kind(items: &[Cell]) -> Option<Kind> {
    let mut level: Vec<&Cell> = items.iter().collect();
    for _ in 0..MAX_DIMENSIONS {
        let Some(Cell::Array(first)) = level.first() else {
            let same_family = |all: Kind, kind: Kind| {
                let wide = all.widen(kind)?;
                let fits =
                    |it: Kind| it == wide || it == Kind::Unknown || wide.sql_type().is_number();
                (fits(all) && fits(kind) && wide != Kind::Json).then_some(wide)
            };
            let mut kinds = level.into_iter().map(Kind::of);
            return kinds.try_fold(Kind::Unknown, same_family);
        };
        let rows = level.iter().map(|cell| match cell {
            Cell::Array(row) if row.len() == first.len() && !row.is_empty() => Some(row),
            _ => None,
        });
        level = rows
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
    }
    None
}
