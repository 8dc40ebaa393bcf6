//! The spec: what a user writes to describe a dimension.

mod choice;
pub mod document;
mod join;
mod keep_revisions;
mod layout;
mod link;
mod lookback;
mod parse;
#[cfg(feature = "schema")]
mod schema;
mod setting;
mod validate;

use serde::{Deserialize, Serialize};

pub use join::{JoinSpec, Joined, Picks};
pub use keep_revisions::KeepRevisions;
pub use layout::{Flag, FlagValues, Layout, Strategy, VersionId};
pub use link::{Early, LinkSpec, Unmatched};
pub use lookback::Lookback;
#[cfg(feature = "schema")]
pub use schema::json_schema;
pub use setting::{ColumnPairs, Literal, Markers, Setting};

use crate::data::error::Place;
use crate::data::time::Zone;
use choice::choice;
use document::Node;

/// How to load one slowly changing dimension.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The business key's columns.
    pub key: Vec<String>,
    /// The shape of the source.
    pub input: Input,
    /// The source column that dates a row. Without it, rows are dated by the load's as_of.
    pub time: Option<String>,
    /// Columns that order one key's rows at the same time. The last wins.
    pub tie_break: Vec<String>,
    /// For changes: columns that give a row's place in its source's log. Rows follow that, and not their times.
    pub position: Vec<String>,
    /// What counts as a change that opens a version.
    pub detect: Detect,
    /// Type 2: a change opens a version. By default, every column not named elsewhere.
    pub track: Option<Vec<String>>,
    /// Type 1: the key's newest value is written to all its versions.
    pub overwrite: Vec<String>,
    /// Each version holds the last value seen during it.
    pub overwrite_current: Vec<String>,
    /// Stored when a version opens, and never compared.
    pub untracked: Vec<String>,
    /// Type 0: a change is an error.
    pub fixed: Vec<String>,
    /// Not loaded.
    pub ignore: Vec<String>,
    /// The role of unnamed columns once track is given. By default, overwrite_current.
    pub others: Option<Others>,
    /// Type 3, as new_column: column. Holds the last different value.
    pub previous: ColumnPairs,
    /// Type 6, as new_column: column. Holds the key's newest value on every version.
    pub latest: ColumnPairs,
    /// What happens to a key that is absent from the source.
    pub missing: Missing,
    /// Columns whose values in the source bound which keys can be missing.
    pub scope: Vec<String>,
    /// Refuse a load that closes a larger share of the open keys. 1 allows anything.
    pub max_missing_fraction: Option<f64>,
    /// Refuse a load that changes a larger share of the open keys.
    pub max_changed_fraction: Option<f64>,
    /// Set aside up to this many bad rows, and leave their keys as they are. More refuse the load.
    pub max_rejects: u32,
    /// The column that marks a row as a deletion.
    pub deleted: Setting<Deleted>,
    /// For changes: a value, or null, that means "as before".
    #[serde(deserialize_with = "setting::present")]
    pub unchanged_marker: Option<Literal>,
    /// For changes, as column: value. That column's own "as before", in place of unchanged_marker.
    pub unchanged_markers: Markers,
    /// What to do with input that contradicts stored history. By default splice for changes, else error.
    pub late: Option<Late>,
    /// For changes: which of a key's rows a load takes.
    pub per_load: PerLoad,
    /// A source column: read only rows from its greatest value so far on.
    pub watermark: Option<String>,
    /// Read this much further back than the watermark: a number, or a span such as 2 hours.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Literal>"))]
    pub lookback: Option<String>,
    /// For sightings: the relations to read.
    pub sources: Vec<Source>,
    /// For sightings: rows dated outside this range, such as ghost records, are left out.
    pub time_range: Option<TimeRange>,
    /// Whether a key may be NULL.
    pub null_keys: NullKeys,
    /// What to do with a source column that the target lacks.
    pub new_columns: NewColumns,
    /// As new_name: old_name. Renames the target's column, unless that is done.
    pub renamed: ColumnPairs,
    /// A self-reference to the current version of another member.
    pub parent: Option<Parent>,
    /// How many loads can be undone. By default 7.
    pub undo_loads: Option<u32>,
    /// Keep what the table said before: all, or for an age such as 400 days. By default, only while undo needs it.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Literal>"))]
    pub keep_revisions: Option<String>,
    /// Used wherever a zoned and a zoneless time meet. By default UTC.
    pub time_zone: Option<String>,
    /// As an override, once, when the formula of the detect hash changes: compare values and store the new hashes.
    pub rehash: bool,
    /// Keep the view TARGET_current, and the functions TARGET_as_of and TARGET_known_at.
    pub readers: Setting<Readers>,
    /// The bookkeeping columns.
    pub layout: Layout,
    #[serde(skip)]
    written: Written,
}

/// The spec as it was written, which has no bearing on what it means.
#[derive(Clone, Debug, Default)]
struct Written(Option<Node>);

impl PartialEq for Written {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

choice!(Input {
    /// One row per key: the state as of the load.
    Snapshot,
    /// Many snapshots, told apart by time.
    StackedSnapshots,
    /// Any number of dated rows per key, in any order.
    Changes,
    /// One prepared row per version, upserted in place.
    Versions,
    /// Appearances of a key, appended once each.
    Sightings,
});
choice!(Others {
    OverwriteCurrent,
    Track,
    Overwrite,
    Untracked,
    Fixed,
    Ignore
});
choice!(Missing {
    Keep,
    Close,
    Tombstone,
    Delete
});
choice!(When { NotNull });
choice!(Ending { Close, Tombstone });
choice!(Late {
    Error,
    Skip,
    Splice
});
choice!(PerLoad { All, Latest });
choice!(NullKeys { Error, Allow });
choice!(NewColumns {
    /// Add it. A row that brings a value is a change.
    Add,
    /// Add it, and write that load's values into the open versions.
    Fill,
    Ignore,
    Error,
});

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Detect {
    /// A tracked column differs.
    #[default]
    Values,
    /// The row's time is later than the stored one.
    Time,
    /// The hash in this source column differs.
    Hash(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Deleted {
    pub column: String,
    /// The value that marks a deletion. By default, true.
    #[serde(default, deserialize_with = "setting::present")]
    pub value: Option<Literal>,
    /// With not_null, any value marks a deletion, as in a column deleted_at.
    #[serde(default)]
    pub when: Option<When>,
    /// Whether a deletion only closes the version, or also opens one marked deleted.
    #[serde(default, rename = "as")]
    pub ending: Ending,
}

impl From<String> for Deleted {
    fn from(column: String) -> Self {
        Self {
            column,
            value: None,
            when: None,
            ending: Ending::Close,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// The relation to read.
    pub name: String,
    /// What this source calls the key's columns.
    #[serde(default)]
    pub key: Vec<String>,
    /// Text stored as each row's record source. Of several LIKE patterns, the first that the row's own matches.
    #[serde(default)]
    pub record_source: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TimeRange {
    /// The earliest time to load.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Literal>"))]
    pub from: Option<String>,
    /// The first time not to load.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Literal>"))]
    pub to: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Parent {
    /// The column that gets the parent's current surrogate key.
    pub column: String,
    /// The source columns that hold the parent's business key.
    pub key: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Readers {
    /// The name of the view of the live versions.
    pub current: Option<String>,
    /// The name of the function that gives the versions of a time.
    pub as_of: Option<String>,
    /// The name of the function that gives the table as it stood at a clock.
    pub known_at: Option<String>,
}

/// One name cannot serve both, so this is refused as empty names are.
impl From<String> for Readers {
    fn from(_: String) -> Self {
        Self {
            current: Some(String::new()),
            ..Self::default()
        }
    }
}

/// The columns that one setting, such as `track`, gives a role.
pub(crate) struct RoleList<'a> {
    pub setting: &'static str,
    pub columns: &'a [String],
    pub role: Others,
}

/// The names of the columns that a view adds to the stored ones.
#[derive(Clone, Copy)]
pub struct ViewInterval<'a> {
    pub start: &'a str,
    pub end: Option<&'a str>,
}

impl Spec {
    /// Where a setting, such as `track[1]`, was written.
    pub fn place(&self, path: &str) -> Option<&Place> {
        let place = self.written.0.as_ref()?.place_of(path);
        (!place.path.is_empty()).then_some(place)
    }

    pub fn late(&self) -> Late {
        self.late.unwrap_or(if self.input == Input::Changes {
            Late::Splice
        } else {
            Late::Error
        })
    }

    pub fn undo_loads(&self) -> usize {
        self.undo_loads.unwrap_or(7) as usize
    }

    pub fn keep_revisions(&self) -> KeepRevisions {
        let text = self.keep_revisions.as_deref();
        text.and_then(KeepRevisions::parse).unwrap_or_default()
    }

    pub fn zone_name(&self) -> &str {
        self.time_zone.as_deref().unwrap_or("UTC")
    }

    pub fn zone(&self) -> Zone {
        self.time_zone
            .as_deref()
            .and_then(Zone::named)
            .unwrap_or(Zone::UTC)
    }

    /// False for `track: []`.
    pub fn keeps_history(&self) -> bool {
        self.track.as_ref().is_none_or(|track| !track.is_empty())
            || self.others == Some(Others::Track)
    }

    pub fn is_snapshot(&self) -> bool {
        matches!(self.input, Input::Snapshot | Input::StackedSnapshots)
    }

    /// Whether the rules decide each version's start and end, which otherwise the source brings.
    pub fn derives_intervals(&self) -> bool {
        !matches!(self.input, Input::Versions | Input::Sightings)
    }

    /// How a key ends when it is absent from a snapshot.
    pub fn missing_ending(&self) -> Option<Ending> {
        match self.missing {
            Missing::Close => Some(Ending::Close),
            Missing::Tombstone => Some(Ending::Tombstone),
            Missing::Keep | Missing::Delete => None,
        }
    }

    /// Whether a missing key or a deleted row can end this way.
    pub fn can_end(&self, ending: Ending) -> bool {
        self.missing_ending() == Some(ending)
            || self.deleted.given().is_some_and(|it| it.ending == ending)
    }

    /// The names of the start and end that a view adds, under `layout.table_suffix`.
    pub fn view_interval(&self) -> Option<ViewInterval<'_>> {
        let layout = &self.layout;
        layout.table_suffix.as_ref()?;
        let start = layout
            .valid_from
            .given()
            .map_or("valid_from", String::as_str);
        let end = layout.valid_to.given().map_or("valid_to", String::as_str);
        let end = Some(end).filter(|_| !layout.valid_to.is_off());
        Some(ViewInterval { start, end })
    }

    /// The key's columns, as the first source calls them.
    pub fn source_key(&self) -> &[String] {
        let own = self.sources.first().map(|it| &it.key);
        own.filter(|it| !it.is_empty()).unwrap_or(&self.key)
    }

    /// Every name that it has for a source's column.
    pub fn source_columns(&self) -> Vec<&str> {
        let lists = [
            self.source_key(),
            &self.tie_break,
            &self.position,
            &self.scope,
        ];
        let lists = lists
            .into_iter()
            .chain(self.role_lists().map(|it| it.columns));
        let hash = match &self.detect {
            Detect::Hash(name) => Some(name),
            _ => None,
        };
        (lists.flatten())
            .chain(&self.time)
            .chain(&self.watermark)
            .chain(hash)
            .chain(self.deleted.given().map(|it| &it.column))
            .chain(self.parent.iter().flat_map(|it| &it.key))
            .chain(self.previous.values().chain(self.latest.values()))
            .chain(self.unchanged_markers.keys().chain(self.renamed.keys()))
            .map(String::as_str)
            .collect()
    }

    /// Each list of columns that gives a role.
    pub(crate) fn role_lists(&self) -> [RoleList<'_>; 6] {
        let list = |setting, columns, role| RoleList {
            setting,
            columns,
            role,
        };
        let track = self.track.as_deref().unwrap_or_default();
        [
            list("track", track, Others::Track),
            list("overwrite", &self.overwrite, Others::Overwrite),
            list(
                "overwrite_current",
                &self.overwrite_current,
                Others::OverwriteCurrent,
            ),
            list("untracked", &self.untracked, Others::Untracked),
            list("fixed", &self.fixed, Others::Fixed),
            list("ignore", &self.ignore, Others::Ignore),
        ]
    }
}
