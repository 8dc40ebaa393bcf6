//! The scraps of SQL that these tools take as settings: column names and time constants.

use crate::data::time::{Axis, Zone};

/// The column that Postgres would take `written` for. `None` if it is an expression.
pub(super) fn column(written: &str) -> Option<String> {
    let written = written.trim();
    if let Some(inner) = written
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        let is_one_name = !inner.is_empty() && !inner.replace("\"\"", "").contains('"');
        return is_one_name.then(|| inner.replace("\"\"", "\""));
    }
    let is_name = written.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && written
            .chars()
            .all(|c| c.is_alphanumeric() || "_$".contains(c));
    is_name.then(|| written.to_ascii_lowercase())
}

/// The value of a constant such as `'9999-12-31'::timestamp` or `to_date('31.12.9999', 'DD.MM.YYYY')`.
pub(super) fn time_constant(written: &str) -> Option<String> {
    const CASTS: [&str; 12] = [
        "",
        "cast",
        "as",
        "date",
        "timestamp",
        "timestamptz",
        "with",
        "without",
        "time",
        "zone",
        "to_date",
        "to_timestamp",
    ];
    let (code, value) = match written.split('\'').collect::<Vec<_>>()[..] {
        [bare] => (String::new(), bare.trim().to_owned()),
        [before, value, after] => (format!("{before} {after}"), value.to_owned()),
        [before, value, comma, format, after] if comma.trim() == "," => {
            (format!("{before} {after}"), formatted_time(value, format)?)
        }
        _ => return None,
    };
    let code = code.to_ascii_lowercase();
    let mut words = code.split(|c: char| c.is_whitespace() || "():6".contains(c));
    // A word such as "now" or "today" is no constant, and does not parse.
    if !words.clone().all(|word| CASTS.contains(&word))
        || Axis::TIMESTAMP.parse(&value, &Zone::UTC).is_err()
    {
        return None;
    }
    if words.any(|word| word.ends_with("date")) {
        return value.split([' ', 'T']).next().map(str::to_owned);
    }
    Some(value)
}

/// Reads `value` by a `to_date` format of fixed-width fields, and writes it in ISO order.
fn formatted_time(value: &str, format: &str) -> Option<String> {
    let mut format = format
        .to_ascii_uppercase()
        .replace("HH24", "@@")
        .replace("US", "######");
    let same_width = format.len() == value.len();
    let mut field = |name: &str| {
        let start = format.find(name)?;
        format = format.replacen(name, &" ".repeat(name.len()), 1);
        value.get(start..start + name.len())
    };
    let mut iso = format!("{}-{}-{}", field("YYYY")?, field("MM")?, field("DD")?);
    for (separator, name) in [(' ', "@@"), (':', "MI"), (':', "SS"), ('.', "######")] {
        let Some(digits) = field(name) else { break };
        iso.push(separator);
        iso += digits;
    }
    let all_read = !format.contains(|c: char| c.is_alphanumeric() || "@#".contains(c));
    (same_width && all_read).then_some(iso)
}
