//! Does one step, and says what came of it.

use js_sys::Date;
use scd2_core::data::caller::Caller;
use scd2_core::data::time::{self, Time};
use scd2_core::engine::{Correcting, Loaded, Mend, Pruning};
use scd2_core::memory::{Dimension, LoadArguments, Table};
use scd2_core::rules::load::AsOf;
use scd2_core::{Code, Error};
use serde::Deserialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, Thrown, give, json, take};
use crate::problem::{Lines, Problem};
use crate::questions::listed;
use crate::shown::AsShown;
use crate::source::{Opened, Parsed, Source};
use crate::state::{AllCounts, Done, Rejected, SourceRead, State};

/// Keys and values are JSON text, as in SQL.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    Load(LoadCall),
    Undo {
        #[tsify(optional)]
        load_id: Option<i64>,
    },
    Repair {},
    Erase {
        key: String,
    },
    Mend(MendCall),
    Prune {
        before: String,
        versions: bool,
    },
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct LoadCall {
    sources: Vec<Source>,
    #[tsify(optional)]
    as_of: Option<String>,
    #[tsify(optional)]
    run_id: Option<String>,
    #[tsify(optional)]
    spec: Option<String>,
    #[tsify(optional)]
    r#override: Option<String>,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct MendCall {
    kind: MendKind,
    key: String,
    /// For a correction.
    #[tsify(optional)]
    values: Option<String>,
    #[tsify(optional)]
    from: Option<String>,
    #[tsify(optional)]
    to: Option<String>,
    #[tsify(optional)]
    run_id: Option<String>,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum MendKind {
    Correct,
    Retract,
    Reinstate,
}

#[wasm_bindgen]
impl State {
    /// Before any step.
    #[wasm_bindgen(constructor)]
    pub fn new(spec: &str) -> Result<State> {
        Ok(Self::of(Dimension::new(spec)?))
    }

    /// With a table that another tool built. Throws if that cannot be read, or lacks a column of the spec's.
    #[wasm_bindgen(js_name = takeOver)]
    pub fn take_over(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Source")] source: JsValue,
    ) -> Result<State> {
        let opened = self.read_existing(&take(source)?)?;
        let sources = vec![source_read(&opened)];
        let mut state = Self::of(Dimension::with_table(&self.dimension.spec(), opened.table)?);
        state.done.sources = sources;
        Ok(state)
    }

    /// The state after a step, or with no call a copy of this one. A refusal is in its `done`.
    pub fn after(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Call | undefined")] call: JsValue,
    ) -> Result<State> {
        let (call, mut next) = (take::<Option<Call>>(call)?, Self::of(self.dimension.fork()));
        if let Some(Err(Thrown(problem))) = call.map(|it| next.perform(it)) {
            next.done.problem = Some(*problem);
        }
        (next.done.warnings.iter_mut()).for_each(|it| *it = Caller::Playground.word(it));
        Ok(next)
    }

    #[wasm_bindgen(unchecked_return_type = "Done")]
    pub fn done(&self) -> JsValue {
        give(&self.done)
    }

    /// The rows that a load would read from here.
    #[wasm_bindgen(unchecked_return_type = "Parsed[]")]
    pub fn parse(
        &self,
        #[wasm_bindgen(unchecked_param_type = "LoadCall")] call: JsValue,
    ) -> Result<JsValue> {
        let call: LoadCall = take(call)?;
        let arguments = call.arguments()?;
        let spec = self.dimension.spec_for(&arguments)?;
        let opened = self.read(&call.sources, &arguments)?;
        let parsed = opened
            .iter()
            .map(|it| Parsed::of(&it.table, &self.dimension, &spec));
        Ok(give(&Vec::from_iter(parsed)))
    }

    /// The same, for [`State::take_over`].
    #[wasm_bindgen(js_name = parseExisting, unchecked_return_type = "Parsed")]
    pub fn parse_existing(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Source")] source: JsValue,
    ) -> Result<JsValue> {
        let spec = self.dimension.spec_for(&LoadArguments::default())?;
        let table = self.read_existing(&take(source)?)?.table;
        Ok(give(&Parsed::of(&table, &self.dimension, &spec)))
    }
}

impl State {
    fn perform(&mut self, call: Call) -> Result<()> {
        let (loads, mut counts) = (self.dimension.loads().len(), AllCounts::default());
        match call {
            Call::Load(call) => return self.load(&call),
            Call::Undo { load_id } => {
                let undone = self.dimension.undo(load_id, now())?;
                self.done = done(undone);
                return Ok(());
            }
            Call::Repair {} => {
                let fixes = self.dimension.repair(false, now(), &AsShown::default())?;
                self.done.fixes = listed(fixes.iter().map(|it| (&it.key, &it.detail, it.rule)));
            }
            Call::Erase { key } => {
                counts.counts.removed = self.dimension.erase(&json(&key)?, None, now())?;
                match counts.counts.removed {
                    0 => self
                        .done
                        .warnings
                        .push("no such key: it has no versions".to_owned()),
                    _ => self.done.counts = Some(counts),
                }
            }
            Call::Mend(call) => {
                let mended =
                    self.dimension
                        .correct(&call.request()?, now(), &AsShown::default())?;
                let recorded = self
                    .dimension
                    .loads()
                    .pop()
                    .filter(|_| !mended.steps.is_empty());
                self.done.counts = recorded.map(|it| AllCounts {
                    counts: it.record.counts,
                    ..counts
                });
                (self.done.warnings, self.plan) = (mended.outcome, mended.steps);
            }
            Call::Prune { before, versions } => {
                let request = Pruning {
                    before: AsOf::Text(before),
                    versions,
                    dry_run: false,
                };
                let pruned = self.dimension.prune(&request, now())?;
                (counts.counts.removed, counts.pruned) = (pruned.versions, pruned.events);
                self.done.counts = Some(counts);
            }
        }
        self.done.load_id = self
            .dimension
            .loads()
            .get(loads)
            .map(|it| it.record.load_id);
        Ok(())
    }

    fn load(&mut self, call: &LoadCall) -> Result<()> {
        let arguments = call.arguments()?;
        let mut opened = self.read(&call.sources, &arguments)?;
        self.done.sources = opened.iter().map(source_read).collect();
        let tables = Vec::from_iter(opened.iter_mut().map(|it| std::mem::take(&mut it.table)));
        let loaded = self
            .dimension
            .apply_explained(&tables, &arguments, &AsShown::default());
        let loaded = loaded.map_err(|error| in_rows(error, &tables))?;
        self.plan = loaded.steps;
        self.done = Done {
            sources: std::mem::take(&mut self.done.sources),
            ..done(loaded.outcome)
        };
        if let Some(counts) = &mut self.done.counts {
            let rows: usize = tables.iter().map(|it| it.rows.len()).sum();
            counts.held = (rows as u64).saturating_sub(counts.counts.source_rows);
        }
        let rejects = self.dimension.rejects(self.done.load_id)?.rows.into_iter();
        let rejects = rejects.filter_map(|it| {
            Some(Rejected {
                line: it.line?,
                message: it.message,
            })
        });
        self.done.rejects = rejects.collect();
        Ok(())
    }

    fn read(&self, sources: &[Source], arguments: &LoadArguments) -> Result<Vec<Opened>> {
        let spec = self.dimension.spec_for(arguments)?;
        let read = |(sheet, source): (usize, &Source)| {
            let opened = source.open(&self.dimension, &spec);
            let mut opened = opened.map_err(|error| thrown(Problem::in_sheet(error, sheet)))?;
            match opened.read_fed(&self.dimension, arguments) {
                Ok(()) => Ok(opened),
                Err(error) => Err(thrown(self.in_header(error, sheet, opened.header_line))),
            }
        };
        sources.iter().enumerate().map(read).collect()
    }

    /// Once a load has succeeded the spec is right, and a column that is not found is the header's fault.
    fn in_header(&self, error: Error, sheet: usize, header_line: Option<u64>) -> Problem {
        let is_absent = matches!(error.code, Code::UnknownColumn | Code::MissingColumn);
        match header_line.filter(|_| is_absent && !self.dimension.loads().is_empty()) {
            Some(line) => Problem {
                line: None,
                column: None,
                rows: Some(Lines {
                    sheet,
                    lines: vec![line],
                }),
                ..Problem::of(error)
            },
            None => Problem::in_sheet(error, sheet),
        }
    }

    fn read_existing(&self, source: &Source) -> Result<Opened> {
        let spec = self.dimension.spec_for(&LoadArguments::default())?;
        let mut opened = source.open(&self.dimension, &spec)?;
        opened.read_all(&spec)?;
        match opened
            .table
            .unreadable
            .first_key_value()
            .zip(opened.table.file.as_ref())
        {
            Some(((&row, bad), file)) => Err(file
                .numbering
                .blame(file.numbers[row], bad.error.clone())
                .into()),
            None => Ok(opened),
        }
    }
}

impl LoadCall {
    fn arguments(&self) -> Result<LoadArguments> {
        Ok(LoadArguments {
            as_of: self.as_of.clone().map(AsOf::Text),
            run_id: run_id(self.run_id.as_deref())?,
            spec: self.spec.clone(),
            overrides: self.r#override.clone(),
            retyped: Vec::new(),
            now: now(),
        })
    }
}

impl MendCall {
    fn request(self) -> Result<Correcting> {
        Ok(Correcting {
            key: json(&self.key)?,
            mend: match self.kind {
                MendKind::Correct => Mend::Correct(json(&self.values.unwrap_or_default())?),
                MendKind::Retract => Mend::Retract,
                MendKind::Reinstate => Mend::Reinstate,
            },
            valid_from: self.from.map(AsOf::Text),
            valid_to: self.to.map(AsOf::Text),
            run_id: run_id(self.run_id.as_deref())?,
            dry_run: false,
        })
    }
}

fn done(loaded: Loaded) -> Done {
    Done {
        counts: Some(AllCounts {
            counts: loaded.counts,
            rejected: loaded.rejected,
            ..AllCounts::default()
        }),
        warnings: loaded.warnings,
        load_id: Some(loaded.load_id),
        ..Done::default()
    }
}

fn source_read(opened: &Opened) -> SourceRead {
    SourceRead {
        rows: opened.table.rows.len(),
        types: opened.types.clone(),
        columns: opened
            .table
            .fields
            .iter()
            .map(|it| it.ty.to_string())
            .collect(),
    }
}

fn thrown(problem: Problem) -> Thrown {
    Thrown(Box::new(problem))
}

/// Turns the indexes of the rows at fault into the lines that the user sees.
fn in_rows(error: Error, tables: &[Table]) -> Thrown {
    let rows = error.rows.as_ref().and_then(|rows| {
        let sheet = tables.iter().position(|it| it.name == rows.source)?;
        let numbers = &tables[sheet].file.as_ref()?.numbers;
        let lines = rows.indexes.iter().map(|&it| numbers[it]).collect();
        Some(Lines { sheet, lines })
    });
    let problem = Problem::of(error);
    thrown(Problem {
        rows: rows.or(problem.rows.clone()),
        ..problem
    })
}

fn run_id(digits: Option<&str>) -> scd2_core::Result<Option<i64>> {
    let invalid = |_| {
        Error::new(
            Code::InvalidArgument,
            "run_id must be a whole number of up to 64 bits",
        )
    };
    digits.map(str::parse).transpose().map_err(invalid)
}

fn now() -> Time {
    time::from_unix_micros(Date::now() as i64 * 1000)
}
