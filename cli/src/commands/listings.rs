//! The subcommands that list what the ledgers hold.

use scd2_core::Result;

use super::runner::Runner;

const LOAD_COLUMNS: [&str; 14] = [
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
    "rejected",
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

    pub fn rejects(&mut self, target: &str, load_id: Option<i64>) -> Result<()> {
        let rejects = self.connect()?.rejects(target, load_id)?;
        self.printer
            .table(&rejects, &["line", "key", "code", "message", "row"])
    }

    pub fn dimensions(&mut self) -> Result<()> {
        let dimensions = self.connect()?.dimensions()?;
        self.printer
            .table(&dimensions, &["target", "source", "spec"])
    }
}
