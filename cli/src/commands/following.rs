//! `scd2 follow` and `scd2 unfollow`.

use std::cell::RefCell;
use std::sync::Arc;

use scd2_core::Result;
use scd2_follow::{Event, Follow, Report, Unfollow, Wanted};
use scd2_jobs::{FollowArguments, Following, Project};
use scd2_pg_client::{DEFAULT_MEMORY, Observer};

use super::runner::Runner;
use crate::arguments::Follower;
use crate::output::printable;

impl Runner<'_> {
    fn following(&self, flags: &Follower) -> Result<Following> {
        Project::following(FollowArguments {
            db: self.common.db.clone().unwrap_or_default(),
            source_db: flags.source_db.clone(),
            into: flags.into.clone(),
            project: flags.project.as_deref(),
        })
    }

    /// Prints each event as it comes. With `--json` they are all on standard output, warnings too.
    fn reporting(
        &mut self,
        work: impl FnOnce(&Arc<dyn Observer>, Report<'_>) -> Result<()>,
    ) -> Result<()> {
        let (terminal, is_json, printer) = (
            self.terminal,
            self.common.json,
            RefCell::new(&mut self.printer),
        );
        terminal.catch_signals();
        let observer: Arc<dyn Observer> = terminal.clone();
        work(&observer, &|event: Event| {
            if event.kind.is_warning() && !is_json {
                return terminal.warn(&event.message);
            }
            // A log that cannot be written must not stop the history.
            let mut printer = printer.borrow_mut();
            drop(printer.record(&serde_json::json!(event), |_| printable(&event.message)));
            drop(printer.flush());
        })
    }

    pub fn follow(&mut self, flags: Follower, once: bool) -> Result<()> {
        let Following { place, mut tables } = self.following(&flags)?;
        tables.extend(
            flags
                .tables
                .into_iter()
                .map(|table| Wanted { table, spec: None }),
        );
        let request = Follow {
            place,
            tables,
            once,
            memory: self
                .common
                .memory
                .map_or(DEFAULT_MEMORY, |it| (it as usize) << 20),
        };
        self.reporting(|observer, report| request.run(observer, report))
    }

    pub fn unfollow(&mut self, flags: Follower, leave_slot: bool) -> Result<()> {
        let request = Unfollow {
            place: self.following(&flags)?.place,
            tables: flags.tables,
            leave_slot,
        };
        self.reporting(|observer, report| request.run(observer, report))
    }
}
