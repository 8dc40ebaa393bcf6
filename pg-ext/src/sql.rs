//! Names in SQL text. Values never go into it: they are parameters.

pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn qualified(schema: &str, name: &str) -> String {
    format!("{}.{}", quote(schema), quote(name))
}

/// An operator that `search_path` has no say in.
pub fn operator(schema: &str, symbol: &str) -> String {
    format!("OPERATOR({}.{symbol})", quote(schema))
}

/// Unlike `IS NULL`, this is false for a composite whose fields are all NULL. It can use an index just as well.
pub fn is_null(value: &str) -> String {
    format!("{value} IS NOT DISTINCT FROM NULL")
}

pub fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

pub fn list(parts: impl IntoIterator<Item = String>) -> String {
    join(parts, ", ")
}

/// `stem` and `suffix` as one name, with the stem cut to fit Postgres's limit.
pub fn fitted(stem: &str, suffix: &str) -> String {
    let room = crate::pg::Name::MAX_BYTES.saturating_sub(suffix.len());
    format!("{}{suffix}", &stem[..stem.floor_char_boundary(room)])
}
