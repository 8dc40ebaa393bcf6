//! A spec bound to the columns of a source and a target.
//!
//! Everything after this works by position in [`Binding::columns`]: the target's columns in table
//! order, then source columns that are read but not stored, then the event log's own.

mod bookkeeping;
mod era;
mod evolve;
mod names;
mod place;
mod rename;
mod resolve;
mod roles;

use serde::{Deserialize, Serialize};

use crate::spec::{Detect, Input, Setting, Strategy};
use crate::state::{Shape, State, StoredEra};
use crate::time::{Axis, Time, Zone};
use crate::{Field, Result, Spec, SqlType, Value};

pub use era::Era;
pub use names::{feeds, find};
pub use rename::Rename;
use rename::Renamed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Key,
    Track,
    Overwrite,
    OverwriteCurrent,
    Untracked,
    Fixed,
    Previous,
    Latest,
    Parent,
    VersionId,
    ValidFrom,
    ValidTo,
    IsCurrent,
    IsDeleted,
    RowHash,
    SourceTime,
    FirstRunId,
    LastRunId,
    ExpiredRunId,
    InsertedAt,
    UpdatedAt,
    SourceName,
    /// In the target, but none of a load's business.
    Unmanaged,
    /// In the target, and computed by the database.
    Generated,
    /// Read from the source, but not stored in the target.
    Input,
    /// The event log's own.
    Event,
}

impl Column {
    fn new(name: &str, ty: SqlType, role: Role) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            role,
            source: None,
            change: None,
            labels: Vec::new(),
        }
    }

    /// A column that a source's field feeds.
    fn fed_by(field: &Field, role: Role) -> Self {
        Self {
            source: Some(field.clone()),
            labels: field.labels.clone(),
            ..Self::new(&field.name, field.ty.clone(), role)
        }
    }
}

impl Role {
    /// Whether the column stores a source column other than the key.
    pub fn is_loaded(self) -> bool {
        matches!(
            self,
            Self::Track | Self::Overwrite | Self::OverwriteCurrent | Self::Untracked | Self::Fixed
        )
    }

    /// Whether loads write the column.
    pub fn is_managed(self) -> bool {
        !matches!(
            self,
            Self::Unmanaged | Self::Generated | Self::Input | Self::Event
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub ty: SqlType,
    pub role: Role,
    /// The source column that feeds it.
    pub source: Option<Field>,
    pub change: Option<SchemaChange>,
    /// See [`Field::labels`].
    pub labels: Vec<String>,
}

/// What the host must do to a target's column before the load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaChange {
    Add,
    /// Change its type to the source column's, which loses nothing.
    Widen,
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

/// The rows that a key has beside its versions: the events of a feed, or a snapshot's notes.
#[derive(Clone, Debug)]
pub struct Log {
    /// Every column that it stores.
    pub columns: Vec<usize>,
    pub time: usize,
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
pub struct Follower {
    pub column: usize,
    pub of: usize,
}

#[derive(Clone, Debug)]
pub struct Parent {
    pub column: usize,
    pub key: Vec<usize>,
}

/// How this load differs from the last one (rule 10).
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// The era of the last load.
    pub last_era: u32,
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
    /// The `fixed` ones of those. Their NULL was never a value, so the first that comes fills it.
    pub fillable: Vec<usize>,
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
    /// What orders a key's events within one instant: `time`, then `tie_break`.
    pub order: Vec<usize>,
    pub loaded: Vec<usize>,
    /// The columns of the row hash.
    pub compared: Vec<usize>,
    /// A difference in these opens a version.
    pub opens: Vec<usize>,
    pub overwrite: Vec<usize>,
    /// `overwrite` and `overwrite_current`.
    pub in_place: Vec<usize>,
    pub fixed: Vec<usize>,
    /// Two source rows that agree in these are exact duplicates.
    pub identity: Vec<usize>,
    /// What a version takes from its rows: the loaded columns and their followers.
    pub data: Vec<usize>,
    pub managed: Vec<usize>,
    pub unmanaged: Vec<usize>,
    pub previous: Vec<Follower>,
    pub latest: Vec<Follower>,
    pub parent: Option<Parent>,
    pub scope: Vec<usize>,
    /// The column, and the value, that mark a source row as a deletion.
    pub deleted: Option<(usize, Value)>,
    /// The `unchanged_marker`, in each column whose type can hold it.
    pub unchanged_markers: Vec<(usize, Value)>,
    pub watermark: Option<usize>,
    pub marks: Marks,
    pub log: Option<Log>,
    pub open_end: Option<Time>,
    /// An end at or past this is open.
    pub open_from: Time,
    pub first_valid_from: Option<Time>,
    /// Sightings outside it are left out.
    pub time_range: std::ops::Range<Time>,
    pub transition: Transition,
    pub renames: Vec<Rename>,
    /// The last is this load's. Only a change feed keeps the earlier ones.
    pub eras: Vec<Era>,
    stored_eras: Vec<StoredEra>,
}

impl Binding {
    /// Binds for a load. `target` is `None` if the load is to create it.
    pub fn new(
        spec: Spec,
        source: &[Field],
        target: Option<&[Field]>,
        state: &State,
    ) -> Result<Self> {
        let source = &names::rename_source_key(&spec, source)?;
        let Some(target) = target else {
            let mut binding = Self::bind(spec, source, None, Purpose::Load)?;
            binding.transition.is_new_shape = true;
            return resolve::with_log(binding, None);
        };
        let last = state
            .shape
            .clone()
            .map(|last| evolve::upgraded(last, &spec));
        let renamed = Renamed::follow(&spec, source, target, last.as_ref())?;
        renamed.refuse_reuse(&spec, source)?;
        let mut binding = Self::bind(spec, source, Some(&renamed), Purpose::Load)?;
        binding.enter_era(renamed.last.as_ref(), state.newest);
        evolve::follow(&mut binding, source, renamed.last.as_ref())?;
        resolve::with_log(binding, last.as_ref())
    }

    /// Binds to a target alone, to check, repair or erase. It asks for no schema change.
    pub fn of_target(spec: Spec, target: &[Field], last: Option<&Shape>) -> Result<Self> {
        let last = last.cloned().map(|last| evolve::upgraded(last, &spec));
        // A spec may use a column's new name before any load has renamed it, or its old name afterwards.
        Renamed::follow(&spec, &[], target, last.as_ref())
            .and_then(|renamed| Self::inspect(spec.clone(), &renamed))
            .or_else(|error| Self::of_last_load(spec, target, last.as_ref()).map_err(|_| error))
    }

    /// Like [`Binding::of_target`], but keeps to the names of the last load.
    pub fn of_last_load(spec: Spec, target: &[Field], last: Option<&Shape>) -> Result<Self> {
        let last = last.cloned().map(|last| evolve::upgraded(last, &spec));
        let renamed = Renamed::as_known(&spec, target, last.as_ref());
        Self::inspect(spec, &renamed)
    }

    fn inspect(mut spec: Spec, renamed: &Renamed) -> Result<Self> {
        // A table that is yet to be taken over may lack the column that `detect` will go by.
        let stamp = match &spec.detect {
            Detect::Values => None,
            Detect::Time => spec.time.as_ref(),
            Detect::Hash(column) => Some(column),
        };
        if stamp.is_some_and(|name| matches!(names::find_field(name, &renamed.target), Ok(None))) {
            (spec.detect, spec.layout.row_hash) = (Detect::Values, Setting::Off);
        }
        let source = roles::implied_source(&spec, &renamed.target, renamed.last.as_ref());
        let mut binding = Self::bind(spec, &source, Some(renamed), Purpose::Inspect)?;
        if let Some(last) = renamed
            .last
            .as_ref()
            .filter(|it| it.input == binding.spec.input)
        {
            binding.set_eras(last.eras.clone());
        }
        resolve::with_log(binding, renamed.last.as_ref())
    }

    fn bind(
        spec: Spec,
        source: &[Field],
        target: Option<&Renamed>,
        purpose: Purpose,
    ) -> Result<Self> {
        let (fields, last) = (
            target.map(|it| &it.target[..]),
            target.and_then(|it| it.last.as_ref()),
        );
        let loaded = roles::assign(&spec, source, fields, last)?;
        let wanted = bookkeeping::surround(&spec, source, loaded)?;
        let columns = match fields {
            Some(fields) => place::in_target(&spec, wanted, fields, last, purpose)?,
            None => place::in_new_target(&spec, wanted)?,
        };
        let mut binding = resolve::positions(spec, source, columns)?;
        binding.renames = target.map(|it| it.renames.clone()).unwrap_or_default();
        binding.set_eras(vec![binding.first_era()]);
        Ok(binding)
    }

    /// A column's name in the target, as the call found that. `None` if the load adds it.
    pub fn stored_name(&self, column: usize) -> Option<&str> {
        self.earlier_name(column, |rename| &rename.stored)
    }

    /// Likewise in the log.
    pub fn logged_name(&self, column: usize) -> Option<&str> {
        self.earlier_name(column, |rename| &rename.known)
    }

    fn earlier_name(&self, column: usize, pick: fn(&Rename) -> &String) -> Option<&str> {
        let column = &self.columns[column];
        let rename = self.renames.iter().find(|it| it.name == column.name);
        (column.change != Some(SchemaChange::Add))
            .then(|| rename.map_or(&column.name, pick).as_str())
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

    pub fn names(&self, columns: &[usize]) -> Vec<String> {
        columns
            .iter()
            .map(|&column| self.columns[column].name.clone())
            .collect()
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
        let own = self.columns[column].source.as_ref()?;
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

    /// Under which name [`crate::state::State::watermarks`] keeps a source's mark.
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Load,
    Inspect,
}

/// A column that the spec calls for, before it is looked up in the target.
struct Wanted {
    column: Column,
    if_absent: IfAbsent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum IfAbsent {
    Add,
    /// As `new_columns` says.
    Ask,
    /// Stored rows would have no value for it. Holds the path of its setting.
    Refuse(&'static str),
    /// Used if the target has it, and otherwise left out.
    Skip,
}
