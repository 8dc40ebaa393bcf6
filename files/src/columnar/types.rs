//! Arrow's types as SQL's.

use arrow_schema::{DataType, Field, Schema};
use scd2_core::{Result, SqlType};

use crate::errors::column;
use crate::limits::{MAX_COLUMNS, MAX_DEPTH, too_deep, too_wide};

/// Marks twelve bytes that hold months, days and milliseconds.
pub const PARQUET_INTERVAL: &str = "scd2.parquet_interval";

/// `None` for a column that holds only NULLs, or that cannot be read.
pub fn sql_type(field: &Field) -> Option<SqlType> {
    match field.extension_type_name() {
        Some("arrow.uuid") => Some(SqlType::Uuid),
        Some("arrow.json") => Some(SqlType::Jsonb),
        Some("arrow.bool8") => Some(SqlType::Boolean),
        Some(PARQUET_INTERVAL) => Some(SqlType::parse("interval")),
        _ => storage_type(field.data_type()),
    }
}

/// A frame's decimals have the size of that day's values, which says nothing of the next day's.
pub fn unsized_type(ty: SqlType) -> SqlType {
    match ty {
        SqlType::Numeric(_) => SqlType::Numeric(None),
        SqlType::Array(element) => SqlType::Array(Box::new(unsized_type(*element))),
        other => other,
    }
}

fn storage_type(ty: &DataType) -> Option<SqlType> {
    use DataType::*;
    Some(match ty {
        Null | Union(..) => return None,
        Boolean => SqlType::Boolean,
        Int8 | Int16 | UInt8 => SqlType::SmallInt,
        Int32 | UInt16 => SqlType::Integer,
        Int64 | UInt32 => SqlType::BigInt,
        UInt64 => SqlType::Numeric(Some((20, 0))),
        Float16 | Float32 => SqlType::Real,
        Float64 => SqlType::Double,
        Decimal32(precision, scale)
        | Decimal64(precision, scale)
        | Decimal128(precision, scale)
        | Decimal256(precision, scale) => {
            SqlType::Numeric(Some(((*precision).into(), (*scale).into())))
        }
        Utf8 | LargeUtf8 | Utf8View => SqlType::Text,
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => SqlType::Bytea,
        Date32 | Date64 => SqlType::Date,
        Time32(_) | Time64(_) => SqlType::parse("time without time zone"),
        Timestamp(_, None) => SqlType::Timestamp(None),
        Timestamp(_, Some(_)) => SqlType::Timestamptz(None),
        Duration(_) | Interval(_) => SqlType::parse("interval"),
        Dictionary(_, values) => storage_type(values)?,
        RunEndEncoded(_, values) => sql_type(values)?,
        Struct(_) | Map(..) => SqlType::Jsonb,
        List(item)
        | LargeList(item)
        | ListView(item)
        | LargeListView(item)
        | FixedSizeList(item, _) => {
            match sql_type(item).unwrap_or(SqlType::Text) {
                // An SQL array is rectangular, which only inner lists of a fixed size promise.
                array @ SqlType::Array(_) if matches!(item.data_type(), FixedSizeList(..)) => array,
                SqlType::Array(_) | SqlType::Jsonb => SqlType::Jsonb,
                element => SqlType::Array(Box::new(element)),
            }
        }
    })
}

/// The field of a list's items.
pub fn list_item(ty: &DataType) -> Option<&Field> {
    use DataType::*;
    match ty {
        List(item)
        | LargeList(item)
        | ListView(item)
        | LargeListView(item)
        | FixedSizeList(item, _) => Some(item),
        _ => None,
    }
}

/// Comes before any other walk of the types, whose recursion it bounds.
pub fn check_shape(schema: &Schema) -> Result<()> {
    if schema.fields().len() > MAX_COLUMNS {
        return Err(too_wide());
    }
    match schema
        .fields()
        .iter()
        .find(|it| !fits(it.data_type(), MAX_DEPTH))
    {
        Some(field) => Err(too_deep().about(column(field.name()))),
        None => Ok(()),
    }
}

fn fits(ty: &DataType, levels: usize) -> bool {
    let inner_fits = |inner: &DataType| levels > 0 && fits(inner, levels - 1);
    match ty {
        DataType::Struct(fields) => fields.iter().all(|it| inner_fits(it.data_type())),
        DataType::Map(inner, _) | DataType::RunEndEncoded(_, inner) => {
            inner_fits(inner.data_type())
        }
        DataType::Dictionary(_, values) => inner_fits(values),
        _ => list_item(ty).is_none_or(|item| inner_fits(item.data_type())),
    }
}
