//! The settings that a statement needs changed, for the transaction alone.
//!
//! The user's views and triggers run under the caller's own, but for those that a statement cannot do without.

use std::borrow::Cow;

use scd2_pg_store::sql::{self, literal};

/// A setting, and the value that it has for one statement.
#[derive(Clone, PartialEq, Eq)]
pub struct PinnedSetting {
    name: &'static str,
    value: Cow<'static, str>,
}

const fn pin(name: &'static str, value: &'static str) -> PinnedSetting {
    PinnedSetting {
        name,
        value: Cow::Borrowed(value),
    }
}

pub const ISO_DATES: PinnedSetting = pin("DateStyle", "ISO, YMD");
pub const PLAIN_INTERVALS: PinnedSetting = pin("IntervalStyle", "postgres");
pub const EXACT_FLOATS: PinnedSetting = pin("extra_float_digits", "1");
pub const HEX_BYTES: PinnedSetting = pin("bytea_output", "hex");
pub const PLAIN_MONEY: PinnedSetting = pin("lc_monetary", "C");
pub const CATALOG_PATH: PinnedSetting = pin("search_path", "pg_catalog, pg_temp");
pub const BARE_NAMES: PinnedSetting = pin("quote_all_identifiers", "off");
/// For the source, which may mean dates in any order.
pub const ISO_OUTPUT: PinnedSetting = pin("DateStyle", "ISO");

/// For a statement that runs none of the user's code.
pub const CATALOG: &[PinnedSetting] = &[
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
pub fn formats(zone: &str) -> Vec<PinnedSetting> {
    vec![
        ISO_DATES,
        PLAIN_INTERVALS,
        EXACT_FLOATS,
        HEX_BYTES,
        in_zone(zone),
    ]
}

pub fn in_zone(zone: &str) -> PinnedSetting {
    PinnedSetting {
        name: "TimeZone",
        value: zone.to_owned().into(),
    }
}

pub fn as_role(role: String) -> PinnedSetting {
    PinnedSetting {
        name: "role",
        value: role.into(),
    }
}

#[derive(Clone, Default)]
pub struct Settings {
    /// The caller's value of each of [`NAMES`].
    pub own: Vec<String>,
    /// The role that every statement is to run as, if not the caller.
    pub role: Option<PinnedSetting>,
    pinned: Vec<PinnedSetting>,
}

impl Settings {
    pub fn pinned(&self) -> Vec<PinnedSetting> {
        self.pinned.clone()
    }

    pub fn own_value(&self, name: &str) -> Option<String> {
        let position = NAMES.iter().position(|it| *it == name)?;
        self.own.get(position).cloned()
    }

    /// After the end of a transaction, which takes every pin with it.
    pub fn forget_pins(&mut self) {
        self.pinned.clear();
    }

    fn changes<'a>(
        &'a self,
        pins: &'a [PinnedSetting],
    ) -> impl Iterator<Item = (&'static str, &'a str)> {
        NAMES
            .into_iter()
            .zip(&self.own)
            .filter_map(move |(name, own)| {
                let value = |pins: &'a [PinnedSetting], role: &'a Option<PinnedSetting>| {
                    role.iter()
                        .chain(pins)
                        .find(|it| it.name == name)
                        .map_or(own.as_str(), |it| &it.value)
                };
                Some((name, value(pins, &self.role)))
                    .filter(|(_, wanted)| *wanted != value(&self.pinned, &None))
            })
    }

    pub fn differ_from(&self, pins: &[PinnedSetting]) -> bool {
        self.changes(pins).next().is_some()
    }

    /// The statement that puts exactly these pins in force, if they are not.
    pub fn change_to(&mut self, pins: &[PinnedSetting]) -> Option<String> {
        let set =
            |(name, value)| format!("pg_catalog.set_config('{name}', {}, true)", literal(value));
        let calls = sql::list(self.changes(pins).map(set));
        self.pinned = self.role.iter().chain(pins).cloned().collect();
        (!calls.is_empty()).then(|| format!("SELECT {calls}"))
    }
}
