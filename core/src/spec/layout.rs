//! The `layout` part of a spec.

use serde::Deserialize;

use super::choice::choice;
use super::setting::{self, Literal, Setting};

/// The bookkeeping columns. Each takes another name, or false to leave it out.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    /// The surrogate key.
    pub version_id: Setting<VersionId>,
    /// When a version starts.
    pub valid_from: Setting<String>,
    /// When a version ends.
    pub valid_to: Setting<String>,
    /// Marks the open version.
    pub is_current: Setting<Flag>,
    /// Marks a tombstone. Present by default where tombstones are made.
    pub is_deleted: Setting<Flag>,
    /// Marks an inferred member, which a fact named before any source row did.
    pub is_inferred: Setting<Flag>,
    /// The hash of the compared columns.
    pub row_hash: Setting<String>,
    /// A high date, or infinity, in place of NULL as an open version's end.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Literal>"))]
    pub open_end: Option<String>,
    /// A fixed start for each key's first version.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Literal>"))]
    pub first_valid_from: Option<String>,
    /// Store valid_to as one day, microsecond or step before the next start.
    pub inclusive_end: bool,
    /// The type of the time columns where there is no time. By default timestamptz.
    pub time_type: Option<String>,
    /// A column that copies each version's time.
    pub source_time: Setting<String>,
    /// The run that inserted the version.
    pub first_run_id: Setting<String>,
    /// The run that last changed the version.
    pub last_run_id: Setting<String>,
    /// The run in which the version stopped being current.
    pub expired_run_id: Setting<String>,
    /// When the version was inserted.
    pub inserted_at: Setting<String>,
    /// When the version was last changed.
    pub updated_at: Setting<String>,
    /// For sightings: the column that says where a row came from.
    pub record_source: Setting<String>,
    /// For sightings: a column for the name of the source relation, in upper case.
    pub source_name: Setting<String>,
    /// The order of a new target's columns. "*" stands for those not listed.
    pub order: Vec<String>,
    /// For changes: keep the versions, with no interval columns, in a table whose name has this suffix. The plain name is a view that adds them.
    pub table_suffix: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct VersionId {
    pub column: Option<String>,
    /// How the key is made.
    pub strategy: Strategy,
    /// The sequence to draw from. {table} stands for the target's name.
    pub sequence: Option<String>,
}

choice!(Strategy {
    /// The next number of a sequence.
    Sequence,
    /// A uuid: the row hash of the key and valid_from.
    Hash,
    /// The md5 of the key and the version's time as text, joined with |.
    Md5,
    /// The business key itself.
    Natural,
});

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Flag {
    pub column: Option<String>,
    /// Stored for yes. By default, true.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Literal>"))]
    pub true_value: Option<String>,
    /// Stored for no. By default false, or null beside another true_value.
    #[serde(deserialize_with = "setting::present")]
    pub false_value: Option<Literal>,
}

/// The text of what a flag's column stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlagValues<'a> {
    pub yes: &'a str,
    /// `None` is NULL.
    pub no: Option<&'a str>,
}

impl Flag {
    pub fn values(&self) -> FlagValues<'_> {
        let yes = self.true_value.as_deref().unwrap_or("true");
        let no = match &self.false_value {
            Some(no) => no.0.as_deref(),
            None => (yes == "true").then_some("false"),
        };
        FlagValues { yes, no }
    }
}

impl Setting<Flag> {
    /// Like [`Flag::values`], for a flag that may be left at its default.
    pub(crate) fn values(&self) -> FlagValues<'_> {
        let default = FlagValues {
            yes: "true",
            no: Some("false"),
        };
        self.given().map_or(default, Flag::values)
    }
}

impl From<String> for VersionId {
    fn from(column: String) -> Self {
        Self {
            column: Some(column),
            ..Self::default()
        }
    }
}

impl From<String> for Flag {
    fn from(column: String) -> Self {
        Self {
            column: Some(column),
            ..Self::default()
        }
    }
}

impl Layout {
    pub fn strategy(&self) -> Strategy {
        self.version_id
            .given()
            .map(|id| id.strategy)
            .unwrap_or_default()
    }

    pub fn sequence(&self) -> Option<&str> {
        self.version_id.given()?.sequence.as_deref()
    }
}
