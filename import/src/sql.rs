//! The scraps of SQL that these tools take as settings: column names and time constants.

use scd2_core::data::time::{Axis, Zone};

/// The ways to ask for the time, less any brackets.
const CLOCKS: [&str; 5] = [
    "current_timestamp",
    "localtimestamp",
    "sysdate",
    "now",
    "getdate",
];
/// Words that stand for a value, and so name no column.
const CONSTANTS: [&str; 8] = [
    "null",
    "true",
    "false",
    "current_date",
    "current_timestamp",
    "localtimestamp",
    "current_user",
    "sysdate",
];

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
    Some(written.to_ascii_lowercase()).filter(|name| is_name && !CONSTANTS.contains(&name.as_str()))
}

/// The items of "a, b". Text with quotes or brackets is one item, since its commas may be inside those.
pub(super) fn list_items(written: &str) -> impl Iterator<Item = &str> {
    let is_flat = !written.contains(['"', '\'', '(']);
    written.split(move |c| is_flat && c == ',')
}

pub(super) fn is_clock(written: &str) -> bool {
    let name = written.trim().trim_end_matches("()");
    column(written).is_none() && CLOCKS.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Whether this, in lower case, is a type of time in Postgres or in a warehouse.
pub(super) fn is_time_type(name: &str) -> bool {
    const TYPES: [&str; 5] = ["timestamp", "timestamptz", "date", "datetime", "datetime2"];
    const ZONES: [&str; 6] = [
        "",
        " with time zone",
        " without time zone",
        "_ntz",
        "_tz",
        "_ltz",
    ];
    (TYPES.iter().filter_map(|it| name.strip_prefix(it))).any(|rest| ZONES.contains(&rest))
}

/// With a space for each comment. Quotes are not heeded, and a comment that is never closed stays.
pub(super) fn without_comments(mut query: &str) -> String {
    let mut code = String::new();
    while let Some(next) = query.chars().next() {
        let after = match query.split_at_checked(2) {
            Some(("--", rest)) => Some(rest.split_once('\n').map_or("", |it| it.1)),
            Some(("/*", rest)) => match rest.split_once("*/") {
                Some((_, after)) => Some(after),
                None => break,
            },
            _ => None,
        };
        code.push(if after.is_some() { ' ' } else { next });
        query = after.unwrap_or(&query[next.len_utf8()..]);
    }
    code + query
}

/// The value of a constant such as `'9999-12-31'::timestamp` or `to_date('31.12.9999', 'DD.MM.YYYY')`.
pub(super) fn time_constant(written: &str) -> Option<String> {
    const KEYWORDS: [&str; 7] = ["", "cast", "as", "with", "without", "time", "zone"];
    let (code, value) = match written.split('\'').collect::<Vec<_>>()[..] {
        [bare] => (String::new(), bare.trim().to_owned()),
        [before, value, after] => (format!("{before} {after}"), value.to_owned()),
        [before, value, comma, format, after] if comma.trim() == "," => {
            (format!("{before} {after}"), formatted_time(value, format)?)
        }
        _ => return None,
    };
    let code = code.to_ascii_lowercase();
    let mut words = code.split(|c: char| c.is_whitespace() || "():".contains(c));
    let decimals = value.split_once('.').map_or(0, |(_, rest)| {
        rest.chars().take_while(char::is_ascii_digit).count()
    });
    let is_cast = |word: &str| match word.parse::<usize>() {
        // A lower precision would round the value.
        Ok(precision) => precision >= decimals,
        Err(_) => {
            KEYWORDS.contains(&word) || is_time_type(word.strip_prefix("to_").unwrap_or(word))
        }
    };
    // A word such as "now" or "today" is no constant, and does not parse.
    if !words.clone().all(is_cast) || Axis::TIMESTAMP.parse(&value, &Zone::UTC).is_err() {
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
