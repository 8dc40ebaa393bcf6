//! Turns the list of eras that release 0.2.0 remembered into a lineage.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::SqlType;
use crate::binding::{FormerName, Lineage};
use crate::data::time::Time;

#[derive(Deserialize)]
struct Era {
    number: u32,
    columns: Vec<EraColumn>,
    stamp_since: u32,
    tie_break: Vec<(String, SqlType)>,
    keeps_history: bool,
}

#[derive(Deserialize)]
struct EraColumn {
    name: String,
    /// Its name in that era, if it has been renamed since.
    sent_as: Option<String>,
    /// The era from which it was compared.
    since: u32,
    arrived_after: Option<Time>,
    #[serde(default)]
    was_ignored: bool,
}

/// Makes the JSON of an older release's [`crate::binding::state::State`] that of today's.
pub fn convert_state(state: &mut Json) -> serde_json::Result<()> {
    if let Some(shape) = state.get_mut("shape").and_then(Json::as_object_mut)
        && let Some(eras) = shape.remove("eras")
    {
        let eras: Vec<Era> = serde_json::from_value(eras)?;
        shape.insert("lineage".to_owned(), json!(convert(&eras)));
    }
    Ok(())
}

fn convert(eras: &[Era]) -> Lineage {
    let Some(last) = eras.last() else {
        return Lineage::default();
    };
    let mut lineage = Lineage {
        // That release filled in after any change, so each key's log must be checked against its versions.
        era: last.number + u32::from(last.number > 0),
        stamps_since: last.stamp_since,
        is_type_1: !last.keeps_history,
        tie_break: last.tie_break.iter().map(|it| it.0.clone()).collect(),
        ..Lineage::default()
    };
    for era in eras {
        for column in &era.columns {
            lineage.logged.entry(column.name.clone()).or_default();
            lineage
                .former_names
                .extend(column.sent_as.clone().map(|name| FormerName {
                    column: column.name.clone(),
                    name,
                    until: era.number,
                }));
        }
        let typed = era.tie_break.iter().cloned();
        lineage
            .logged
            .extend(typed.map(|(name, ty)| (name, Some(ty))));
    }
    for column in &last.columns {
        if let Some(newest) = column.arrived_after {
            lineage.tracked_after.insert(column.name.clone(), newest);
        }
        // It took old rows for repeats whatever they held in such a column, and its versions rest on that.
        if column.was_ignored {
            lineage
                .waived_before
                .insert(column.name.clone(), column.since);
        }
    }
    lineage
}
