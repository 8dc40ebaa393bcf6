//! A spec bound to the columns of a source and a target.
//!
//! Everything after this works by position in [`Binding::columns`]: the target's columns in table
//! order, then source columns that are read but not stored, then the event log's own, then the revisions'.

mod bind;
mod bookkeeping;
mod column;
mod evolve;
mod lacking;
mod lineage;
mod log;
mod names;
mod outside;
mod place;
mod rename;
mod resolve;
mod revisions;
mod roles;
pub mod state;
mod succession;

pub use column::{Column, Role, SchemaChange};
pub use lacking::{Lacking, SourceColumns};
pub use lineage::{FormerName, Lineage};
pub use names::{feeds, find, loose_name};
pub use outside::{Destination, Outside};
pub use revisions::RevisionColumns;
pub use state::{NewName, Rename};

use crate::data::canonical;
use crate::data::time::{Axis, Time, Zone};
use crate::spec::{Flag, FlagValues, Input, Strategy};
use crate::{Spec, SqlType, Value};
use state::Shape;

/// What marks a source row as a deletion.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Deletion {
    pub column: usize,
    /// Canonical bytes. Without them, any value but NULL.
    pub mark: Option<Vec<u8>>,
}

impl Deletion {
    #[inline]
    pub fn is_marked(&self, cell: &[u8]) -> bool {
        (self.mark.as_ref()).map_or(!canonical::is_null(cell), |mark| cell == mark)
    }
}

/// Where the bookkeeping columns are.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub version_id: Option<usize>,
    /// The time column itself, where the source brings the versions or a view adds the interval.
    pub valid_from: usize,
    pub valid_to: Option<usize>,
    pub is_current: Option<usize>,
    pub is_deleted: Option<usize>,
    pub is_inferred: Option<usize>,
    pub row_hash: Option<usize>,
    pub source_time: Option<usize>,
    pub first_run_id: Option<usize>,
    pub last_run_id: Option<usize>,
    pub expired_run_id: Option<usize>,
    pub inserted_at: Option<usize>,
    pub updated_at: Option<usize>,
    pub record_source: Option<usize>,
    pub source_name: Option<usize>,
}

impl Marks {
    /// Whether a row says by itself if it is open, without its key's other versions.
    pub(crate) fn show_open(&self) -> bool {
        self.valid_to.or(self.is_current).is_some()
    }
}

/// The rows that a key has beside its versions: the events of a feed, or a snapshot's notes.
#[derive(Clone, Debug)]
pub struct Log {
    /// Every column that it stores.
    pub columns: Vec<usize>,
    pub time: usize,
    /// See [`Lineage::era`].
    pub era: usize,
    /// Absent for notes.
    pub event: Option<EventColumns>,
}

#[derive(Clone, Copy, Debug)]
pub struct EventColumns {
    pub kind: usize,
    pub pinned: usize,
    pub unchanged: usize,
}

/// A column worked out from another.
#[derive(Clone, Copy, Debug)]
pub struct DerivedColumn {
    pub column: usize,
    pub of: usize,
}

#[derive(Clone, Debug)]
pub struct ParentColumns {
    pub column: usize,
    pub key: Vec<usize>,
}

/// How this load differs from the last one (rule 10 of `docs/spec.md`).
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// The loaded columns that the last load did not load: new ones, and those that were ignored.
    pub new_columns: Vec<usize>,
    /// The time or hash that `detect` goes by has another meaning from this load on.
    pub restamps: bool,
    /// The columns, their roles or the layout are not what they were.
    pub is_new_shape: bool,
    /// The watermark is another column, so the marks so far mean nothing.
    pub is_new_watermark: bool,
    /// Every key's derived columns must be worked out anew.
    pub refresh: bool,
    /// Stored hashes cover the columns that this load compares.
    pub trusts_hashes: bool,
    /// Open versions are to get another `open_end`.
    pub moves_open_end: bool,
    /// The current flag is to get other values.
    pub rewrites_flag: bool,
    /// Columns first loaded, now or earlier, after some versions were stored.
    pub latecomers: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub spec: Spec,
    pub zone: Zone,
    pub axis: Axis,
    pub columns: Vec<Column>,
    /// How many of `columns` the target has.
    pub width: usize,
    pub key: Vec<usize>,
    pub time: Option<usize>,
    /// What orders a key's events: `time`, then `tie_break` or `position`.
    pub order: Vec<usize>,
    pub position: Vec<usize>,
    pub loaded: Vec<usize>,
    /// The columns of the row hash.
    pub compared: Vec<usize>,
    /// A difference in these opens a version.
    pub opens: Vec<usize>,
    /// The *stamp*: the time or hash column that `detect` goes by, unless it goes by the values.
    pub stamp: Option<usize>,
    /// The tracked columns, less the stamp.
    pub tracked: Vec<usize>,
    pub overwrite: Vec<usize>,
    /// `overwrite` and `overwrite_current`.
    pub in_place: Vec<usize>,
    pub fixed: Vec<usize>,
    /// Two source rows that agree in these are exact duplicates.
    pub identity: Vec<usize>,
    /// What a version takes from its rows: the loaded columns and those derived from them.
    pub data: Vec<usize>,
    pub managed: Vec<usize>,
    pub unmanaged: Vec<usize>,
    pub previous: Vec<DerivedColumn>,
    pub latest: Vec<DerivedColumn>,
    pub parent: Option<ParentColumns>,
    pub scope: Vec<usize>,
    pub deleted: Option<Deletion>,
    /// Each column's own marker, or else the `unchanged_marker` where the column's type can hold it.
    pub unchanged_markers: Vec<(usize, Value)>,
    pub watermark: Option<usize>,
    pub marks: Marks,
    pub log: Option<Log>,
    pub revision_columns: RevisionColumns,
    pub open_end: Option<Time>,
    /// An end at or past this is open.
    pub open_from: Time,
    pub first_valid_from: Option<Time>,
    /// Sightings outside it are left out.
    pub time_range: std::ops::Range<Time>,
    /// See [`state::State::horizon`].
    pub horizon: Option<Time>,
    /// See [`state::State::early_starts`].
    pub early_starts: Vec<Time>,
    pub transition: Transition,
    pub renames: Vec<Rename>,
    pub lacking: Vec<Lacking>,
    pub lineage: Lineage,
}

impl Binding {
    /// A column's name in the target, as the call found that. `None` if the load adds it.
    pub fn stored_name(&self, column: usize) -> Option<&str> {
        self.earlier_name(column, |rename| &rename.stored)
    }

    /// A column's name in the log, which is that of the last load. `None` if the load adds it.
    pub fn logged_name(&self, column: usize) -> Option<&str> {
        self.earlier_name(column, |rename| &rename.known)
    }

    fn earlier_name(&self, column: usize, pick: fn(&Rename) -> &String) -> Option<&str> {
        let column = &self.columns[column];
        let rename = self.renames.iter().find(|it| it.name == column.name);
        (column.change != Some(SchemaChange::Add))
            .then(|| rename.map_or(&column.name, pick).as_str())
    }

    /// What a load must rename in the companions.
    pub fn renames_in_companions(&self) -> Vec<NewName> {
        let renames = self.renames.iter();
        renames
            .map(|it| NewName::new(&it.known, &it.name))
            .collect()
    }

    /// What a column was called in an era. See [`Lineage::era`].
    pub(crate) fn name_in(&self, column: usize, era: u32) -> &str {
        self.lineage.name_in(&self.columns[column].name, era)
    }

    /// The log's columns, if it is a change feed's.
    pub fn event_log(&self) -> Option<(&Log, EventColumns)> {
        self.log.as_ref().and_then(|log| Some((log, log.event?)))
    }

    /// Every column that the log stores, if there is one.
    pub(crate) fn logged(&self) -> Vec<usize> {
        self.log
            .iter()
            .flat_map(|log| log.columns.clone())
            .collect()
    }

    /// Takes the high date of an earlier layout for open too.
    pub(crate) fn accept_open_end(&mut self, earlier: Option<&Shape>) {
        if let Some(end) = earlier.and_then(|shape| shape.open_end) {
            self.open_from = self.open_from.min(self.axis.earliest_spelling(end));
        }
    }

    pub fn target_columns(&self) -> &[Column] {
        &self.columns[..self.width]
    }

    /// The target's columns that can be read back and written again.
    pub fn writable(&self) -> Vec<usize> {
        (0..self.width)
            .filter(|&column| self.columns[column].role != Role::Generated)
            .collect()
    }

    /// The columns that a source row brings.
    pub fn carried(&self) -> Vec<usize> {
        Vec::from_iter((0..self.columns.len()).filter(|&it| self.columns[it].source.is_some()))
    }

    pub fn names(&self, columns: &[usize]) -> Vec<String> {
        columns
            .iter()
            .map(|&column| self.columns[column].name.clone())
            .collect()
    }

    /// The instant that a cell's canonical bytes hold, on the target's axis.
    #[inline]
    pub fn read_time(&self, cell: &[u8]) -> Option<Time> {
        self.axis.read(cell, &self.zone)
    }

    pub fn show_time(&self, time: Time) -> String {
        self.axis.sql_text(time, &self.zone)
    }

    /// The column of stored hashes, if they are this load's.
    pub fn trusted_hash(&self) -> Option<usize> {
        let is_trusted = |&column: &usize| {
            self.transition.trusts_hashes && self.columns[column].ty == SqlType::Uuid
        };
        self.marks.row_hash.filter(is_trusted)
    }

    /// The surrogate key's column, if it comes from a sequence.
    pub fn sequence_column(&self) -> Option<usize> {
        self.marks
            .version_id
            .filter(|_| self.spec.layout.strategy() == Strategy::Sequence)
    }

    /// The surrogate key's column, if no two versions can share a value.
    pub fn primary_key(&self) -> Option<usize> {
        let unique = matches!(
            self.spec.layout.strategy(),
            Strategy::Sequence | Strategy::Hash
        );
        self.marks.version_id.filter(|_| unique)
    }

    /// The text of a flag column's values for yes and no.
    pub fn flag_values(&self, column: usize) -> FlagValues<'_> {
        let layout = &self.spec.layout;
        let setting = match Some(column) {
            it if it == self.marks.is_current => &layout.is_current,
            it if it == self.marks.is_deleted => &layout.is_deleted,
            _ => &layout.is_inferred,
        };
        let plain = match self.columns[column].ty.is_number() {
            true => FlagValues {
                yes: "1",
                no: Some("0"),
            },
            false => FlagValues {
                yes: "true",
                no: Some("false"),
            },
        };
        let given = setting.given();
        (given.filter(|it| it.true_value.is_some() || it.false_value.is_some()))
            .map_or(plain, Flag::values)
    }

    /// The columns that say which version a row is, and when it holds.
    pub fn outline(&self) -> Vec<usize> {
        let Marks {
            version_id,
            valid_from,
            valid_to,
            is_current,
            is_deleted,
            ..
        } = self.marks;
        let marks = [
            version_id,
            Some(valid_from),
            valid_to,
            is_current,
            is_deleted,
        ];
        self.key
            .iter()
            .copied()
            .chain(marks.into_iter().flatten())
            .collect()
    }

    /// The columns that tell a target's rows apart.
    pub fn address(&self) -> Vec<usize> {
        let others = [Some(self.marks.valid_from), self.marks.record_source];
        self.key
            .iter()
            .copied()
            .chain(others.into_iter().flatten())
            .collect()
    }

    /// The source column of a listed source (by its place in `sources`) that feeds a column.
    pub fn source_name(&self, source: usize, column: usize) -> Option<&str> {
        let own = (self.columns[column].source.as_ref()).filter(|_| !self.lacks(column))?;
        let listed = self.spec.sources.get(source);
        if Some(column) == self.marks.record_source
            && listed.is_some_and(|it| it.record_source.len() == 1)
        {
            return None;
        }
        let renamed = listed.zip(self.key.iter().position(|&key| key == column));
        Some(
            renamed
                .and_then(|(listed, part)| listed.key.get(part))
                .unwrap_or(&own.name),
        )
    }

    /// Whether `watermark` and `time` name the same column of the source.
    pub(crate) fn is_watermark_the_time(&self) -> bool {
        let source = |column: Option<usize>| column.map(|it| &self.columns[it].source);
        source(self.watermark) == source(self.time)
    }

    /// Under which name [`state::State::watermarks`] keeps a source's mark.
    pub fn watermark_name(&self, source: usize) -> String {
        match self.spec.sources.get(source) {
            Some(listed) if self.spec.input == Input::Sightings => {
                [std::slice::from_ref(&listed.name), &listed.key]
                    .concat()
                    .join(" ")
            }
            _ => String::new(),
        }
    }
}
