//! The shapes that several settings share.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, MapAccess, Visitor};

/// A column that can be left at its default, turned off with `false`, named, or described in full.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Setting<T> {
    #[default]
    Default,
    /// `true`: present, under its default name.
    On,
    Off,
    Given(T),
}

impl<T> Setting<T> {
    pub fn given(&self) -> Option<&T> {
        match self {
            Self::Given(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_off(&self) -> bool {
        matches!(self, Self::Off)
    }

    /// Whether the user asked for the column.
    pub fn is_asked(&self) -> bool {
        matches!(self, Self::On | Self::Given(_))
    }
}

impl<'de, T: Deserialize<'de> + From<String>> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SettingVisitor(PhantomData))
    }
}

struct SettingVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + From<String>> Visitor<'de> for SettingVisitor<T> {
    type Value = Setting<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a column name or false")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Setting::Default)
    }

    fn visit_bool<E>(self, on: bool) -> Result<Self::Value, E> {
        Ok(if on { Setting::On } else { Setting::Off })
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<Self::Value, E> {
        if ["no", "off", "yes", "on"]
            .iter()
            .any(|word| name.eq_ignore_ascii_case(word))
        {
            return Err(E::custom(format!(
                "\"{name}\" could be a name or a switch; write true or false"
            )));
        }
        Ok(Setting::Given(name.to_owned().into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Setting::Given)
    }
}

/// A constant, as text to be read as its column's type, or NULL.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Literal(pub Option<String>);

/// Tells a key set to null from a key left out.
pub(super) fn present<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Literal>, D::Error> {
    Literal::deserialize(deserializer).map(Some)
}

/// New names, each with the column that it follows or renames, in the order written.
pub type ColumnPairs = indexmap::IndexMap<String, String, xxhash_rust::xxh3::Xxh3DefaultBuilder>;

/// Columns, each with a constant.
pub type Markers = indexmap::IndexMap<String, Literal, xxhash_rust::xxh3::Xxh3DefaultBuilder>;
