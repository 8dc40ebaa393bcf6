//! Which source columns are loaded, and in what role.

use super::column::{IfAbsent, Required};
use super::names::{find_field, require, same_letters};
use super::state::Shape;
use super::{Column, Role, bookkeeping, evolve};
use crate::spec::{Detect, Input, Others, Setting};
use crate::{Code, Error, Field, Result, Spec, SqlType};

fn role_of(others: Others) -> Option<Role> {
    match others {
        Others::Track => Some(Role::Track),
        Others::Overwrite => Some(Role::Overwrite),
        Others::OverwriteCurrent => Some(Role::OverwriteCurrent),
        Others::Untracked => Some(Role::Untracked),
        Others::Fixed => Some(Role::Fixed),
        Others::Ignore => None,
    }
}

/// The loaded columns, in the source's order.
pub(super) fn assign(
    spec: &Spec,
    source: &[Field],
    target: Option<&[Field]>,
    last: Option<&Shape>,
) -> Result<Vec<Required>> {
    // The outer `None` is a column that no setting has named yet; the inner one is not loaded.
    let mut roles: Vec<Option<Option<Role>>> = vec![None; source.len()];
    let lists = spec
        .role_lists()
        .map(|it| (it.setting, it.columns, role_of(it.role)));
    for (list, names, role) in [("key", spec.key.as_slice(), Some(Role::Key))]
        .into_iter()
        .chain(lists)
    {
        for (index, name) in names.iter().enumerate() {
            let path = format!("{list}[{index}]");
            let field = match require(spec, &path, name, source) {
                Ok(field) => field,
                Err(error) if error.code != Code::UnknownColumn => return Err(error),
                Err(_) if role.is_none() && was_known(name, target, last) => continue,
                Err(_) if role != Some(Role::Key) && was_loaded(name, last) => {
                    return Err(evolve::left_the_source(name));
                }
                Err(error) => return Err(error),
            };
            if roles[field].replace(role).is_some() {
                let message = format!("column \"{}\" is given two roles", source[field].name);
                return Err(Error::new(Code::InvalidSpec, message)
                    .at(spec.place(&path))
                    .hint("List it once."));
            }
        }
    }
    for (path, name, role) in implied_roles(spec, source)? {
        roles[require(spec, path, &name, source)?].get_or_insert(role);
    }
    let others = match spec.input {
        Input::Sightings => {
            role_of(spec.others.unwrap_or(Others::Untracked)).map(|_| Role::Untracked)
        }
        _ if spec.track.is_some() => role_of(spec.others.unwrap_or_default()),
        _ => Some(Role::Track),
    };
    let loaded = source.iter().zip(roles).filter_map(|(field, role)| {
        let role = role.unwrap_or(others)?;
        let column = Column::fed_by(field, role);
        let if_absent = if role == Role::Key {
            IfAbsent::Refuse("key")
        } else {
            IfAbsent::Ask
        };
        Some(Required { column, if_absent })
    });
    Ok(loaded.collect())
}

/// The roles that columns get from their other jobs, unless a list names them.
fn implied_roles(
    spec: &Spec,
    source: &[Field],
) -> Result<Vec<(&'static str, String, Option<Role>)>> {
    let mut roles = Vec::new();
    let mut imply = |path, name: &str, role| roles.push((path, name.to_owned(), role));
    if let Some(deleted) = spec.deleted.given() {
        imply("deleted", &deleted.column, None);
    }
    if let Some(time) = &spec.time {
        imply("time", time, Some(Role::Untracked));
    }
    for name in &spec.tie_break {
        imply("tie_break", name, Some(Role::Untracked));
    }
    for name in &spec.position {
        imply("position", name, Some(Role::Untracked));
    }
    if let Detect::Hash(name) = &spec.detect {
        imply("detect", name, Some(Role::Track));
    }
    for (path, role, name) in brought_marks(spec, source)? {
        imply(
            path,
            &name,
            Some(if role == Role::Untracked {
                role
            } else {
                Role::Track
            }),
        );
    }
    Ok(roles)
}

/// Bookkeeping that the source brings itself: a version's end and status, a sighting's origin.
pub(super) fn brought_marks(
    spec: &Spec,
    source: &[Field],
) -> Result<Vec<(&'static str, Role, String)>> {
    let layout = &spec.layout;
    let status = match &layout.is_current {
        Setting::Given(flag) => flag.column.clone().map_or(Setting::On, Setting::Given),
        Setting::Default => Setting::Default,
        Setting::On => Setting::On,
        Setting::Off => Setting::Off,
    };
    let settings = match spec.input {
        Input::Versions => vec![
            ("layout.valid_to", Role::ValidTo, &layout.valid_to),
            ("layout.is_current", Role::IsCurrent, &status),
        ],
        Input::Sightings => vec![(
            "layout.record_source",
            Role::Untracked,
            &layout.record_source,
        )],
        _ => Vec::new(),
    };
    let mut marks = Vec::new();
    for (path, role, setting) in settings {
        let name = setting
            .given()
            .map_or(&path["layout.".len()..], String::as_str);
        let needed = setting.is_asked() && !bookkeeping::writes_every_record_source(spec);
        if !setting.is_off() && (needed || find_field(name, source)?.is_some()) {
            marks.push((path, role, name.to_owned()));
        }
    }
    Ok(marks)
}

fn was_known(name: &str, target: Option<&[Field]>, last: Option<&Shape>) -> bool {
    let stored = target.into_iter().flatten().map(|field| &field.name);
    let ignored = last.into_iter().flat_map(|shape| &shape.ignored);
    stored.chain(ignored).any(|known| same_letters(known, name)) || was_loaded(name, last)
}

fn was_loaded(name: &str, last: Option<&Shape>) -> bool {
    let mut columns = last.into_iter().flat_map(|shape| &shape.columns);
    columns.any(|column| column.role.is_loaded() && same_letters(&column.name, name))
}

/// The source that a target must have been loaded from.
pub(super) fn implied_source(spec: &Spec, target: &[Field], last: Option<&Shape>) -> Vec<Field> {
    let bookkeeping = bookkeeping::names(spec);
    let listed = |name: &str| {
        spec.role_lists()
            .iter()
            .flat_map(|it| it.columns)
            .chain(&spec.key)
            .any(|it| same_letters(it, name))
    };
    let was_fed = |name: &str| {
        last.is_none_or(|shape| {
            shape
                .column(name)
                .is_some_and(|it| it.source_type.is_some())
        })
    };
    let mut source: Vec<Field> = target
        .iter()
        .filter(|field| !field.generated && (listed(&field.name) || was_fed(&field.name)))
        .filter(|field| {
            !bookkeeping
                .iter()
                .any(|name| same_letters(name, &field.name))
        })
        .cloned()
        .collect();
    let deleted = spec.deleted.given();
    let unstored = [&spec.time, &spec.watermark]
        .into_iter()
        .flatten()
        .chain(deleted.map(|it| &it.column));
    for name in unstored
        .chain(&spec.tie_break)
        .chain(&spec.position)
        .chain(&spec.scope)
        .chain(&spec.ignore)
    {
        if !source.iter().any(|field| same_letters(&field.name, name)) {
            let remembered = last
                .into_iter()
                .flat_map(|shape| &shape.columns)
                .find(|it| same_letters(&it.name, name) && it.source_type.is_some());
            let ty = match remembered {
                Some(column) => column.ty.clone(),
                None if deleted.is_some_and(|it| it.column == *name && it.value.is_none()) => {
                    SqlType::Boolean
                }
                None if spec.time.as_ref() == Some(name) => {
                    bookkeeping::stored_time_type(spec, target)
                }
                None => SqlType::Text,
            };
            source.push(Field::new(name, ty));
        }
    }
    source
}
