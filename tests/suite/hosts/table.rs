//! Rows as text, compared by value.

use std::fmt;

use anyhow::{Context, Result, ensure};
use scd2_core::data::row::Cell as _;
use scd2_core::data::time::Zone;
use scd2_core::{Field, SqlType, Value};

pub type Cell = Option<String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<Field>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// An empty table with these names and SQL types.
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, &'a str)>) -> Table {
        let field = |(name, ty)| Field::new(name, SqlType::parse(ty));
        Table {
            columns: columns.into_iter().map(field).collect(),
            rows: Vec::new(),
        }
    }

    /// Reads rows as scenario files write them. The header names some of this table's columns.
    pub fn read(&self, text: &str) -> Result<Table> {
        let mut lines = text.lines().filter(|line| !line.trim().is_empty());
        let header = lines.next().context("a table needs a header")?;
        let names: Vec<_> = header.split('|').map(str::trim).collect();
        let mut table = self.select(&names)?;
        table.rows.clear();
        for line in lines {
            let row: Vec<_> = line.split('|').map(read_cell).collect::<Result<_>>()?;
            ensure!(row.len() == names.len(), "wrong number of cells: {line}");
            table.rows.push(row);
        }
        Ok(table)
    }

    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|it| it.name.as_str()).collect()
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        let found = self.columns.iter().position(|it| it.name == name);
        found.with_context(|| format!("no column {name} among {:?}", self.names()))
    }

    pub fn select(&self, names: &[&str]) -> Result<Table> {
        let picked = names.iter().map(|name| self.position(name));
        let picked: Vec<usize> = picked.collect::<Result<_>>()?;
        let pick = |row: &Vec<Cell>| picked.iter().map(|&at| row[at].clone()).collect();
        Ok(Table {
            columns: picked.iter().map(|&at| self.columns[at].clone()).collect(),
            rows: self.rows.iter().map(pick).collect(),
        })
    }

    pub fn without(&self, names: &[&str]) -> Table {
        let mut kept = self.names();
        kept.retain(|name| !names.contains(name));
        self.select(&kept).expect("its own columns")
    }

    pub fn values(&self) -> scd2_core::Result<Vec<Vec<Value>>> {
        let value = |(cell, column): (&Cell, &Field)| match cell {
            Some(text) => Value::parse(text, &column.ty, &Zone::UTC),
            None => Ok(Value::NULL),
        };
        let row = |row: &Vec<Cell>| row.iter().zip(&self.columns).map(value).collect();
        self.rows.iter().map(row).collect()
    }

    /// Requires the same columns, and the same rows in the same order.
    pub fn must_equal(&self, expected: &Table) -> Result<()> {
        self.must_match(expected, |_| {})
    }

    /// Requires the same columns, and the same rows in any order.
    pub fn must_hold(&self, expected: &Table) -> Result<()> {
        self.must_match(expected, <[_]>::sort)
    }

    fn must_match(&self, expected: &Table, arrange: fn(&mut [Vec<u8>])) -> Result<()> {
        ensure!(
            self.columns == expected.columns,
            "expected columns\n{}\nbut found\n{}",
            expected.declaration(),
            self.declaration()
        );
        let canonical = |table: &Table| -> Result<Vec<Vec<u8>>> {
            let join = |row: &Vec<Value>| row.iter().flat_map(Value::canonical).copied().collect();
            let mut rows: Vec<_> = table.values()?.iter().map(join).collect();
            arrange(&mut rows);
            Ok(rows)
        };
        ensure!(
            canonical(self)? == canonical(expected)?,
            "expected\n{expected}but found\n{self}"
        );
        Ok(())
    }

    /// The columns as scenario files declare them.
    pub fn declaration(&self) -> String {
        let declare = |column: &Field| format!("{}: \"{}\"", column.name, column.ty);
        let columns: Vec<_> = self.columns.iter().map(declare).collect();
        format!("{{{}}}", columns.join(", "))
    }
}

fn read_cell(text: &str) -> Result<Cell> {
    Ok(match text.trim() {
        "" => None,
        quoted if quoted.starts_with('"') => Some(serde_json::from_str(quoted)?),
        plain => Some(plain.to_owned()),
    })
}

fn write_cell(cell: &Cell) -> String {
    match cell {
        None => String::new(),
        Some(text) if text.is_empty() || text.trim() != text || text.contains(['|', '"', '\n']) => {
            serde_json::json!(text).to_string().replace('|', "\\u007c")
        }
        Some(text) => text.clone(),
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 100;
        writeln!(f, "{}", self.names().join(" | "))?;
        for row in self.rows.iter().take(SHOWN) {
            let cells: Vec<_> = row.iter().map(write_cell).collect();
            writeln!(f, "{}", cells.join(" | "))?;
        }
        if self.rows.len() > SHOWN {
            writeln!(f, "... {} rows in all", self.rows.len())?;
        }
        Ok(())
    }
}
