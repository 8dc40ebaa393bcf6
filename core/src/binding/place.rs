//! Where each wanted column goes in the target, and what the target must change to hold it.

use super::column::{IfAbsent, Purpose, Required};
use super::names::{find, unknown};
use super::state::Shape;
use super::{Column, Role, SchemaChange};
use crate::data::caller::CAST;
use crate::spec::NewColumns;
use crate::{Code, Error, Field, Result, Spec, Typing};

pub(super) fn in_new_target(spec: &Spec, wanted: Vec<Required>) -> Result<Vec<Column>> {
    let kept = wanted
        .into_iter()
        .filter(|wanted| wanted.if_absent != IfAbsent::Skip);
    let columns: Vec<Column> = kept
        .map(|wanted| Column {
            change: Some(SchemaChange::Add),
            ..wanted.column
        })
        .collect();
    let order = &spec.layout.order;
    let names = columns.iter().map(|column| column.name.as_str());
    let mut ranks = vec![
        order
            .iter()
            .position(|name| name == "*")
            .unwrap_or(order.len());
        columns.len()
    ];
    for (rank, name) in order.iter().enumerate().filter(|(_, name)| *name != "*") {
        let position = find(name, names.clone())?;
        ranks[position.ok_or_else(|| {
            unknown(spec, &format!("layout.order[{rank}]"), name, names.clone())
        })?] = rank;
    }
    let mut ranked: Vec<_> = ranks.into_iter().zip(columns).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked.into_iter().map(|(_, column)| column).collect())
}

pub(super) fn in_target(
    spec: &Spec,
    wanted: Vec<Required>,
    target: &[Field],
    last: Option<&Shape>,
    purpose: Purpose,
) -> Result<Vec<Column>> {
    let unused = |field: &Field| {
        let role = if field.generated {
            Role::Generated
        } else {
            Role::Unmanaged
        };
        Column {
            labels: field.labels.clone(),
            ..Column::new(&field.name, field.ty.clone(), role)
        }
    };
    let mut columns: Vec<Column> = target.iter().map(unused).collect();
    // A column that matches exactly is not also offered to one that differs in letter case.
    let spoken_for: Vec<bool> = target
        .iter()
        .map(|field| wanted.iter().any(|it| it.column.name == field.name))
        .collect();
    for Required { column, if_absent } in wanted {
        let names = columns
            .iter()
            .zip(&spoken_for)
            .map(|(stored, &spoken_for)| {
                let free = !stored.role.is_managed() && (!spoken_for || stored.name == column.name);
                if free { stored.name.as_str() } else { "" }
            });
        match find(&column.name, names)? {
            Some(position) if target[position].generated && column.role.is_loaded() => {}
            Some(position) if target[position].generated => return Err(generated(&column)),
            Some(_)
                if if_absent == IfAbsent::Skip && last.is_some_and(|it| it.tombstone.is_none()) => {
            }
            Some(position) => {
                columns[position] = fit(
                    column,
                    &target[position],
                    last.filter(|_| purpose == Purpose::Load),
                )?
            }
            None if adds(spec, &column, if_absent, purpose)? => columns.push(Column {
                change: Some(SchemaChange::Add),
                ..column
            }),
            None => {}
        }
    }
    if purpose == Purpose::Load {
        fit_derived(spec, &mut columns)?;
    }
    Ok(columns)
}

fn adds(spec: &Spec, column: &Column, if_absent: IfAbsent, purpose: Purpose) -> Result<bool> {
    let name = &column.name;
    match if_absent {
        IfAbsent::Refuse(_) if purpose == Purpose::Inspect && column.role == Role::VersionId => {
            Ok(false)
        }
        IfAbsent::Refuse(path) => {
            let hint = match column.role {
                Role::Key => "Name a column that both the source and the target have.".to_owned(),
                Role::ValidFrom => format!("Set {path} to the target's own column."),
                _ => format!("Set {path} to the target's own column, or to false."),
            };
            let message = format!("the target has no column \"{name}\" for {path}");
            Err(Error::new(Code::UnknownColumn, message)
                .at(spec.place(path))
                .hint(hint))
        }
        _ if purpose == Purpose::Inspect => Ok(false),
        IfAbsent::Ask if spec.new_columns == NewColumns::Error => Err(Error::new(
            Code::NewColumn,
            format!("source column \"{name}\" is not in the target"),
        )
        .hint("Add it to the target, list it under ignore, or set new_columns to add or ignore.")),
        IfAbsent::Ask => Ok(spec.new_columns != NewColumns::Ignore),
        IfAbsent::Add => Ok(true),
        IfAbsent::Skip => Ok(false),
    }
}

/// The target's type stands, unless the caller has chosen another, or the source's own has changed since the last
/// load and outgrown it.
fn fit(column: Column, stored: &Field, last: Option<&Shape>) -> Result<Column> {
    let name = stored.name.clone();
    let was = last
        .and_then(|shape| shape.column(&name))
        .and_then(|column| column.source_type.as_ref());
    // citext takes any text, and as text it would tell apart keys that are now equal.
    let can_change = !(stored.ty.is_citext() && column.ty.is_text()) && column.ty != stored.ty;
    let source = column.source.as_ref().filter(|_| can_change);
    if source.is_some_and(|it| it.typing != Typing::Declared) {
        return Ok(Column {
            name,
            change: Some(match column.ty.holds(&stored.ty) {
                true => SchemaChange::Widen,
                false => SchemaChange::Retype,
            }),
            ..column
        });
    }
    let outgrown = source.is_some()
        && was.is_some_and(|was| !was.holds(&column.ty))
        && !stored.ty.holds(&column.ty);
    if !outgrown {
        return Ok(Column {
            name,
            ty: stored.ty.clone(),
            labels: stored.labels.clone(),
            ..column
        });
    }
    if column.ty.holds(&stored.ty) {
        return Ok(Column {
            name,
            change: Some(SchemaChange::Widen),
            ..column
        });
    }
    let message = format!(
        "source column \"{name}\" is now {}, and the target's is {}; neither holds every value of the other",
        column.ty, stored.ty
    );
    Err(Error::new(Code::TypeMismatch, message)
        .hint(format!("Give the source's column another type with {CAST}, or alter the target's column to a type that holds both.")))
}

/// A `previous` or `latest` column takes the type of the column that it follows, and changes with it.
fn fit_derived(spec: &Spec, columns: &mut [Column]) -> Result<()> {
    for (name, of) in spec.previous.iter().chain(&spec.latest) {
        let names = columns.iter().map(|column| column.name.as_str());
        let (Some(derived), Some(of)) = (find(name, names.clone())?, find(of, names)?) else {
            continue;
        };
        let (ty, change) = (columns[of].ty.clone(), columns[of].change);
        let derived = &mut columns[derived];
        let follows = match change {
            Some(SchemaChange::Widen) => !derived.ty.holds(&ty),
            Some(SchemaChange::Retype) => derived.ty != ty,
            _ => false,
        };
        if derived.change.is_some() || follows {
            (derived.ty, derived.change) = (ty, derived.change.or(change));
        }
    }
    Ok(())
}

fn generated(column: &Column) -> Error {
    Error::new(
        Code::TypeMismatch,
        format!(
            "column \"{}\" is generated, so a load cannot write it",
            column.name
        ),
    )
    .hint("Name another column for this job, or turn it off under layout.")
}
