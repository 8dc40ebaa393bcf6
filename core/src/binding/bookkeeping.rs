//! The columns that a spec adds to the source's.

use super::column::{IfAbsent, Required};
use super::names::{find_field, require};
use super::{Column, Role};
use crate::spec::{Ending, Flag, Input, Setting, Strategy};
use crate::{Code, Error, Field, Result, Spec, SqlType};

/// A column of `layout`, in the order of a new target.
struct LayoutColumn<'a> {
    path: &'static str,
    name: &'a str,
    role: Role,
    if_absent: IfAbsent,
}

fn marks(spec: &Spec) -> Vec<LayoutColumn<'_>> {
    let layout = &spec.layout;
    let versioned = spec.input != Input::Sightings;
    let intervals = spec.derives_intervals() && layout.table_suffix.is_none();
    let mut marks = Vec::new();
    let mut add = |path: &'static str, role, present: bool, name, if_absent| {
        let name = Option::unwrap_or(name, &path["layout.".len()..]);
        marks.extend(present.then_some(LayoutColumn {
            path,
            name,
            role,
            if_absent,
        }));
    };
    let id = &layout.version_id;
    let has_id = id.is_asked() || (versioned && !id.is_off());
    let path = "layout.version_id";
    add(
        path,
        Role::VersionId,
        has_id,
        id.given().and_then(|id| id.column.as_deref()),
        IfAbsent::Refuse(path),
    );
    for (path, role, setting) in [
        ("layout.valid_from", Role::ValidFrom, &layout.valid_from),
        ("layout.valid_to", Role::ValidTo, &layout.valid_to),
    ] {
        add(
            path,
            role,
            intervals && !setting.is_off(),
            given(setting),
            IfAbsent::Refuse(path),
        );
    }
    let (current, deleted) = (&layout.is_current, &layout.is_deleted);
    let has_current = spec.derives_intervals() && !current.is_off();
    add(
        "layout.is_current",
        Role::IsCurrent,
        has_current,
        flag_name(current),
        IfAbsent::Add,
    );
    // Tombstones made under an earlier spec still need their mark read.
    let if_absent = if deleted.is_asked() || spec.can_end(Ending::Tombstone) {
        IfAbsent::Add
    } else {
        IfAbsent::Skip
    };
    add(
        "layout.is_deleted",
        Role::IsDeleted,
        spec.derives_intervals() && !deleted.is_off(),
        flag_name(deleted),
        if_absent,
    );
    add(
        "layout.is_inferred",
        Role::IsInferred,
        layout.is_inferred.is_asked(),
        flag_name(&layout.is_inferred),
        IfAbsent::Add,
    );
    let hash = &layout.row_hash;
    add(
        "layout.row_hash",
        Role::RowHash,
        hash.is_asked() || (versioned && !hash.is_off()),
        given(hash),
        IfAbsent::Add,
    );
    for (path, role, setting) in [
        ("layout.source_name", Role::SourceName, &layout.source_name),
        ("layout.source_time", Role::SourceTime, &layout.source_time),
        (
            "layout.first_run_id",
            Role::FirstRunId,
            &layout.first_run_id,
        ),
        ("layout.last_run_id", Role::LastRunId, &layout.last_run_id),
        (
            "layout.expired_run_id",
            Role::ExpiredRunId,
            &layout.expired_run_id,
        ),
        ("layout.inserted_at", Role::InsertedAt, &layout.inserted_at),
        ("layout.updated_at", Role::UpdatedAt, &layout.updated_at),
    ] {
        add(
            path,
            role,
            setting.is_asked(),
            given(setting),
            IfAbsent::Add,
        );
    }
    marks
}

fn given(setting: &Setting<String>) -> Option<&str> {
    setting.given().map(String::as_str)
}

fn flag_name(setting: &Setting<Flag>) -> Option<&str> {
    setting.given()?.column.as_deref()
}

/// The names of the columns that are surely not the source's.
pub(super) fn names(spec: &Spec) -> Vec<&str> {
    let derived = spec
        .previous
        .keys()
        .chain(spec.latest.keys())
        .chain(spec.parent.as_ref().map(|it| &it.column));
    let marks = marks(spec)
        .into_iter()
        .filter(|mark| mark.if_absent != IfAbsent::Skip);
    marks
        .map(|mark| mark.name)
        .chain(derived.map(String::as_str))
        .collect()
}

pub(super) fn writes_every_record_source(spec: &Spec) -> bool {
    !spec.sources.is_empty()
        && spec
            .sources
            .iter()
            .all(|source| source.record_source.len() == 1)
}

pub(super) fn record_source_name(spec: &Spec) -> &str {
    given(&spec.layout.record_source).unwrap_or("record_source")
}

pub(super) fn stored_time_type(spec: &Spec, target: &[Field]) -> SqlType {
    let name = given(&spec.layout.valid_from).unwrap_or("valid_from");
    let stored = find_field(name, target).ok().flatten();
    stored.map_or(SqlType::Timestamptz(None), |field| target[field].ty.clone())
}

fn flag_type(setting: &Setting<Flag>) -> SqlType {
    let values = setting.values();
    match (values.yes, values.no) {
        ("true", None | Some("false")) => SqlType::Boolean,
        (yes, no)
            if [Some(yes), no]
                .into_iter()
                .flatten()
                .all(|text| matches!(text, "0" | "1")) =>
        {
            SqlType::SmallInt
        }
        _ => SqlType::Text,
    }
}

/// Puts the bookkeeping columns around the loaded ones.
pub(super) fn surround(
    spec: &Spec,
    source: &[Field],
    loaded: Vec<Required>,
) -> Result<Vec<Required>> {
    let type_of = |path: &str, name: &str| {
        Ok::<_, Error>(source[require(spec, path, name, source)?].ty.clone())
    };
    let time_type = match (&spec.time, &spec.layout.time_type) {
        (Some(time), _) => type_of("time", time)?,
        (None, Some(name)) => SqlType::parse(name),
        (None, None) => SqlType::Timestamptz(None),
    };
    let id_type = match (spec.layout.strategy(), spec.key.as_slice()) {
        (Strategy::Sequence, _) => SqlType::BigInt,
        (Strategy::Hash, _) => SqlType::Uuid,
        (Strategy::Natural, [only]) => type_of("key", only)?,
        (Strategy::Md5 | Strategy::Natural, _) => SqlType::Text,
    };
    let mut wanted = loaded;
    let mut add = |path: &str, name: &str, role, ty, if_absent| {
        if wanted.iter().any(|other| other.column.name == name) {
            return if if_absent == IfAbsent::Skip {
                Ok(())
            } else {
                Err(clash(spec, path, name))
            };
        }
        let column = Column::new(name, ty, role);
        let place = if matches!(role, Role::VersionId | Role::Parent) {
            0
        } else {
            wanted.len()
        };
        wanted.insert(place, Required { column, if_absent });
        Ok(())
    };
    if let Some(parent) = &spec.parent {
        add(
            "parent.column",
            &parent.column,
            Role::Parent,
            id_type.clone(),
            IfAbsent::Add,
        )?;
    }
    let record_source = record_source_name(spec);
    if writes_every_record_source(spec) && find_field(record_source, source)?.is_none() {
        add(
            "layout.record_source",
            record_source,
            Role::Untracked,
            SqlType::Text,
            IfAbsent::Add,
        )?;
    }
    for (list, role, derived) in [
        ("previous", Role::Previous, &spec.previous),
        ("latest", Role::Latest, &spec.latest),
    ] {
        for (name, of) in derived {
            let path = format!("{list}.{name}");
            add(&path, name, role, type_of(&path, of)?, IfAbsent::Add)?;
        }
    }
    for mark in marks(spec) {
        let ty = match mark.role {
            Role::VersionId => id_type.clone(),
            Role::ValidFrom | Role::ValidTo | Role::SourceTime => time_type.clone(),
            Role::IsCurrent => flag_type(&spec.layout.is_current),
            Role::IsDeleted => flag_type(&spec.layout.is_deleted),
            Role::IsInferred => flag_type(&spec.layout.is_inferred),
            Role::RowHash => SqlType::Uuid,
            Role::InsertedAt | Role::UpdatedAt => SqlType::Timestamptz(None),
            Role::SourceName => SqlType::Text,
            _ => SqlType::BigInt,
        };
        add(mark.path, mark.name, mark.role, ty, mark.if_absent)?;
    }
    Ok(wanted)
}

fn clash(spec: &Spec, path: &str, name: &str) -> Error {
    Error::new(
        Code::AmbiguousColumn,
        format!("{path} and another column would both be named \"{name}\""),
    )
    .at(spec.place(path))
    .hint(format!(
        "Give {path} another name, or list the source's column under ignore."
    ))
}
