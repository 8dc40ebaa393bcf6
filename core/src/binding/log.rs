//! The columns of the event log or the notes, which a binding has beside the target's.

use super::state::Shape;
use super::{Binding, Column, EventColumns, Log, Role};
use crate::spec::Input;
use crate::{Code, Error, Result, SqlType};

/// Adds the columns of the event log or the notes, where the binding has a use for either.
pub(super) fn with_log(mut binding: Binding, last: Option<&Shape>) -> Result<Binding> {
    let is_feed = binding.spec.input == Input::Changes;
    let takes_notes = binding.spec.is_snapshot()
        && (binding.first_valid_from.is_some()
            || binding.marks.is_inferred.is_some()
            || binding.transition.restamps
            || last.is_some_and(|it| it.has_notes));
    if !is_feed && !takes_notes {
        return Ok(binding);
    }
    let mut kept = match is_feed {
        true => logged_columns(&mut binding),
        false => binding.key.clone(),
    };
    let time_type = binding.columns[binding.marks.valid_from].ty.clone();
    let mut own = |name: &str, ty| {
        if kept
            .iter()
            .any(|&column| binding.columns[column].name == name)
        {
            return Err(Error::new(
                Code::AmbiguousColumn,
                format!("the event log needs the name \"{name}\" for itself"),
            )
            .hint("Give the source's column another name."));
        }
        kept.push(binding.columns.len());
        binding.columns.push(Column::new(name, ty, Role::Event));
        Ok(binding.columns.len() - 1)
    };
    let time = own("scd2_time", time_type)?;
    let event = match is_feed {
        true => Some(EventColumns {
            kind: own("scd2_event", SqlType::Text)?,
            pinned: own("scd2_pinned", SqlType::Boolean)?,
            unchanged: own("scd2_unchanged", SqlType::Text)?,
        }),
        false => None,
    };
    let era = own("scd2_era", SqlType::Integer)?;
    binding.log = Some(Log {
        columns: kept,
        time,
        era,
        event,
    });
    Ok(binding)
}

/// The columns that a feed's log takes from its rows. Adds to the binding those that only older rows have.
fn logged_columns(binding: &mut Binding) -> Vec<usize> {
    // A logged row keeps the columns that it was sent with, though this load may have no use for them.
    let mut earlier = Vec::new();
    for (name, ty) in binding.lineage.logged.clone() {
        match (binding.columns.iter().position(|it| it.name == name), ty) {
            (Some(column), _) => earlier.push(column),
            (None, Some(ty)) => {
                earlier.push(binding.columns.len());
                binding.columns.push(Column::new(&name, ty, Role::Input));
            }
            (None, None) => {}
        }
    }
    let mut kept = binding.key.clone();
    let previous = binding.previous.iter().map(|it| &it.column);
    for &column in binding.identity.iter().chain(previous).chain(&earlier) {
        if !kept.contains(&column) {
            kept.push(column);
        }
    }
    kept
}
