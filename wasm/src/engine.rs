//! A dimension in memory, with the column types that its loads have settled on.

use js_sys::{Array, Date};
use scd2_core::binding::Role;
use scd2_core::data::caller::Caller;
use scd2_core::data::time::{self, Time};
use scd2_core::engine::{Correcting, Mend, Pruning};
use scd2_core::memory::{Dimension, LoadArguments, Loaded, Table};
use scd2_core::results::{AsJson, LoadRow, Present};
use scd2_core::rules::load::AsOf;
use scd2_core::spec::Input;
use scd2_core::{Code, Error, Field, Spec, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::cell::Cell;
use crate::known::{Column, Known};
use crate::output::{self, LoadResult, Thrown, Timeline, Version};
use crate::sheet::Sheet;
use crate::source::Reader;
use crate::values::{self, Values};

type Result<T> = std::result::Result<T, Thrown>;

/// The arguments of a load.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    sheets: Vec<Sheet>,
    as_of: Option<String>,
    run_id: Option<String>,
    spec: Option<String>,
    r#override: Option<String>,
}

#[wasm_bindgen]
pub struct Engine {
    dimension: Dimension,
    own: Own,
}

/// What the package keeps beside a dimension. It is saved too.
#[derive(Default, Serialize, Deserialize)]
struct Own {
    known: Known,
    /// Each load that changed what is known, with what an undo goes back to.
    known_before: Vec<(i64, Known)>,
    /// The `columns` option, as it stood at the last save.
    declared: Vec<(String, String)>,
    values: Values,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(
        spec: &str,
        #[wasm_bindgen(unchecked_param_type = "Sheet | undefined")] table: JsValue,
        json_as_text: bool,
    ) -> Result<Engine> {
        let mut known = Known::default();
        let dimension = match argument::<Option<Sheet>>(table)? {
            None => Dimension::new(spec)?,
            Some(sheet) => {
                let reader = Reader {
                    spec: &Spec::parse(spec)?,
                    earlier: &[],
                    seen: &[],
                    is_target: true,
                };
                let read = reader.read(&sheet)?;
                let dimension = Dimension::with_table(spec, read.table)?;
                let stored = dimension.columns();
                // Prepared versions bring their own bookkeeping columns. Other sources have none.
                let is_data = |(field, role): &(Field, Role), column: &Column| {
                    *field == column.field()
                        && (reader.spec.input == Input::Versions
                            || role.is_loaded()
                            || matches!(role, Role::Key | Role::Unmanaged))
                };
                known.seen = read.columns;
                known
                    .seen
                    .retain(|column| stored.iter().any(|it| is_data(it, column)));
                dimension
            }
        };
        Ok(Self {
            dimension,
            own: Own {
                known,
                values: Values { json_as_text },
                ..Own::default()
            },
        })
    }

    pub fn save(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "[string, string][]")] declared: JsValue,
    ) -> Result<Vec<u8>> {
        self.own.declared = argument(declared)?;
        Ok(self.dimension.save(&self.own)?)
    }

    pub fn restore(bytes: &[u8]) -> Result<Engine> {
        let (dimension, own) = Dimension::restore(bytes)?;
        Ok(Self { dimension, own })
    }

    #[wasm_bindgen(unchecked_return_type = "[string, string][]")]
    pub fn declared(&self) -> JsValue {
        output::object(&self.own.declared)
    }

    #[wasm_bindgen(unchecked_return_type = "LoadResult")]
    pub fn apply(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue,
    ) -> Result<JsValue> {
        let (sources, call, known) = self.prepare(argument(request)?)?;
        let loaded = self.dimension.apply(&sources, &call)?;
        if known != self.own.known {
            let before = std::mem::replace(&mut self.own.known, known);
            self.own.known_before.push((loaded.load_id, before));
        }
        Ok(load_result(loaded))
    }

    #[wasm_bindgen(unchecked_return_type = "PlanRow[]")]
    pub fn plan(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue,
    ) -> Result<Array> {
        let (sources, call, _) = self.prepare(argument(request)?)?;
        let plan = self.dimension.plan(&sources, &call, &self.own.values)?;
        Ok(output::list(plan))
    }

    /// The cells of the rows that hold at a time.
    #[wasm_bindgen(js_name = asOf, unchecked_return_type = "Value[]")]
    pub fn as_of(&self, time: Option<String>) -> Result<Array> {
        let held = self.dimension.as_of(time.map(AsOf::Text).as_ref())?;
        let table = self.dimension.table();
        Ok(self.cells_of(held.iter().map(|&it| &table.rows[it]), &table.fields))
    }

    #[wasm_bindgen(unchecked_return_type = "DiffRow[]")]
    pub fn diff(&self, from: String, to: Option<String>) -> Result<Array> {
        let (from, to) = (AsOf::Text(from), to.map(AsOf::Text));
        Ok(output::list(self.dimension.diff(
            &from,
            to.as_ref(),
            &self.own.values,
        )?))
    }

    #[wasm_bindgen(unchecked_return_type = "PlanRow[]")]
    pub fn changes(&self, load_id: Option<String>) -> Result<Array> {
        let load_id = id("loadId", load_id)?;
        Ok(output::list(
            self.dimension.changes(load_id, &self.own.values)?,
        ))
    }

    #[wasm_bindgen(unchecked_return_type = "Reject[]")]
    pub fn rejects(&self, load_id: Option<String>) -> Result<Array> {
        let rejects = self.dimension.rejects(id("loadId", load_id)?)?.rows;
        Ok(rejects
            .into_iter()
            .map(|it| values::json(&AsJson::row(it)))
            .collect())
    }

    #[wasm_bindgen(unchecked_return_type = "HistoryRow[]")]
    pub fn history(&self, key: &JsValue) -> Result<Array> {
        let key = Cell::read(key)?.json()?;
        Ok(output::list(
            self.dimension.history(&key, &self.own.values)?,
        ))
    }

    /// The cells of the table as a load left it.
    #[wasm_bindgen(js_name = knownAt, unchecked_return_type = "Value[]")]
    pub fn known_at(&self, load_id: String) -> Result<Array> {
        let load_id = id("loadId", Some(load_id))?.unwrap_or_default();
        let table = self.dimension.known_at(load_id)?;
        Ok(self.cells_of(table.rows.iter(), &table.fields))
    }

    #[wasm_bindgen(unchecked_return_type = "LoadRow[]")]
    pub fn loads(&self) -> Array {
        let row = |load| {
            // By way of JSON, so that a large run id becomes a bigint.
            let mut row = AsJson::row(LoadRow::new(load, |it| self.own.values.clock(it)));
            // A call in memory reads the clock only once.
            row.as_object_mut().map(|it| it.shift_remove("duration"));
            values::json(&row)
        };
        self.dimension.loads().into_iter().map(row).collect()
    }

    #[wasm_bindgen(js_name = setNote)]
    pub fn set_note(&mut self, note: Option<String>) {
        self.dimension.set_note(note);
    }

    /// In place of `values`, false retracts the key and true reinstates it.
    #[wasm_bindgen(unchecked_return_type = "PlanRow[]")]
    pub fn mend(
        &mut self,
        key: &JsValue,
        values: &JsValue,
        from: Option<String>,
        to: Option<String>,
        run_id: Option<String>,
        dry_run: bool,
    ) -> Result<Array> {
        let request = Correcting {
            key: Cell::read(key)?.json()?,
            mend: match values.as_bool() {
                Some(false) => Mend::Retract,
                Some(true) => Mend::Reinstate,
                None => Mend::Correct(Cell::read(values)?.json()?),
            },
            valid_from: from.map(AsOf::Text),
            valid_to: to.map(AsOf::Text),
            run_id: id("runId", run_id)?,
            dry_run,
        };
        let mended = self.dimension.correct(&request, now(), &self.own.values)?;
        Ok(output::list(mended.steps))
    }

    #[wasm_bindgen(unchecked_return_type = "Pruned")]
    pub fn prune(&mut self, before: String, versions: bool, dry_run: bool) -> Result<JsValue> {
        let request = Pruning {
            before: AsOf::Text(before),
            versions,
            dry_run,
        };
        Ok(output::object(&self.dimension.prune(&request, now())?))
    }

    /// The table's cells, row after row.
    #[wasm_bindgen(unchecked_return_type = "Value[]")]
    pub fn cells(&self) -> Array {
        let table = self.dimension.table();
        self.cells_of(table.rows.iter(), &table.fields)
    }

    #[wasm_bindgen(unchecked_return_type = "Column[]")]
    pub fn columns(&self) -> Array {
        let columns = self.dimension.columns().into_iter();
        output::list(columns.map(|(field, role)| output::Column {
            ty: field.ty.to_string(),
            name: field.name,
            role,
        }))
    }

    #[wasm_bindgen(unchecked_return_type = "Timeline[]")]
    pub fn timelines(&self) -> Result<Array> {
        let timelines = self.dimension.timelines()?.into_iter();
        Ok(output::list(timelines.map(|timeline| {
            let versions = timeline.versions.iter().map(|span| Version {
                row: span.row,
                from: values::time(&span.from).unwrap_or_default(),
                to: values::time(&span.to),
                deleted: span.deleted,
            });
            Timeline {
                key: self.own.values.key(&timeline.key),
                versions: versions.collect(),
            }
        })))
    }

    #[wasm_bindgen(unchecked_return_type = "Violation[]")]
    pub fn check(&self) -> Result<Array> {
        Ok(output::list(self.dimension.check(&self.own.values)?))
    }

    #[wasm_bindgen(unchecked_return_type = "Fix[]")]
    pub fn repair(&mut self, dry_run: bool) -> Result<Array> {
        Ok(output::list(self.dimension.repair(
            dry_run,
            now(),
            &self.own.values,
        )?))
    }

    #[wasm_bindgen(unchecked_return_type = "LoadResult")]
    pub fn undo(&mut self, load_id: Option<String>) -> Result<JsValue> {
        let undone = self.dimension.undo(id("loadId", load_id)?, now())?;
        while let Some((_, known)) = self
            .own
            .known_before
            .pop_if(|(load_id, _)| !self.dimension.stands(*load_id))
        {
            self.own.known = known;
        }
        Ok(load_result(undone))
    }

    pub fn erase(&mut self, key: &JsValue) -> Result<f64> {
        Ok(self
            .dimension
            .erase(&Cell::read(key)?.json()?, None, now())? as f64)
    }
}

impl Engine {
    /// The sources and arguments of a load, and what will be known if it succeeds.
    fn prepare(&self, request: Request) -> Result<(Vec<Table>, LoadArguments, Known)> {
        let text = request
            .spec
            .clone()
            .unwrap_or_else(|| self.dimension.spec());
        let spec = Spec::parse_with(&text, request.r#override.as_deref())?;
        let stored = self.dimension.columns();
        let mut before = self.own.known.clone();
        before.rename(&spec);
        let (mut sources, mut retyped, mut known) = (Vec::new(), Vec::new(), before.clone());
        for sheet in request.sheets {
            let earlier = before.sources.iter().find(|(name, _)| *name == sheet.name);
            let reader = Reader {
                spec: &spec,
                earlier: earlier.map_or(&[], |(_, columns)| columns),
                seen: &before.seen,
                is_target: false,
            };
            let read = reader.read(&sheet)?;
            for (was, ty) in read.retyped {
                let names = [Some(&was.name), spec.renamed.get(&was.name)];
                let stored_as = |name: &&String| {
                    stored
                        .iter()
                        .any(|(it, _)| (&it.name, &it.ty) == (name, &was.ty))
                };
                retyped.extend(
                    names
                        .into_iter()
                        .flatten()
                        .find(stored_as)
                        .map(|name| Field::new(name, ty)),
                );
            }
            sources.push(read.table);
            known.learn(sheet.name, read.columns);
        }
        let call = LoadArguments {
            as_of: request.as_of.map(AsOf::Text),
            run_id: id("runId", request.run_id)?,
            spec: request.spec,
            overrides: request.r#override,
            retyped,
            now: now(),
        };
        Ok((sources, call, known))
    }

    fn cells_of<'r>(&self, rows: impl Iterator<Item = &'r Vec<Value>>, fields: &[Field]) -> Array {
        let cells = rows.flat_map(|row| row.iter().zip(fields));
        cells
            .map(|(cell, field)| self.own.values.one(cell, &field.ty))
            .collect()
    }
}

fn argument<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    let invalid =
        |error: serde_wasm_bindgen::Error| Error::new(Code::InvalidArgument, error.to_string());
    Ok(serde_wasm_bindgen::from_value(value).map_err(invalid)?)
}

fn id(name: &str, digits: Option<String>) -> Result<Option<i64>> {
    let invalid = |_| {
        Error::new(
            Code::InvalidArgument,
            format!("{name} must be a whole number of up to 64 bits"),
        )
    };
    Ok(digits
        .map(|digits| digits.parse())
        .transpose()
        .map_err(invalid)?)
}

fn now() -> Time {
    time::from_unix_micros(Date::now() as i64 * 1000)
}

fn load_result(loaded: Loaded) -> JsValue {
    output::object(&LoadResult {
        load_id: loaded.load_id,
        counts: loaded.counts,
        // The caller times the call, conversions included.
        duration: 0.0,
        rejected: loaded.rejected,
        warnings: Vec::from_iter(loaded.warnings.iter().map(|it| Caller::JavaScript.word(it))),
    })
}
