//! Names and constants in SQL text. A row's values never go into it: they are parameters.

use scd2_core::{Code, Error, Result};

const MAX_NAME_BYTES: usize = 63;

/// For a session's [`scd2_core::Field::labels`], given the enum's oid.
pub const ENUM_LABELS: &str =
    "SELECT enumlabel FROM pg_enum WHERE enumtypid = $1::oid ORDER BY enumsortorder";

pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// For the few statements that take no parameters. It means the same under any settings.
pub fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}

pub fn qualified(schema: &str, name: &str) -> String {
    format!("{}.{}", quote(schema), quote(name))
}

/// An operator that `search_path` has no say in.
pub fn operator(schema: &str, symbol: &str) -> String {
    format!("OPERATOR({}.{symbol})", quote(schema))
}

pub fn builtin(symbol: &str) -> String {
    operator("pg_catalog", symbol)
}

/// Unlike `IS NULL`, this is false for a composite whose fields are all NULL. It can use an index just as well.
pub fn is_null(value: &str) -> String {
    format!("{value} IS NOT DISTINCT FROM NULL")
}

/// A query whose columns have the types of these names.
pub fn nulls_of(types: &[String]) -> String {
    format!(
        "SELECT {}",
        list(types.iter().map(|name| format!("NULL::{name}")))
    )
}

pub fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

pub fn list(parts: impl IntoIterator<Item = String>) -> String {
    join(parts, ", ")
}

/// `stem` and `suffix` as one name, with the stem cut to fit Postgres's limit.
pub fn fitted(stem: &str, suffix: &str) -> String {
    let room = MAX_NAME_BYTES.saturating_sub(suffix.len());
    format!("{}{suffix}", &stem[..stem.floor_char_boundary(room)])
}

/// Postgres would cut a longer name, which might then be another's.
pub fn require_fitting(name: &str) -> Result<()> {
    if name.len() <= MAX_NAME_BYTES {
        return Ok(());
    }
    let message = format!("the name \"{name}\" is longer than {MAX_NAME_BYTES} bytes");
    Err(Error::new(Code::LimitExceeded, message).hint("Choose a shorter name."))
}
