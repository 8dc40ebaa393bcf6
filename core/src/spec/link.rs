//! How a fact table is linked to a dimension.

use serde::{Deserialize, Serialize};

use super::choice::choice;
use super::document::{self, Mistake, Node};
use crate::{Code, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinkSpec {
    /// The fact's columns, in the order of the dimension's key. By default, those of the same names.
    pub key: Vec<String>,
    /// The fact's time. Without it, a fact takes the open version.
    pub time: Option<String>,
    /// The fact's column that gets the surrogate key.
    pub column: String,
    pub early: Early,
    pub unmatched: Unmatched,
}

choice!(Early {
    /// A fact older than its key's first version has none.
    Unmatched,
    /// It takes that version.
    First,
});
choice!(Unmatched {
    Empty,
    /// The fact points at the unknown member.
    Unknown,
    Error,
    /// A key that has no version at all gets an inferred member.
    Infer,
});

impl LinkSpec {
    /// Reads YAML or JSON. Fails with every mistake in it.
    pub fn parse(text: &str) -> Result<Self> {
        Self::read(text).map_err(|it| document::refusal(Code::InvalidSpec, "link's spec", &it))
    }

    pub fn mistakes(text: &str) -> Vec<Mistake> {
        Self::read(text).err().unwrap_or_default()
    }

    fn read(text: &str) -> std::result::Result<Self, Vec<Mistake>> {
        let root = Node::parse(text).map_err(|mistake| vec![mistake])?;
        let (spec, mut mistakes) = document::read::<Self>(&root);
        let Some(spec) = spec.filter(|_| mistakes.is_empty()) else {
            return Err(mistakes);
        };
        let mut refuse = |when: bool, path: &str, message: &str| {
            mistakes.extend(when.then(|| root.mistake_at(path, message)));
        };
        refuse(
            spec.column.is_empty(),
            "column",
            "\"column\" is required: name the fact's column that gets the surrogate key",
        );
        refuse(
            spec.early == Early::First && spec.time.is_none(),
            "early",
            "early: first needs time, the column that dates each fact",
        );
        if mistakes.is_empty() {
            Ok(spec)
        } else {
            Err(mistakes)
        }
    }
}
