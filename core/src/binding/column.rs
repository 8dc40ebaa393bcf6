//! A bound column, and the job that it has.

use serde::{Deserialize, Serialize};

use crate::{Field, SqlType};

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
    IsInferred,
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
    /// The event log's own, or the revisions'.
    Event,
}

impl Column {
    pub(super) fn new(name: &str, ty: SqlType, role: Role) -> Self {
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
    pub(super) fn fed_by(field: &Field, role: Role) -> Self {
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
    /// Change its type to the source column's, and fail unless every stored value comes through whole.
    Retype,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Load,
    Inspect,
}

/// A column that the spec calls for, before it is looked up in the target.
pub(super) struct Required {
    pub column: Column,
    pub if_absent: IfAbsent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfAbsent {
    Add,
    /// As `new_columns` says.
    Ask,
    /// Stored rows would have no value for it. Holds the path of its setting.
    Refuse(&'static str),
    /// Used if the target has it, and otherwise left out.
    Skip,
}
