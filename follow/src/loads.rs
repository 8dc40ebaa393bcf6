//! A table's loads, and the changes of its columns that come before them.

use std::sync::Arc;

use scd2_core::data::stream::Stream;
use scd2_core::data::time::{Axis, Time};
use scd2_core::engine::Loaded;
use scd2_core::rules::load::Following;
use scd2_core::{Field, Result};
use scd2_pg_client::{Load, Source};

use crate::events::{Event, EventKind};
use crate::session::Session;
use crate::source::Description;
use crate::stream::{Rows, Spool};
use crate::table::{Column, Migration, OVERRIDES, Table};

impl Table {
    /// A spool that has its present columns, as a source.
    pub(crate) fn rows(&self, spool: Spool) -> Result<Rows> {
        let name = format!("{}.{}", self.sought.schema, self.sought.name);
        Rows::new(
            &name,
            self.columns.iter().map(|it| it.name.as_str()),
            self.key_fields(),
            spool,
        )
    }

    pub(crate) fn load(&self, rows: Rows, following: Following, time: Time) -> Load {
        Load {
            source: Source::Foreign {
                reader: Box::new(rows),
                types: self
                    .columns
                    .iter()
                    .map(|it| (it.name.clone(), it.ty.clone()))
                    .collect(),
            },
            spec: Some(self.load_spec(&[])),
            as_of: Some(Axis::TIMESTAMPTZ.iso_text(time, "Z")),
            overrides: Some(OVERRIDES.to_owned()),
            following: Some(following),
            ..Load::default()
        }
    }
}

impl Session<'_> {
    /// Gives each column the type that a load is to take it for. One that has not changed keeps it.
    pub fn give_types(&mut self, table: &Table, columns: &mut [Column]) -> Result<()> {
        let types = Vec::from_iter(columns.iter().map(|it| (it.type_oid, it.typmod)));
        for (column, ty) in columns.iter_mut().zip(self.source.history_types(&types)?) {
            let is_same = |it: &&Column| {
                (it.number, it.type_oid, it.typmod)
                    == (column.number, column.type_oid, column.typmod)
            };
            column.ty = table
                .columns
                .iter()
                .find(is_same)
                .map_or(ty, |it| it.ty.clone());
        }
        Ok(())
    }

    /// Gives a table the columns and key that the catalog has. `stored` are its history's columns.
    pub fn fit_to(
        &mut self,
        table: &mut Table,
        now: &Description,
        stored: &[Field],
    ) -> Result<Migration> {
        let key = table.key_in(now)?;
        let number_of = |name: &String| {
            now.sent_columns()
                .find(|it| it.name == *name)
                .map(|it| it.number)
        };
        let key_numbers = Vec::from_iter(key.iter().filter_map(number_of));
        // Another table's numbers mean nothing, and a key's column that was replaced is the same column.
        for (unused, column) in (1..).zip(&mut table.columns) {
            let part = table.key.iter().position(|&it| it == column.number);
            column.number = match part {
                Some(part) => key_numbers[part],
                None if now.oid == table.sought.oid => column.number,
                None => number_of(&column.name).unwrap_or(-unused),
            };
        }
        let is_same_table = now.oid == table.sought.oid;
        (table.key, table.sought.oid) = (key_numbers, now.oid);
        let mut columns = Vec::from_iter(now.sent_columns().map(|it| Column {
            number: it.number,
            name: it.name.clone(),
            type_oid: it.type_oid,
            typmod: it.typmod,
            ty: String::new(),
            former_names: Vec::new(),
        }));
        self.give_types(table, &mut columns)?;
        table.keep_ignoring(&mut columns, |_| is_same_table);
        Ok(table.migrate(columns, stored))
    }

    /// Makes the migration's renames in the history, and gives its event.
    pub fn carry_out(
        &mut self,
        table: &Table,
        migration: Migration,
        time: Time,
    ) -> Result<Option<Event>> {
        for renaming in migration.renamings {
            self.load_nothing(&renaming.table, &renaming.renamed, time)?;
        }
        let changes = Some(migration.changes.join("; ")).filter(|it| !it.is_empty());
        Ok(changes.map(|it| Event::about(EventKind::Migration, &self.label(table), &it)))
    }

    /// Only gives the history the table's columns.
    pub fn load_nothing(
        &mut self,
        table: &Table,
        renamed: &[(String, String)],
        time: Time,
    ) -> Result<()> {
        let following = Following::Stream(Arc::new(Stream::default()));
        let load = Load {
            spec: Some(table.load_spec(renamed)),
            ..table.load(table.rows(Spool::default())?, following, time)
        };
        self.apply(table, load).map(drop)
    }

    pub fn apply(&mut self, table: &Table, load: Load) -> Result<Loaded> {
        let target = self.target(table);
        self.history.follow(&target, load)
    }

    /// Fails if no load of the table could be stored. It writes nothing.
    pub fn validate(&mut self, table: &Table) -> Result<()> {
        let load = table.load(
            table.rows(Spool::default())?,
            Following::Reading,
            self.progress.last_commit,
        );
        let target = self.target(table);
        self.history.validate(Some(&target), load)
    }
}
