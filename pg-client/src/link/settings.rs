//! The settings that a statement needs changed, for the transaction alone.
//!
//! The user's views and triggers run under the caller's own, but for those that a statement cannot do without.

use scd2_pg_store::sql::{self, literal};

/// A setting, and its value.
pub type Pin = (&'static str, std::borrow::Cow<'static, str>);

const fn pin(name: &'static str, value: &'static str) -> Pin {
    (name, std::borrow::Cow::Borrowed(value))
}

pub const ISO_DATES: Pin = pin("DateStyle", "ISO, YMD");
pub const PLAIN_INTERVALS: Pin = pin("IntervalStyle", "postgres");
pub const EXACT_FLOATS: Pin = pin("extra_float_digits", "1");
pub const HEX_BYTES: Pin = pin("bytea_output", "hex");
pub const PLAIN_MONEY: Pin = pin("lc_monetary", "C");
pub const CATALOG_PATH: Pin = pin("search_path", "pg_catalog, pg_temp");
pub const BARE_NAMES: Pin = pin("quote_all_identifiers", "off");
/// For the source, which may mean dates in any order.
pub const ISO_OUTPUT: Pin = pin("DateStyle", "ISO");

/// For a statement that runs none of the user's code.
pub const CATALOG: &[Pin] = &[
    CATALOG_PATH,
    BARE_NAMES,
    ISO_DATES,
    PLAIN_INTERVALS,
    pin("TimeZone", "UTC"),
    pin("jit", "off"),
];

pub const NAMES: [&str; 10] = [
    "DateStyle",
    "IntervalStyle",
    "extra_float_digits",
    "bytea_output",
    "lc_monetary",
    "search_path",
    "quote_all_identifiers",
    "TimeZone",
    "jit",
    "role",
];

/// Under which values are read and printed as in every other session.
pub fn formats(zone: &str) -> Vec<Pin> {
    vec![
        ISO_DATES,
        PLAIN_INTERVALS,
        EXACT_FLOATS,
        HEX_BYTES,
        in_zone(zone),
    ]
}

pub fn in_zone(zone: &str) -> Pin {
    ("TimeZone", zone.to_owned().into())
}

#[derive(Clone, Default)]
pub struct Settings {
    /// The caller's value of each of [`NAMES`].
    pub own: Vec<String>,
    /// The role that every statement is to run as, if not the caller.
    pub role: Option<Pin>,
    pinned: Vec<Pin>,
}

impl Settings {
    pub fn pinned(&self) -> Vec<Pin> {
        self.pinned.clone()
    }

    /// After the end of a transaction, which takes every pin with it.
    pub fn forget_pins(&mut self) {
        self.pinned.clear();
    }

    fn changes<'a>(&'a self, pins: &'a [Pin]) -> impl Iterator<Item = (&'static str, &'a str)> {
        NAMES
            .into_iter()
            .zip(&self.own)
            .filter_map(move |(name, own)| {
                let value = |pins: &'a [Pin], role: &'a Option<Pin>| {
                    role.iter()
                        .chain(pins)
                        .find(|it| it.0 == name)
                        .map_or(own.as_str(), |it| &it.1)
                };
                Some((name, value(pins, &self.role)))
                    .filter(|(_, wanted)| *wanted != value(&self.pinned, &None))
            })
    }

    pub fn differ_from(&self, pins: &[Pin]) -> bool {
        self.changes(pins).next().is_some()
    }

    /// The statement that puts exactly these pins in force, if they are not.
    pub fn change_to(&mut self, pins: &[Pin]) -> Option<String> {
        let set =
            |(name, value)| format!("pg_catalog.set_config('{name}', {}, true)", literal(value));
        let calls = sql::list(self.changes(pins).map(set));
        self.pinned = self.role.iter().chain(pins).cloned().collect();
        (!calls.is_empty()).then(|| format!("SELECT {calls}"))
    }
}
