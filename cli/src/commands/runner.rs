//! What the subcommands share: the connection, the spec's file and the printing of results.

use std::sync::Arc;

use scd2_core::Result;
use scd2_core::store::Limits;
use scd2_jobs::Document;
use scd2_pg_client::{Client, Record, Show};

use crate::arguments::{self, Common};
use crate::output::{self, Printer, Status, Tally, Terminal};

pub struct Runner<'a> {
    pub common: Common,
    pub terminal: &'a Arc<Terminal>,
    pub printer: Printer<'a>,
    pub has_stored: bool,
}

pub fn spec_file(flag: arguments::Spec) -> Result<Option<Document>> {
    let document = flag.spec.as_deref().map(Document::read).transpose()?;
    document
        .iter()
        .try_for_each(Document::require_sound)
        .map(|()| document)
}

pub fn verdict(faults: u64) -> Status {
    if faults == 0 {
        Status::Success
    } else {
        Status::Refused
    }
}

impl Runner<'_> {
    pub fn connect(&self) -> Result<Client> {
        let db = self.common.db.as_deref().unwrap_or_default();
        let mut client =
            Client::connect(db, self.terminal.clone(), || self.terminal.ask_password())?;
        client.set_note(self.common.note.clone())?;
        self.terminal.catch_signals();
        Ok(self
            .common
            .memory
            .iter()
            .fold(client, |client, &megabytes| {
                client.within(Limits::within((megabytes as usize) << 20))
            }))
    }

    pub fn stored(&mut self, record: &Record, words: impl FnOnce(&Record) -> String) -> Result<()> {
        self.has_stored = true;
        self.printer.record(record, words)
    }

    pub fn edits(
        &mut self,
        title: &str,
        call: impl FnOnce(&mut Client, Show<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut tally, mut target) = (Tally::default(), Record::Null);
        call(&mut self.connect()?, &mut |edit| {
            if edit["target"] != target {
                target = edit["target"].clone();
                self.printer
                    .summary(&format!("@@ {} @@", output::cell(&target)))?;
            }
            tally.add(&edit);
            self.printer.record(&edit, output::edit)
        })?;
        self.printer.summary(&tally.summary(title))
    }
}
