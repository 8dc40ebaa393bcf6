//! What the page asks about the table after a step.

use scd2_core::Field;
use scd2_core::binding::Role;
use scd2_core::engine::KnownAt;
use scd2_core::rules::load::AsOf;
use scd2_core::store::{Calls, Loads, Slots};
use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, give, json, take};
use crate::page::{Lane, Paged};
use crate::shown::{self, AsShown, Cell, Change, Shown};
use crate::state::{Between, State};

const DIFFERENCES_PER_PAGE: usize = 12;
const DECISIONS_PER_PAGE: usize = 10;
const LISTED_FINDINGS: usize = 10;

#[derive(Serialize, Tsify)]
pub struct Column {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    #[tsify(type = "string")]
    role: Role,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    lanes: Paged<Lane>,
    /// The earliest and the latest in the whole table.
    times: Vec<String>,
    total_rows: usize,
    total_keys: usize,
}

#[derive(Serialize, Tsify)]
pub struct Difference {
    key: Vec<Cell>,
    action: &'static str,
    changes: Vec<Change>,
}

/// One thing that a step did to a key.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    action: &'static str,
    valid_from: String,
    changes: Vec<Change>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Episode {
    load_id: i64,
    is_undo: bool,
    #[serde(flatten)]
    decision: Decision,
}

#[wasm_bindgen]
impl State {
    #[wasm_bindgen(unchecked_return_type = "Column[]")]
    pub fn columns(&self) -> JsValue {
        let columns = self
            .dimension
            .columns()
            .into_iter()
            .map(|(field, role)| Column {
                ty: field.ty.to_string(),
                name: field.name,
                role,
            });
        give(&Vec::from_iter(columns))
    }

    /// The spec that is in force.
    pub fn spec(&self) -> String {
        self.dimension.spec()
    }

    /// A measure of its memory.
    #[wasm_bindgen(js_name = cellCount)]
    pub fn cell_count(&self) -> usize {
        self.dimension.cell_count() + 10 * self.plan.len()
    }

    /// The load that an undo would take back.
    pub fn undoable(&self) -> Result<Option<f64>> {
        let ledger = self.dimension.ledger();
        let (newest, undoable) = (ledger.newest_edit()?, ledger.undoable()?);
        Ok(newest
            .filter(|it| undoable.contains(it))
            .map(|it| it as f64))
    }

    /// What the integrity check finds.
    pub fn violations(&self) -> Result<Vec<String>> {
        let found = self.dimension.check(&AsShown::default())?;
        Ok(listed(
            found.iter().map(|it| (&it.key, &it.detail, it.rule)),
        ))
    }

    /// The number of the newest call, for [`State::known_after`].
    #[wasm_bindgen(js_name = lastCall)]
    pub fn last_call(&self) -> Result<i32> {
        Ok(self.dimension.ledger().extent()?.last_batch)
    }

    /// The table as this one's revisions say that it stood then.
    #[wasm_bindgen(js_name = knownAfter)]
    pub fn known_after(&self, call: i32) -> Result<State> {
        Ok(Self::of(self.dimension.as_known_at(KnownAt::Call(call))?))
    }

    /// How many rows hold at a time.
    #[wasm_bindgen(js_name = countAsOf)]
    pub fn count_as_of(&self, time: String) -> Result<usize> {
        Ok(self.held_at(time)?.iter().filter(|it| **it).count())
    }

    /// Marked against `before`, which is the same on every call.
    #[wasm_bindgen(unchecked_return_type = "Picture")]
    pub fn picture(
        &self,
        before: &State,
        #[wasm_bindgen(unchecked_param_type = "Filter")] filter: JsValue,
        as_of: Option<String>,
    ) -> Result<JsValue> {
        let (marked, held) = (
            self.marked(before)?,
            as_of.map(|it| self.held_at(it)).transpose()?,
        );
        Ok(give(&Picture {
            lanes: marked.lanes(&take(filter)?, held.as_deref().map(Vec::as_slice)),
            times: marked.times(),
            total_rows: marked.after.rows.len(),
            total_keys: marked.after.timelines.len(),
        }))
    }

    #[wasm_bindgen(unchecked_return_type = "Paged<Difference>")]
    pub fn differences(&self, from: String, to: Option<String>, page: usize) -> Result<JsValue> {
        let all = self.differences.to(Between { from, to }, |it| {
            let (from, to) = (AsOf::Text(it.from.clone()), it.to.clone().map(AsOf::Text));
            self.dimension.diff(&from, to.as_ref(), &AsShown::default())
        })?;
        Ok(give(&Paged::of(&all, page, DIFFERENCES_PER_PAGE, |it| {
            Difference {
                key: it.key.cells().collect(),
                action: it.action,
                changes: it.changes.changes(),
            }
        })))
    }

    /// What the step decided for a key, in order of time.
    #[wasm_bindgen(unchecked_return_type = "Paged<Decision>")]
    pub fn decisions(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Cell[]")] key: JsValue,
        page: usize,
    ) -> Result<JsValue> {
        let key: Vec<Cell> = take(key)?;
        let mut own = Vec::from_iter(
            self.plan
                .iter()
                .filter(|it| it.key.cells().eq(key.iter().cloned())),
        );
        own.sort_by_key(|it| {
            (
                it.valid_from.parse::<i64>().ok(),
                it.valid_from.trim_end_matches('Z'),
            )
        });
        Ok(give(&Paged::of(&own, page, DECISIONS_PER_PAGE, |it| {
            Decision {
                action: it.action,
                valid_from: it.valid_from.clone(),
                changes: it.changes.changes(),
            }
        })))
    }

    /// What `scd2 history` tells of a key.
    #[wasm_bindgen(unchecked_return_type = "Paged<Episode>")]
    pub fn story(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Cell[]")] key: JsValue,
        page: usize,
    ) -> Result<JsValue> {
        let (table, key) = (self.snapshot()?, take::<Vec<Cell>>(key)?);
        let member = |(field, cell): (&Field, Cell)| match cell {
            Some(text) if field.ty.is_json() => Ok((field.name.clone(), json(&text)?)),
            cell => Ok((field.name.clone(), cell.into())),
        };
        let members = table
            .key
            .iter()
            .map(|&it| &table.fields[it])
            .zip(key)
            .map(member);
        let key = serde_json::Value::Object(members.collect::<Result<_>>()?);
        let all = self.dimension.history(&key, &AsShown::default())?;
        Ok(give(&Paged::of(&all, page, DECISIONS_PER_PAGE, |it| {
            Episode {
                load_id: it.load_id,
                is_undo: it.kind == "undo",
                decision: Decision {
                    action: it.action,
                    valid_from: it.valid_from.clone(),
                    changes: it.changes.changes(),
                },
            }
        })))
    }

    /// The whole table.
    #[wasm_bindgen(unchecked_return_type = "Cell[][]")]
    pub fn rows(&self) -> Result<JsValue> {
        let table = self.snapshot()?;
        Ok(give(&Vec::from_iter(
            table.rows.iter().map(|it| shown::row(it, &table.fields)),
        )))
    }
}

impl State {
    fn held_at(&self, time: String) -> scd2_core::Result<std::rc::Rc<Vec<bool>>> {
        self.held.to(time, |time| {
            let mut is_held = vec![false; self.snapshot()?.rows.len()];
            let held = self.dimension.as_of(Some(&AsOf::Text(time.clone())))?;
            held.into_iter().for_each(|it| is_held[it] = true);
            Ok(is_held)
        })
    }
}

/// The first few findings, each given as its key, its detail and its rule.
pub fn listed<'a>(
    findings: impl ExactSizeIterator<Item = (&'a Shown, &'a String, &'a str)>,
) -> Vec<String> {
    let more = findings.len().saturating_sub(LISTED_FINDINGS);
    let lines = findings.take(LISTED_FINDINGS);
    let lines = lines.map(|(key, detail, rule)| format!("{}: {detail} ({rule})", key.describe()));
    lines
        .chain((more > 0).then(|| format!("And {more} more.")))
        .collect()
}
