//! A bound spec, with rows and versions written as text. Only this file makes a context, a host or a row.

use std::cell::Cell as Counter;
use std::cmp::Ordering;

use crate::binding::Binding;
use crate::binding::state::State;
use crate::data::canonical::Tag;
use crate::data::row::Row;
use crate::data::time::{Axis, Time};
use crate::rules::context::Context;
use crate::rules::host::{Host, Scalar};
use crate::rules::timeline::settle::AuditValues;
use crate::rules::timeline::{Timeline, Version};
use crate::{Field, Result, Spec, SqlType, Value};

pub type Versions = Vec<Version<Value>>;

pub struct Values {
    binding: &'static Binding,
}

impl Host for Values {
    type Cell = Value;

    fn make(&self, column: usize, scalar: Scalar) -> Result<Value> {
        let axis = Axis::of(&self.binding.columns[column].ty);
        Ok(match scalar {
            Scalar::Uuid(bytes) => Value::uuid(bytes),
            Scalar::Ticks(ticks) => Value::ticks(axis.map_or(Tag::Integer, |it| it.tag), ticks),
        })
    }

    fn parse(&self, column: usize, text: &str) -> Result<Value> {
        Value::parse(text, &self.binding.columns[column].ty, &self.binding.zone)
    }

    fn text(&self, _: usize, cell: &Value) -> Result<String> {
        Ok(cell.text(&self.binding.zone).unwrap())
    }

    fn compare(&self, column: usize, a: &Value, b: &Value) -> Ordering {
        a.compare(b, &self.binding.columns[column].ty)
    }
}

pub struct Fixture {
    pub cx: Context<'static, Values>,
    last_id: Counter<i64>,
}

impl Fixture {
    /// Binds `{key: id, SETTINGS}` to a new target. `columns` are the source's others: `city, at:integer`.
    ///
    /// Time counts in integers, so a spec with no `time` gets `layout.time_type`.
    pub fn new(columns: &str, settings: &str) -> Self {
        let text = format!("{{key: id, {settings}}}");
        let is_dated = Spec::parse_with(&text, None).unwrap().time.is_some();
        let integers = (!is_dated).then_some("layout: {time_type: integer}");
        let field = |column: &str| {
            let (name, ty) = column.split_once(':').unwrap_or((column, "text"));
            Field::new(name, SqlType::parse(ty))
        };
        let source = ["id:integer"].into_iter().chain(columns.split(", "));
        let source: Vec<_> = source.map(field).collect();
        let spec = Spec::parse_with(&text, integers).unwrap();
        let binding = Binding::new(spec, source.into(), None, &State::default()).unwrap();
        // A context borrows these, and a test is short.
        let binding = &*Box::leak(Box::new(binding));
        let cx = Context::new(binding, &*Box::leak(Box::new(Values { binding }))).unwrap();
        Self {
            cx,
            last_id: Counter::new(0),
        }
    }

    pub fn column(&self, name: &str) -> usize {
        let mut columns = self.cx.binding.columns.iter();
        let found = columns.position(|column| column.name == name);
        found.unwrap_or_else(|| panic!("there is no column {name}"))
    }

    /// A row of key 1, from `city=Oslo at=5`. Its other cells are NULL.
    pub fn row(&self, cells: &str) -> Row<Value> {
        let mut row = self.cx.empty_row();
        for cell in ["id=1"].into_iter().chain(cells.split_whitespace()) {
            let (name, text) = cell.split_once('=').unwrap();
            let column = self.column(name);
            row[column] = self.cx.host.parse(column, text).unwrap();
        }
        row
    }

    /// Rows, each with its own time.
    pub fn dated(&self, rows: &[&str]) -> Vec<(Time, Row<Value>)> {
        let rows = rows.iter().map(|cells| self.row(cells));
        rows.map(|row| (self.cx.row_time(&row).unwrap().unwrap(), row))
            .collect()
    }

    /// New versions, from `1..5 city=Oslo, 5.. city=Oslo deleted`.
    pub fn versions(&self, versions: &str) -> Versions {
        let version = |text: &str| {
            let (span, cells) = text.split_once(' ').unwrap_or((text, ""));
            let (from, to) = span.split_once("..").unwrap();
            let live_cells = cells.trim_end_matches("deleted");
            Version {
                to: (!to.is_empty()).then(|| to.parse().unwrap()),
                deleted: live_cells != cells,
                ..Version::new(self.row(live_cells), from.parse().unwrap())
            }
        };
        versions.split_terminator(", ").map(version).collect()
    }

    /// Those versions, settled and read back. Sequence keys go on from 1.
    pub fn stored(&self, versions: &str) -> Versions {
        self.store(&[], self.versions(versions))
    }

    pub fn settle(&self, stored: &[Version<Value>], mut versions: Versions, run: i64) -> Versions {
        let audit = AuditValues {
            run_id: Some(run),
            now: 0,
        };
        self.cx.settle(stored, &mut versions, audit).unwrap();
        let new = versions.iter_mut().filter(|it| it.origin.is_none());
        let next = |_| self.last_id.replace(self.last_id.get() + 1) + 1;
        let draw = |count| Ok((0..count).map(next).collect());
        crate::rules::timeline::surrogate::number(&self.cx, new.map(|it| &mut it.row), draw)
            .unwrap();
        versions
    }

    /// The versions as the next load would find them.
    pub fn store(&self, stored: &[Version<Value>], versions: Versions) -> Versions {
        let settled = self.settle(stored, versions, 1).into_iter();
        self.cx.versions(settled.map(|it| it.row).collect())
    }

    pub fn timeline(&self, stored: &[Version<Value>]) -> Timeline<'_, Values> {
        Timeline::new(&self.cx, stored.to_vec())
    }

    /// These columns of each version, as `1..5 Oslo, 5.. Oslo deleted`.
    pub fn show(&self, versions: &[Version<Value>], columns: &str) -> String {
        let show = |version: &Version<Value>| {
            let to = version.to.map(|to| to.to_string()).unwrap_or_default();
            let mut words = vec![format!("{}..{to}", version.from)];
            words.extend(columns.split_whitespace().map(|it| self.cell(version, it)));
            words.extend(version.deleted.then(|| "deleted".to_owned()));
            words.join(" ")
        };
        versions.iter().map(show).collect::<Vec<_>>().join(", ")
    }

    pub fn cell(&self, version: &Version<Value>, name: &str) -> String {
        let text = version.row[self.column(name)].text(&self.cx.binding.zone);
        text.unwrap_or_else(|| "null".to_owned())
    }
}
