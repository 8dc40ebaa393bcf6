//! A binding together with a host: what it takes to read, make and describe cells.

use std::cell::OnceCell;

use serde_json::Value as Json;

use crate::binding::{Binding, Column, find};
use crate::data::canonical::{self, Tag};
use crate::data::error::excerpt;
use crate::data::hash::{self, Hash};
use crate::data::row::{Cell, Row, copy};
use crate::data::time::{Axis, Time};
use crate::rules::host::{Host, Scalar, Spelling};
use crate::spec::FlagValues;
use crate::{Code, Error, Result, SqlType, Value};

pub struct Context<'a, H: Host> {
    pub binding: &'a Binding,
    pub host: &'a H,
    pub(crate) is_current: Option<FlagCells<H::Cell>>,
    pub(crate) is_deleted: Option<FlagCells<H::Cell>>,
    pub(crate) is_inferred: Option<FlagCells<H::Cell>>,
    /// What an event log calls a source row, once that is needed.
    pub(crate) row_word: OnceCell<H::Cell>,
}

/// A flag's column and its two values.
pub(crate) struct FlagCells<C> {
    pub column: usize,
    pub yes: C,
    no: C,
}

impl<C: Cell> FlagCells<C> {
    pub fn is_set(&self, row: &[C]) -> bool {
        row[self.column].same(&self.yes)
    }

    /// Leaves alone any other value that already reads as no.
    pub fn set(&self, row: &mut [C], on: bool) {
        if on != self.is_set(row) || row[self.column].is_null() {
            row[self.column] = if on { &self.yes } else { &self.no }.clone();
        }
    }
}

impl<'a, H: Host> Context<'a, H> {
    /// Fails if a flag's values do not suit its column.
    pub fn new(binding: &'a Binding, host: &'a H) -> Result<Self> {
        let flag = |path: &str, column: Option<usize>| {
            let Some(column) = column else {
                return Ok(None);
            };
            let ty = &binding.columns[column].ty;
            let FlagValues { yes, no } = binding.flag_values(column);
            let cell = |text: &str| {
                let checked = Value::parse(text, ty, &binding.zone);
                checked.map_err(|error| error.about(path).at(binding.spec.place(path)))?;
                host.parse(column, text)
            };
            Ok(Some(FlagCells {
                column,
                yes: cell(yes)?,
                no: no.map_or(Ok(H::Cell::NULL), cell)?,
            }))
        };
        let marks = &binding.marks;
        Ok(Self {
            binding,
            host,
            is_current: flag("layout.is_current", marks.is_current)?,
            is_deleted: flag("layout.is_deleted", marks.is_deleted)?,
            is_inferred: flag("layout.is_inferred", marks.is_inferred)?,
            row_word: OnceCell::new(),
        })
    }

    pub fn empty_row(&self) -> Row<H::Cell> {
        Row::nulls(self.binding.row_width())
    }

    pub(crate) fn key_only(&self, row: &[H::Cell]) -> Row<H::Cell> {
        let mut key = self.empty_row();
        copy(&self.binding.key, row, &mut key);
        key
    }

    /// Rule 3 of `docs/spec.md`: an "unknown member", which is never touched or checked.
    pub fn is_placeholder(&self, row: &[H::Cell]) -> bool {
        let id = self
            .binding
            .sequence_column()
            .and_then(|id| canonical::as_i64(row[id].canonical(), Tag::Integer));
        id.is_some_and(|id| id <= 0)
    }

    /// A time cell's instant on the target's axis.
    pub(crate) fn time(&self, cell: &H::Cell) -> Option<Time> {
        self.binding.read_time(cell.canonical())
    }

    /// What a row has in the spec's `time` column, if that is an instant.
    pub(crate) fn own_time(&self, row: &[H::Cell]) -> Option<Time> {
        self.time(&row[self.binding.time?])
    }

    /// When a stored row starts.
    pub(crate) fn start(&self, row: &[H::Cell]) -> Option<Time> {
        self.time(&row[self.binding.marks.valid_from])
    }

    /// A time of the axis `from`, cast to a time column.
    pub(crate) fn time_cell(&self, column: usize, from: Axis, time: Time) -> Result<H::Cell> {
        let axis = Axis::of(&self.binding.columns[column].ty);
        match axis.and_then(|axis| axis.cast(from.tag, time, &self.binding.zone)) {
            Some(ticks) => self.host.make(column, Scalar::Ticks(ticks)),
            None => self
                .host
                .parse(column, &from.sql_text(time, &self.binding.zone)),
        }
    }

    /// A time of the target's axis, cast to a time column.
    pub(crate) fn instant_cell(&self, column: usize, time: Time) -> Result<H::Cell> {
        self.time_cell(column, self.binding.axis, time)
    }

    pub(crate) fn integer_cell(&self, column: usize, value: i64) -> Result<H::Cell> {
        if self.binding.columns[column].ty.is_integer() {
            self.host.make(column, Scalar::Ticks(value))
        } else {
            self.host.parse(column, &value.to_string())
        }
    }

    pub(crate) fn hash_cell(&self, column: usize, hash: Hash) -> Result<H::Cell> {
        match self.binding.columns[column].ty {
            SqlType::Uuid => self.host.make(column, Scalar::Uuid(hash)),
            _ => self.host.parse(column, &hex::encode(hash)),
        }
    }

    pub(crate) fn row_hash(&self, row: &[H::Cell]) -> Hash {
        hash::hash_cells(self.binding.compared.iter().map(|&column| &row[column]))
    }

    /// A cell of one column, for another.
    pub(crate) fn convert(&self, from: usize, to: usize, cell: &H::Cell) -> Result<H::Cell> {
        if cell.is_null() || self.binding.columns[from].ty == self.binding.columns[to].ty {
            return Ok(cell.clone());
        }
        self.host.parse(to, &self.host.text(from, cell)?)
    }

    /// The cell as SQL casts it to text. `None` for NULL.
    pub(crate) fn text(&self, column: usize, cell: &H::Cell) -> Result<Option<String>> {
        let bytes = cell.canonical();
        if cell.is_null() {
            return Ok(None);
        }
        let axis = Axis::of(&self.binding.columns[column].ty);
        let time = axis.and_then(|axis| {
            Some(axis.sql_text(canonical::as_i64(bytes, axis.tag)?, &self.binding.zone))
        });
        let plain = time
            .or_else(|| canonical::as_text(bytes).map(str::to_owned))
            .or_else(|| canonical::as_bool(bytes).map(|it| it.to_string()));
        plain
            .map_or_else(|| self.host.text(column, cell), Ok)
            .map(Some)
    }

    /// The cell for a message.
    pub(crate) fn show(&self, column: usize, cell: &H::Cell) -> String {
        self.text(column, cell)
            .ok()
            .flatten()
            .map_or("null".to_owned(), |text| excerpt(&text))
    }

    pub(crate) fn show_time(&self, time: Time) -> String {
        self.binding.show_time(time)
    }

    /// A row's key as Postgres words it: `(id, region)=(1, north)`.
    pub fn show_key(&self, row: &[H::Cell]) -> String {
        let key = &self.binding.key;
        let names = self.binding.names(key).join(", ");
        let values = Vec::from_iter(key.iter().map(|&it| self.show(it, &row[it]))).join(", ");
        format!("({names})=({values})")
    }

    /// The cell as `to_jsonb` would give it, but for arrays and composites, which stay text.
    pub fn json(&self, column: usize, cell: &H::Cell) -> Result<Json> {
        let Some(text) = self.text(column, cell)? else {
            return Ok(Json::Null);
        };
        let ty = &self.binding.columns[column].ty;
        Ok(match Axis::of(ty).filter(|_| ty.is_calendar()) {
            Some(axis) => canonical::as_i64(cell.canonical(), axis.tag)
                .map(|time| axis.iso_text(time, "+00:00"))
                .into(),
            None if ty.is_number()
                || matches!(ty, SqlType::Boolean | SqlType::Json | SqlType::Jsonb) =>
            {
                serde_json::from_str(&text).unwrap_or(text.into())
            }
            None => text.into(),
        })
    }

    /// A row's key as `{"column": value}`.
    pub fn key_json(&self, row: &[H::Cell]) -> Result<Json> {
        let Binding { key, columns, .. } = self.binding;
        let member = |&it: &usize| Ok((columns[it].name.clone(), self.json(it, &row[it])?));
        key.iter().map(member).collect()
    }

    /// A row that holds only the key given as `{"column": value}`. Fails if a column would round or cut its value.
    pub fn key_from_json(&self, key: &Json) -> Result<Row<H::Cell>> {
        let names = self.binding.names(&self.binding.key);
        let wrong = || {
            let member = |name: &String| format!("{}: ...", Json::from(name.as_str()));
            let members = Vec::from_iter(names.iter().map(member)).join(", ");
            let message = "the key must name each key column, and no other";
            Error::new(Code::InvalidArgument, message).hint(format!("Write it as {{{members}}}."))
        };
        let members = key
            .as_object()
            .filter(|members| members.len() == names.len())
            .ok_or_else(wrong)?;
        let mut row = self.empty_row();
        for (name, &column) in names.iter().zip(&self.binding.key) {
            let position = find(name, members.keys().map(String::as_str))?;
            let value = position.and_then(|position| members.values().nth(position));
            row[column] = self.exact_cell(column, value.ok_or_else(wrong)?)?;
        }
        Ok(row)
    }

    /// What a column makes of a value by rounding or cutting it is some other key.
    fn exact_cell(&self, column: usize, value: &Json) -> Result<H::Cell> {
        let Column { name, ty, .. } = &self.binding.columns[column];
        let Some(written) = literal(value, ty) else {
            return Ok(H::Cell::NULL);
        };
        let cell = self.host.parse(column, &written)?;
        let printed = self
            .host
            .spelling(Spelling::Portable, || self.text(column, &cell))?;
        let printed = printed.unwrap_or_default();
        if ty.keeps_all(&written, &printed, &self.binding.zone) {
            return Ok(cell);
        }
        let [written, printed] = [&written, &printed].map(|it| excerpt(it));
        let message = format!(
            "key column \"{name}\" is {ty}, and would take \"{written}\" for \"{printed}\""
        );
        Err(Error::new(Code::InvalidValue, message)
            .hint(format!("If you mean the key \"{printed}\", write it so.")))
    }

    /// The reverse of [`Context::json`], which also takes a list for an array.
    pub(crate) fn cell_from_json(&self, column: usize, value: &Json) -> Result<H::Cell> {
        let text = literal(value, &self.binding.columns[column].ty);
        text.map_or(Ok(H::Cell::NULL), |text| self.host.parse(column, &text))
    }
}

/// The text that a type reads as this value. `None` for NULL.
fn literal(value: &Json, ty: &SqlType) -> Option<String> {
    Some(match (value, ty) {
        (Json::Null, _) => return None,
        (_, SqlType::Json | SqlType::Jsonb) => value.to_string(),
        (Json::String(text), _) => text.clone(),
        (Json::Array(_), SqlType::Array(_)) => array_literal(value),
        _ => value.to_string(),
    })
}

fn array_literal(value: &Json) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    match value {
        Json::Null => "NULL".to_owned(),
        Json::Array(items) => {
            let items = Vec::from_iter(items.iter().map(array_literal));
            format!("{{{}}}", items.join(","))
        }
        Json::String(text) => quoted(text),
        other => quoted(&other.to_string()),
    }
}
