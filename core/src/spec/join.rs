//! How several histories are joined into one.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use super::document::{self, Mistake, Node};
use crate::{Code, Result};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JoinSpec {
    /// The dimension whose key the join has.
    pub from: String,
    pub columns: Picks,
    pub join: Vec<Joined>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Joined {
    pub dimension: String,
    /// The columns that hold its key: of `from`, or as `dimension.column` of an earlier one. By default, the key of `from`.
    pub by: Vec<String>,
    pub columns: Picks,
    /// Where it has no version, the join has no row.
    pub required: bool,
}

/// A column, and its name in the join.
#[derive(Clone, Debug)]
pub struct Pick {
    pub column: String,
    pub alias: Option<String>,
}

/// Written as a name, as `{new_name: column}`, or as a list of either.
#[derive(Clone, Debug, Default)]
pub struct Picks(pub Vec<Pick>);

struct PicksVisitor;

impl<'de> Visitor<'de> for PicksVisitor {
    type Value = Vec<Pick>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of columns, or {new_name: column}")
    }

    fn visit_str<E>(self, name: &str) -> std::result::Result<Vec<Pick>, E> {
        Ok(vec![Pick {
            column: name.to_owned(),
            alias: None,
        }])
    }

    fn visit_seq<A: SeqAccess<'de>>(
        self,
        mut items: A,
    ) -> std::result::Result<Vec<Pick>, A::Error> {
        let mut all = Vec::new();
        while let Some(Picks(picks)) = items.next_element()? {
            all.extend(picks);
        }
        Ok(all)
    }

    fn visit_map<A: MapAccess<'de>>(
        self,
        mut entries: A,
    ) -> std::result::Result<Vec<Pick>, A::Error> {
        let mut all = Vec::new();
        while let Some((alias, column)) = entries.next_entry()? {
            all.push(Pick {
                column,
                alias: Some(alias),
            });
        }
        Ok(all)
    }
}

impl<'de> Deserialize<'de> for Picks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(PicksVisitor).map(Self)
    }
}

impl JoinSpec {
    const MOST_JOINED: usize = 20;

    /// Reads YAML or JSON. Fails with every mistake in it.
    pub fn parse(text: &str) -> Result<Self> {
        Self::read(text).map_err(|it| document::refusal(Code::InvalidSpec, "join's spec", &it))
    }

    pub fn mistakes(text: &str) -> Vec<Mistake> {
        Self::read(text).err().unwrap_or_default()
    }

    /// The names of its dimensions, `from` first.
    pub fn dimensions(&self) -> impl Iterator<Item = &str> {
        [&*self.from]
            .into_iter()
            .chain(self.join.iter().map(|it| &*it.dimension))
    }

    fn read(text: &str) -> std::result::Result<Self, Vec<Mistake>> {
        let root = Node::parse(text).map_err(|mistake| vec![mistake])?;
        let (spec, mut mistakes) = document::read::<Self>(&root);
        let Some(spec) = spec.filter(|_| mistakes.is_empty()) else {
            return Err(mistakes);
        };
        if spec.from.is_empty() {
            mistakes.push(root.mistake_at(
                "from",
                "\"from\" is required: name the dimension whose key the join has",
            ));
        }
        if spec.join.len() > Self::MOST_JOINED {
            mistakes.push(root.mistake_at(
                "join",
                format!("at most {} dimensions can be joined", Self::MOST_JOINED),
            ));
        }
        let entries = root
            .get("join")
            .map_or(&[][..], Node::items)
            .iter()
            .zip(&spec.join);
        let nameless = entries.filter(|(_, it)| it.dimension.is_empty());
        mistakes.extend(
            nameless.map(|(node, _)| Mistake::new(&node.place, "\"dimension\" is required")),
        );
        if mistakes.is_empty() {
            Ok(spec)
        } else {
            Err(mistakes)
        }
    }
}
