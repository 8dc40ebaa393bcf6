//! `scd2 show`: a target's versions as a table, JSON or CSV.

use scd2_core::Result;
use scd2_core::engine::{KnownAt, Showing};
use scd2_core::rules::load::AsOf;
use scd2_pg_client::{Observer, Record};
use serde_json::Value as Json;

use super::runner::Runner;
use crate::arguments::Show;
use crate::output::{Csv, Grid};

impl Runner<'_> {
    pub fn show(&mut self, flags: Show) -> Result<()> {
        let target = &flags.target.target;
        let request = Showing {
            at: flags.at.map(AsOf::Text),
            known_at: flags.known_at.map(KnownAt::Clock),
            key: flags.key,
        };
        if self.common.json {
            let mut client = self.connect()?;
            let print = &mut |row| self.printer.record(&row, Record::to_string);
            return client.show(target, &request, print).map(drop);
        }
        if flags.csv {
            let mut csv = Csv::default();
            self.print_versions(target, &request, |cells| csv.line(cells))?;
            if let Some(text) = csv.first_escaped.map(Json::from) {
                self.terminal.warn(&format!(
                    "text such as {text} has a ' before it, so that a spreadsheet will not run it; --json gives it as it is"
                ));
            }
            return Ok(());
        }
        let mut grid = Grid::default();
        self.print_versions(target, &request, |cells| grid.add(cells))?;
        self.printer.text(&grid.finish())
    }

    /// Prints a header, and then each row.
    fn print_versions(
        &mut self,
        target: &str,
        request: &Showing,
        mut lines: impl FnMut(Vec<Json>) -> String,
    ) -> Result<()> {
        let mut has_header = false;
        let names = self.connect()?.show(target, request, &mut |row| {
            let Json::Object(row) = row else {
                return Ok(());
            };
            if !std::mem::replace(&mut has_header, true) {
                self.printer
                    .text(&lines(row.keys().cloned().map(Json::from).collect()))?;
            }
            self.printer.text(&lines(row.into_values().collect()))
        })?;
        if has_header {
            return Ok(());
        }
        self.printer
            .text(&lines(names.into_iter().map(Json::from).collect()))
    }
}
