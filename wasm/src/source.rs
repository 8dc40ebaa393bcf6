//! Rows of JavaScript objects as typed tables, whose columns carry over from load to load.

use std::collections::BTreeMap;

use scd2_core::binding::find;
use scd2_core::data::error::excerpt;
use scd2_core::memory::{BadCells, Table};
use scd2_core::spec::{Input, Setting, Strategy};
use scd2_core::{Code, Error, Field, Result, Spec, SqlType, Value};

use crate::cell::Cell;
use crate::infer::Kind;
use crate::known::Column;
use crate::sheet::{Sheet, SheetColumn};

/// What a sheet is read against.
pub struct Reader<'a> {
    pub spec: &'a Spec,
    /// The same source's columns in the last load.
    pub earlier: &'a [Column],
    /// Every column so far, whether loaded or taken over.
    pub seen: &'a [Column],
    /// The sheet is a table to take over, not a source.
    pub is_target: bool,
}

pub struct Reading {
    pub table: Table,
    pub columns: Vec<Column>,
    /// Columns whose inferred type gave way, with the type that each had.
    pub retyped: Vec<(Field, SqlType)>,
}

impl Reader<'_> {
    pub fn read(&self, sheet: &Sheet) -> Result<Reading> {
        let (mut columns, mut cells) = (Vec::new(), Vec::new());
        for given in &sheet.columns {
            let read = given.cells(&sheet.name)?;
            columns.push(self.column(sheet, given, &read)?);
            cells.push(read);
        }
        columns.extend(self.left_out(sheet).cloned());
        self.settle_unknown(&mut columns);

        let zone = self.spec.zone();
        let (mut rows, mut unreadable) = (Vec::with_capacity(sheet.length), BTreeMap::new());
        for index in 0..sheet.length {
            let mut row = Vec::with_capacity(columns.len());
            for ((Column { ty, kind, .. }, given), own) in
                columns.iter().zip(&sheet.columns).zip(&cells)
            {
                let cell = own.get(index).unwrap_or(&Cell::Null);
                if let Some(value) = cell.as_it_is(ty) {
                    row.push(value);
                    continue;
                }
                let value = match kind {
                    Some(Kind::Json) => cell.to_json_value(ty),
                    Some(Kind::Date) => whole_day(cell).and_then(|()| cell.to_value(ty, &zone)),
                    _ => cell.to_value(ty, &zone),
                };
                match value {
                    Err(error) if error.code == Code::InvalidValue && !self.is_target => {
                        let bad = unreadable.entry(index).or_insert_with(|| BadCells {
                            error: error.about(format_args!("column \"{}\"", given.name)),
                            fields: Vec::new(),
                            row: as_given(sheet, &cells, index),
                            is_misshapen: false,
                        });
                        bad.fields.push(row.len());
                        row.push(Value::NULL);
                    }
                    value => {
                        row.push(value.map_err(|error| given.locate(error, &sheet.name, index))?)
                    }
                }
            }
            row.resize(columns.len(), Value::NULL);
            rows.push(row);
        }

        let retyped = columns.iter().filter_map(|now| {
            let was = self.known(sheet, &now.name)?;
            let gives_way = was.kind? == Kind::Unknown || now.kind.is_some();
            (gives_way && was.ty != now.ty).then(|| (was.field(), now.ty.clone()))
        });
        Ok(Reading {
            table: Table {
                name: sheet.name.clone(),
                fields: columns.iter().map(Column::field).collect(),
                rows,
                unreadable,
                file: None,
            },
            retyped: retyped.collect(),
            columns,
        })
    }

    /// The earlier column that this name stands for.
    fn known(&self, sheet: &Sheet, name: &str) -> Option<&Column> {
        [self.earlier, self.seen].into_iter().find_map(|known| {
            let names = known.iter().map(|column| column.name.as_str());
            let found = &known[find(name, names).ok()??];
            let is_anothers = |other: &SheetColumn| other.name == found.name && other.name != name;
            (!sheet.columns.iter().any(is_anothers)).then_some(found)
        })
    }

    /// Earlier columns that no row mentions, and that are NULL for this load.
    ///
    /// A snapshot that drops a column which had values is left for the load to refuse.
    fn left_out<'a>(&'a self, sheet: &'a Sheet) -> impl Iterator<Item = &'a Column> {
        let known = if self.earlier.is_empty() && sheet.length == 0 {
            self.seen
        } else {
            self.earlier
        };
        known.iter().filter(move |column| {
            let name = &column.name;
            let is_given = sheet.columns.iter().any(|given| {
                let known = self.known(sheet, &given.name);
                known.is_some_and(|known| known.name == *name)
            });
            let may_be_absent = sheet.length == 0
                || self.spec.input == Input::Changes
                || column.kind == Some(Kind::Unknown)
                || self.is_deletion_flag(name);
            !is_given && may_be_absent
        })
    }

    fn column(&self, sheet: &Sheet, given: &SheetColumn, cells: &[Cell]) -> Result<Column> {
        let (name, known) = (&given.name, self.known(sheet, &given.name));
        let column = |ty, kind| {
            Ok(Column {
                name: name.clone(),
                ty,
                kind,
            })
        };
        let declared = given.declared.as_deref().map(SqlType::parse).or_else(|| {
            let known = known.filter(|known| known.kind.is_none());
            known.map(|known| known.ty.clone())
        });
        if let Some(ty) = declared {
            return column(ty, None);
        }
        let was = known.and_then(|known| known.kind).unwrap_or_default();
        let kind = Kind::of_all(cells)
            .map(|kind| {
                if was == Kind::Unknown {
                    self.by_job(name, kind, cells)
                } else {
                    kind
                }
            })
            .and_then(|kind| was.widen(kind).ok_or((was, kind)))
            .map_err(|(one, other)| {
                let odd = cells.iter().position(|cell| Kind::of(cell) == other);
                let (one, other) = (one.sql_type(), other.sql_type());
                let message = format!("column \"{name}\" has both {one} and {other} values");
                Error::new(Code::TypeMismatch, message)
                    .hint("Give it values of one kind, or declare its type in columns.")
                    .in_rows(&sheet.name, Vec::from_iter(odd))
            })?;
        column(kind.sql_type(), Some(kind))
    }

    /// Strings are text, except where the spec says that a column holds times or hashes.
    fn by_job(&self, name: &str, kind: Kind, cells: &[Cell]) -> Kind {
        let layout = &self.spec.layout;
        let is_hash = self.is_target && is_setting(name, &layout.row_hash, "row_hash");
        let is_hash_id = self.is_target
            && layout.strategy() == Strategy::Hash
            && is_named(
                name,
                layout
                    .version_id
                    .given()
                    .and_then(|id| id.column.as_deref())
                    .unwrap_or("version_id"),
            );
        match kind {
            Kind::Text | Kind::Unknown if is_hash || is_hash_id => Kind::Uuid,
            // Later loads may bring times of day, so a date is chosen only where its step matters.
            Kind::Text
                if self.is_time(name)
                    && layout.inclusive_end
                    && cells.iter().all(|cell| whole_day(cell).is_ok()) =>
            {
                Kind::Date
            }
            Kind::Text if self.is_time(name) => Kind::Instant,
            _ => kind,
        }
    }

    fn is_time(&self, name: &str) -> bool {
        let layout = &self.spec.layout;
        let interval = [
            (&layout.valid_from, "valid_from"),
            (&layout.valid_to, "valid_to"),
        ];
        let stamps = [
            (&layout.source_time, "source_time"),
            (&layout.inserted_at, "inserted_at"),
            (&layout.updated_at, "updated_at"),
        ];
        let has_layout = self.is_target || self.spec.input == Input::Versions;
        let mut times = interval
            .into_iter()
            .chain(stamps.into_iter().filter(|(setting, _)| setting.is_asked()));
        self.spec
            .time
            .as_deref()
            .is_some_and(|time| is_named(name, time))
            || (has_layout && times.any(|(setting, default)| is_setting(name, setting, default)))
    }

    fn is_deletion_flag(&self, name: &str) -> bool {
        let deleted = self.spec.deleted.given();
        deleted.is_some_and(|it| it.value.is_none() && is_named(name, &it.column))
    }

    /// Gives each column that has held only NULLs a type that suits its job, for the time being.
    fn settle_unknown(&self, columns: &mut [Column]) {
        let valued: Vec<Field> = columns
            .iter()
            .filter(|column| column.kind != Some(Kind::Unknown))
            .map(Column::field)
            .collect();
        let parent_keys = self
            .spec
            .parent
            .iter()
            .flat_map(|parent| parent.key.iter().zip(&self.spec.key));
        for column in columns
            .iter_mut()
            .filter(|column| column.kind == Some(Kind::Unknown))
        {
            let name = &column.name;
            let like = |is_model: &dyn Fn(&str) -> bool| {
                let model = valued.iter().find(|field| is_model(&field.name));
                model.map(|field| field.ty.clone())
            };
            column.ty = if self.is_time(name) {
                like(&|other| self.is_time(other)).unwrap_or(SqlType::Timestamptz(None))
            } else if self.is_deletion_flag(name) {
                SqlType::Boolean
            } else {
                let link = parent_keys.clone().find(|(link, _)| is_named(name, link));
                let key = link.and_then(|(_, key)| like(&|other| is_named(other, key)));
                key.unwrap_or(SqlType::Text)
            };
        }
    }
}

/// A row that cannot be read, for its reject.
fn as_given(sheet: &Sheet, cells: &[Vec<Cell>], index: usize) -> serde_json::Value {
    let member = |(column, cells): (&SheetColumn, &Vec<Cell>)| {
        let cell = cells.get(index).and_then(|it| it.json().ok());
        (column.name.clone(), cell.unwrap_or_default())
    };
    sheet.columns.iter().zip(cells).map(member).collect()
}

fn is_named(name: &str, wanted: &str) -> bool {
    matches!(find(wanted, [name].into_iter()), Ok(Some(_)))
}

fn is_setting(name: &str, setting: &Setting<String>, default: &str) -> bool {
    !setting.is_off() && is_named(name, setting.given().map_or(default, String::as_str))
}

/// Refuses what a date column would cut short.
fn whole_day(cell: &Cell) -> Result<()> {
    match cell {
        Cell::Text(text) if text.trim().len() <= "2024-01-31".len() => Ok(()),
        Cell::Text(_) | Cell::Instant(_) => {
            let text = &cell.text()?;
            let message = format!(
                "\"{}\" has a time of day, and earlier values were dates",
                excerpt(text)
            );
            Err(Error::new(Code::TypeMismatch, message)
                .hint("Declare the column's type in columns."))
        }
        _ => Ok(()),
    }
}
