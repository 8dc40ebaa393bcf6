//! Zones and time literals, as SQL that no setting of a session bears on.

use scd2_core::SqlType;
use scd2_core::data::time::{Axis, Time, Zone, from_unix_micros};

use crate::sql::{self, builtin, literal};

/// The spellings that Postgres and core's `Axis::parse` read alike. The groups are the date, the time of day, its
/// offset, a zone's name, and an infinity.
const PATTERN: &str = concat!(
    r"(?i)^ *(?:(\d{4}-\d\d-\d\d|\d{8})",
    r"(?:[T ]((?:[01]\d|2[0-3])(?::[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?|[0-5]\d[0-5]\d))",
    r"(Z|[+-]\d\d(?:[0-5]\d|(?::[0-5]\d){0,2}))?)?",
    // A server's folder of zones may hold these too.
    r"(?: (?!posix|right/|localtime)([A-Z][\w/+-]*))?",
    r"|(-?infinity)) *$",
);

const REFUSAL: &str =
    "write a time as 2024-01-31, 2024-01-31 09:30:00 or 2024-01-31T09:30:00+01:00, not as ";

/// The first argument of `timezone()`. That takes `CET` or `EST` for an abbreviation, unless a colon comes first.
pub fn zone(name: &str) -> String {
    match name == "UTC" || name.contains('/') {
        true => literal(name),
        false => literal(&format!(":{name}")),
    }
}

/// An expression that reads `text` as core does for a start column of this type, or fails with an error of class
/// 22. Its type is timestamptz if the column's is, and otherwise timestamp.
pub fn parse(text: &str, start: &SqlType, zone_name: &str) -> String {
    let (join, equals, own_zone) = (builtin("||"), builtin("="), zone(zone_name));
    let wall = "pg_catalog.concat_ws(' ', m[1], COALESCE(m[2], '00:00'))";
    let offset = format!("CASE WHEN pg_catalog.upper(m[3]) {equals} 'Z' THEN '+00' ELSE m[3] END");
    // These names have the sign the other way round.
    let fixed = Zone::ABBREVIATIONS.map(|(name, hours)| {
        format!(
            "WHEN pg_catalog.upper(m[4]) {equals} '{name}' THEN 'Etc/GMT{:+}'",
            -hours
        )
    });
    let named = format!("CASE {} ELSE ':' {join} m[4] END", sql::join(fixed, " "));

    let is_zoned = matches!(start, SqlType::Timestamptz(_));
    let in_own_zone = |time: String, converts: bool| match converts {
        true => format!("pg_catalog.timezone({own_zone}, {time})"),
        false => time,
    };
    let zoneless = in_own_zone(format!("{wall}::timestamp"), is_zoned);
    let [with_offset, with_name] = [
        format!("({wall} {join} {offset})::timestamp with time zone"),
        format!("pg_catalog.timezone({named}, {wall}::timestamp)"),
    ]
    .map(|instant| in_own_zone(instant, !is_zoned));
    let digits = match start {
        SqlType::Timestamp(Some(digits)) | SqlType::Timestamptz(Some(digits)) => *digits,
        _ => 6,
    };
    let ty = format!(
        "timestamp({digits}) {} time zone",
        if is_zoned { "with" } else { "without" }
    );
    // Plain SQL cannot raise an error, but a cast that fails shows its text.
    let refusal = format!("({} {join} {text})::{ty}", literal(REFUSAL));
    format!(
        "(SELECT CASE WHEN m[5] IS NOT NULL THEN m[5]::{ty} \
         WHEN m IS NULL OR m[3] IS NOT NULL AND m[4] IS NOT NULL THEN {refusal} \
         WHEN m[3] IS NOT NULL THEN {with_offset} WHEN m[4] IS NOT NULL THEN {with_name} ELSE {zoneless} END::{ty} \
         FROM pg_catalog.regexp_match({text} COLLATE pg_catalog.\"C\", {}) m)",
        literal(PATTERN)
    )
}

/// A clock, as a constant.
pub fn clock(time: Time) -> String {
    format!(
        "{}::pg_catalog.timestamptz",
        literal(&Axis::TIMESTAMPTZ.iso_text(time, "Z"))
    )
}

/// A timestamptz, as a number for [`from_micros`].
pub fn micros(clock: &str) -> String {
    format!("(extract(epoch FROM {clock}) * 1e6)::int8")
}

pub fn from_micros(text: &str) -> Option<Time> {
    text.parse().ok().map(from_unix_micros)
}

/// A time of this type that is later than any other.
pub fn end_of_time(ty: &SqlType) -> String {
    match ty.is_integer() {
        true => format!("{}::bigint", i64::MAX),
        false => format!("'infinity'::{ty}"),
    }
}
