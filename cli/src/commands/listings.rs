//! The subcommands that stand for the extension's views.

use scd2_core::Result;

use super::runner::Runner;

const LOAD_COLUMNS: [&str; 13] = [
    "target",
    "load_id",
    "kind",
    "as_of",
    "added",
    "versioned",
    "updated",
    "closed",
    "removed",
    "late",
    "undo",
    "source",
    "note",
];

impl Runner<'_> {
    pub fn loads(&mut self, target: Option<&str>) -> Result<()> {
        let mut loads = self.connect()?.loads(target)?;
        for load in loads.iter_mut().filter(|_| !self.common.json) {
            let undo = match (load["undone_at"].is_null(), load["undoable"] == true) {
                (false, _) => "done",
                (true, true) => "possible",
                (true, false) => "",
            };
            load["undo"] = undo.into();
        }
        self.printer.table(&loads, &LOAD_COLUMNS)
    }

    pub fn dimensions(&mut self) -> Result<()> {
        let dimensions = self.connect()?.dimensions()?;
        self.printer
            .table(&dimensions, &["target", "source", "spec"])
    }
}
